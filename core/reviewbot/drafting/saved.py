"""Finds the saved answer for a review, in any language."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from reviewbot.drafting.situation import Tone, complaint_chance
from reviewbot.reviews import Review
from reviewbot.storage.answers import Answer
from reviewbot.text.phrases import fold
from reviewbot.text.tokens import split, tokenize
from reviewbot.triage.examiner import Examiner
from reviewbot.triage.findings import Finding

# How alike a review and an example must be. Lower values also answer neighbouring problems.
ALIKE = 0.72
ALIKE_IN_SUBJECT = 0.58
ALIKE_WITHOUT_TERM = 0.88
TERSE = 80  # characters; in a longer example, a name may be beside the point
SENTENCES = 8  # of a review, each of which may be the part that matches


class SavedAnswers:
    def __init__(self, answers: Sequence[Answer], examiner: Examiner) -> None:
        self.encoder = examiner.encoder
        self.answers = [answer for answer in answers for _ in answer.like]
        texts = [text for answer in answers for text in answer.like]
        self.examples = examiner.examine([Review(text, None) for text in texts])
        self.vectors = np.array([example.vector for example in self.examples])

    def matching(self, finding: Finding, tone: Tone) -> list[tuple[Answer, float]]:
        """Each with its likeness, the most alike first."""
        if not self.answers:
            return []
        review, today = finding.review, date.today()  # noqa: DTZ011 (the developer's own day)
        parts = [sentence.text for sentence in split(review.opening)[:SENTENCES]]
        heard = [finding.vector, *(self.encoder.encode(parts) if len(parts) > 1 else ())]
        found: dict[Answer, float] = {}
        for answer, example, likeness in zip(
            self.answers, self.examples, (heard @ self.vectors.T).max(0).tolist(), strict=True
        ):
            applies = answer.covers(review.version) and not answer.expired(today)
            if applies and likeness >= _needed(finding, tone, example):
                found[answer] = max(likeness, found.get(answer, 0))
        return sorted(found.items(), key=lambda match: (-match[1], -(match[0].number or 0)))


def _terms(example: Finding) -> list[str]:
    """Names and codes, as in "Face ID fails with error 392", which the encoder all but ignores."""
    named = example.language != "de" and not example.review.text.isupper()
    if len(example.review.text) > TERSE:
        return []
    return [
        token.key
        for sentence in split(example.review.text)
        for token in tokenize(sentence.text)[1:]
        if (token.text.isdigit() and len(token.text) > 2)
        or (named and token.capitalised and token.key[:2] not in ("i", "i'"))
    ]


def _needed(finding: Finding, tone: Tone, example: Finding) -> float:
    """The encoder puts "love the dark mode" close to "please add a dark mode"."""
    praises = example.subject == "praise" and complaint_chance(example.vector) < 0.5
    opposed = tone is Tone.COMPLAINT if praises else finding.subject == "praise"
    if opposed or (finding.life_at_risk and not example.life_at_risk):
        return 0.97
    terms = _terms(example)
    if terms and not any(term in fold(finding.review.text) for term in terms):
        return ALIKE_WITHOUT_TERM
    return ALIKE_IN_SUBJECT if finding.subject == example.subject != "" else ALIKE
