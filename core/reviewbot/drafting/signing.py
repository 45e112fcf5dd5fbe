"""Finds the sign-off at the end of a reply, and puts the profile's in its place."""

from functools import lru_cache

import regex

from reviewbot.drafting.editing import Template, is_formula
from reviewbot.profile import Rules
from reviewbot.text.language import foreign
from reviewbot.text.phrases import fold, words
from reviewbot.text.tokens import NAME, split
from reviewbot.text.traits import Trait, traits

LONGEST = 9  # words


def _spoken(text: str) -> list[str]:
    return regex.findall(r"\w+", fold(text))


def _farewells() -> frozenset[str]:
    return words("valediction") - words("thanks") - {"you", "love"}


@lru_cache(maxsize=10_000)
def _signs(sentence: str) -> bool:
    spoken = _spoken(sentence)
    if NAME in sentence or len(spoken) > LONGEST or traits(sentence, Trait.CONTACT):
        return False
    if is_formula(sentence):
        return True
    ordinary = words("team", "valediction", "determiner", "binder")
    free = [w for w in regex.findall(r"\w+", sentence) if w.islower() and w not in ordinary]
    closes = {*spoken[:3]} & _farewells() or {*spoken[-2:]} & words("team")
    return bool(closes) and len(free) <= 1 and not {*spoken} & words("speech")


def body_of(template: Template, rules: Rules) -> Template:
    """The reply without its sign-off."""
    known = {tuple(_spoken(s.text)) for text in rules.former_sign_offs for s in split(text)}
    end = len(template)
    while end > 1 and (
        _signs(template[end - 1].text) or tuple(_spoken(template[end - 1].text)) in known
    ):
        end -= 1
    return template[:end]


def suits(sign_off: str, language: str) -> bool:
    """A name suits any language, but "Best regards" only its own."""
    spoken = _spoken(sign_off)
    wordy = len(spoken) > 5 or {*spoken} & words("valediction", "thanks")
    return not (wordy and foreign(sign_off, language))
