"""Candidates from saved answers: what one may say, and which reviews it is for."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from reviewbot.drafting.draft import Candidate
from reviewbot.drafting.guard import forbidden
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer, Contacts, in_versions
from reviewbot.reviews import Review, reply_length
from reviewbot.text.editing import fill, without
from reviewbot.text.language import language_of
from reviewbot.text.phrases import fold
from reviewbot.text.sentences import NAME, Sentences, join, split, tokenize
from reviewbot.triage.analysis import Analyser, Analysis, Tone

SLOT = re.compile(r"\{(\w+)\}")
# How alike a review and an example must be. Lower values also answer neighbouring problems.
ALIKE = 0.72
ALIKE_IN_SUBJECT = 0.58
ALIKE_WITHOUT_TERM = 0.88
ALIKE_IF_OPPOSED = 0.97
SHORT_EXAMPLE = 80  # characters; in a longer one, a name may be beside the point
MAX_SENTENCES = 8  # of a review, each of which may be the part that matches


def sentences_of(text: str, contacts: Contacts) -> Sentences:
    """Fill an answer's slots. A sentence whose contact is unknown or cleared is left out."""

    def value(slot: re.Match[str]) -> str:
        name = "support" if slot[1] == "contact" else slot[1]
        return NAME if name == "name" else contacts.first_of(name) or slot[0]

    return without(tuple(split(SLOT.sub(value, text))), SLOT.search)


def check_answer(answer: Answer, contacts: Contacts, limit: int) -> None:
    """Refuse an answer that the guard would cut for every review."""
    if not all(map(str.strip, answer.like)):
        raise ReviewbotError("An example is empty. Give --like a review's words.")
    slots = {"name", "contact", "support", *contacts.named}
    for sentence in split(SLOT.sub(lambda slot: "" if slot[1] in slots else slot[0], answer.text)):
        if reason := forbidden(sentence.text):
            raise ReviewbotError(f'"{sentence.text}" {reason}. Reword it.')
    text = fill(sentences_of(answer.text, contacts), "")
    if not text:
        raise ReviewbotError("The answer has no sentence that could be offered. Write it out.")
    if (length := reply_length(text)) > limit:
        raise ReviewbotError(f"The answer has {length} characters, and the store allows {limit}.")


class SavedAnswers:
    def __init__(self, answers: Sequence[Answer], analyser: Analyser) -> None:
        self.encoder = analyser.encoder
        self.answers = [answer for answer in answers for _ in answer.like]  # one for each example
        texts = [text for answer in answers for text in answer.like]
        self.examples = analyser.analyse([Review(text, None) for text in texts])
        self.vectors = np.array([example.vector for example in self.examples])

    def candidates(self, analysis: Analysis, contacts: Contacts) -> Iterator[Candidate]:
        """Yield the answers for this review, in any language, the best match first."""
        for answer, similarity in self._matching(analysis) if self.answers else ():
            sentences = sentences_of(answer.text, contacts)
            language, confidence = language_of(fill(sentences, "")), round(min(1, similarity), 3)
            yield Candidate(sentences, "saved", language, confidence, evidence=join(sentences))

    def _matching(self, analysis: Analysis) -> list[tuple[Answer, float]]:
        review = analysis.review
        parts = [sentence.text for sentence in split(review.clipped)[:MAX_SENTENCES]]
        vectors = [analysis.vector, *(self.encoder.encode(parts) if len(parts) > 1 else ())]
        found: dict[Answer, float] = {}
        for answer, example, similarity in zip(
            self.answers, self.examples, (vectors @ self.vectors.T).max(0).tolist(), strict=True
        ):
            applies = in_versions(review.version, answer.versions) and not answer.expired
            if applies and similarity >= _needed(analysis, example):
                found[answer] = max(similarity, found.get(answer, 0))
        return sorted(found.items(), key=lambda match: (-match[1], -(match[0].number or 0)))


def _needed(analysis: Analysis, example: Analysis) -> float:
    """Return how similar they must be. The encoder puts "love X" close to "please add X"."""
    praises = example.subject == "praise" and example.complaint_probability < 0.5
    opposed = analysis.tone is Tone.COMPLAINT if praises else analysis.subject == "praise"
    if opposed or (analysis.life_at_risk and not example.life_at_risk):
        return ALIKE_IF_OPPOSED
    terms = _terms(example)
    if terms and not any(term in fold(analysis.review.text) for term in terms):
        return ALIKE_WITHOUT_TERM
    return ALIKE_IN_SUBJECT if analysis.subject == example.subject != "" else ALIKE


def _terms(example: Analysis) -> list[str]:
    """Find names and codes, such as "Face ID" or "392", which the encoder almost ignores."""
    if len(example.review.text) > SHORT_EXAMPLE:
        return []
    capitals_mark_names = example.language != "de" and not example.review.text.isupper()
    return [
        token.key
        for sentence in split(example.review.text)
        for token in tokenize(sentence.text)[1:]
        if (token.text.isdigit() and len(token.text) > 2)
        or (capitals_mark_names and token.capitalised and token.key[:2] not in ("i", "i'"))
    ]
