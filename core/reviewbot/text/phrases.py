"""The word lists and patterns in languages/*.toml, merged across languages."""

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
    """Text as the lists spell it."""
    return text.lower().replace("’", "'")


@cache
def words(*kinds: str) -> frozenset[str]:
    """The words of these kinds; with no kind, all that cannot be a name."""
    lists = (
        text
        for language in _languages()
        for kind, text in language["words"].items()
        if kind in kinds or not (kinds or kind in ("courtesy", "mailbox"))
    )
    return frozenset(" ".join(lists).split())


@cache
def pattern(kind: str) -> re.Pattern[str]:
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
    return pattern(kind).search(fold(text)) is not None


@cache
def number_words() -> dict[str, int]:
    lists = (language["patterns"].get("numbers", ()) for language in _languages())
    return {word: number for names in lists for number, word in enumerate(names, 1)}
