"""Starter replies, for a review that the history has no answer to. They are in starters/."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from reviewbot.drafting.editing import Template, without
from reviewbot.drafting.facts import Contacts
from reviewbot.text.tokens import Sentence, split

SLOT = "{contact}"
# The contact to give where the profile has none named after the subject itself.
DESKS = {
    "billing": ("refund", "cancel", "price", "transaction"),
    "feedback": ("feature_request", "disliked_update", "hard_to_use", "mixed", "praise"),
    "safety": ("life_at_risk",),
}


@cache
def library(language: str) -> dict[str, list[Template]]:
    """Empty for a language that has no starters."""
    path = files(__package__) / "starters" / f"{language}.toml"
    found = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return {kind: [tuple(split(text)) for text in texts] for kind, texts in found.items()}


def starters(kind: str, language: str, contacts: Contacts) -> list[Template]:
    desks = (desk for desk, kinds in DESKS.items() if kind in kinds)
    contact = contacts.first_of(kind, *desks, "support")
    return [
        tuple(Sentence(s.text.replace(SLOT, contact), s.gap) for s in template)
        if contact
        else without(template, lambda text: SLOT in text)
        for template in library(language).get(kind, ())
    ]


def all_starters(contacts: Contacts) -> Iterator[Template]:
    for path in (files(__package__) / "starters").iterdir():
        language = path.name.removesuffix(".toml")
        for kind in library(language):
            yield from starters(kind, language, contacts)
