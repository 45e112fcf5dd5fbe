"""Candidates from saved answers, and what the developer's own text may say."""

import re

from reviewbot.drafting.draft import Candidate, Source
from reviewbot.drafting.sentence_filter import forbidden
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer, Contacts
from reviewbot.reviews import reply_length
from reviewbot.text.editing import fill, without
from reviewbot.text.language import language_of
from reviewbot.text.sentences import NAME, Sentences, join, split

SLOT = re.compile(r"\{(\w+)\}")


def sentences_of(text: str, contacts: Contacts) -> Sentences:
    """Fill an answer's slots. A sentence whose contact is unknown or cleared is left out."""

    def value(slot: re.Match[str]) -> str:
        name = "support" if slot[1] == "contact" else slot[1]
        return NAME if name == "name" else contacts.first_of(name) or slot[0]

    return without(tuple(split(SLOT.sub(value, text))), SLOT.search)


def check_text(text: str, source: Source, contacts: Contacts, limit: int) -> None:
    """Refuse a text that the guard would cut for every review."""
    slots = {"name", "contact", "support", *contacts.named}
    for sentence in split(SLOT.sub(lambda slot: "" if slot[1] in slots else slot[0], text)):
        if reason := forbidden(sentence.text, source):
            raise ReviewbotError(f'"{sentence.text}" {reason}. Reword it.')
    filled = fill(sentences_of(text, contacts), "")
    if not filled:
        raise ReviewbotError("The answer has no sentence that could be offered. Write it out.")
    if (length := reply_length(filled)) > limit:
        raise ReviewbotError(f"The answer has {length} characters, and the store allows {limit}.")


def candidate(answer: Answer, chance: float, contacts: Contacts) -> Candidate:
    sentences = sentences_of(answer.text, contacts)
    language = language_of(fill(sentences, ""))
    return Candidate(sentences, "saved", language, round(chance, 3), evidence=join(sentences))
