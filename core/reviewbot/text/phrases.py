"""Loads the word lists and patterns in languages/*.toml, merged across languages."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _languages() -> list[dict[str, Any]]:
    paths = sorted(files(__package__).joinpath("languages").iterdir(), key=str)
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


def fold(text: str) -> str:
    """Normalise a text to the spelling of the word lists."""
    return text.lower().replace("’", "'")


@cache
def words(*kinds: str) -> frozenset[str]:
    """Return the words of these kinds or, with no kind, all that cannot be a name."""
    lists = (
        text
        for language in _languages()
        for kind, text in language["words"].items()
        if kind in kinds or not (kinds or kind in ("courtesy", "mailbox"))
    )
    return frozenset(" ".join(lists).split())


@cache
def pattern(kind: str) -> re.Pattern[str]:
    """Compile the patterns of one kind. In them, "~" stands for a few words."""

    def choices(spaced: bool) -> str:
        found = (
            choice.replace("~", r"[^.!?]{0,40}?\b" if spaced else "[^。.!?]{0,20}?")
            for language in _languages()
            if language.get("spaced", True) == spaced
            for choice in language["patterns"].get(kind, ())
        )
        return "|".join(found) or "(?!)"

    return re.compile(rf"(?<!\w)(?:{choices(True)})|{choices(False)}")


def says(kind: str, text: str) -> bool:
    """Tell whether the text matches a pattern of this kind, in any language."""
    return pattern(kind).search(fold(text)) is not None


@cache
def number_words() -> dict[str, int]:
    lists = (language["patterns"].get("numbers", ()) for language in _languages())
    return {word: number for names in lists for number, word in enumerate(names, 1)}
