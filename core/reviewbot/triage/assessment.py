"""How pressing a review is, as every client receives it."""

from typing import Literal, get_args

from pydantic import BaseModel

Flag = Literal["safety", "legal", "privacy", "billing", "already_contacted", "edited"]
FLAGS: tuple[Flag, ...] = get_args(Flag)  # the most pressing first
Priority = Literal["person", "high", "normal", "low"]

# Of the reviews in real inboxes, about an eighth are then high and a third low.
HIGH_FROM = 0.25
LOW_BELOW = 0.02


class Stretch(BaseModel, frozen=True, defer_build=True):
    """A word, or what lies between two. Each attention runs from 0 to 1 within the review."""

    text: str
    sentiment: float = 0
    product: float = 0


class Assessment(BaseModel, frozen=True, defer_build=True):
    helpfulness: float
    flags: tuple[Flag, ...]
    priority: Priority
    subject: str
    language: str
    why: tuple[Stretch, ...]  # the review's text, in order

    @property
    def place(self) -> tuple[int, float]:
        """Sorts the most pressing first."""
        return min(map(FLAGS.index, self.flags), default=len(FLAGS)), -self.helpfulness


def priority_of(helpfulness: float, flags: tuple[Flag, ...]) -> Priority:
    if flags:
        return "person"
    return "high" if helpfulness >= HIGH_FROM else "low" if helpfulness < LOW_BELOW else "normal"
