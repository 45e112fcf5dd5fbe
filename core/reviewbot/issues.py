"""A known issue: the reviews that it is for, what to say in each state, and its app versions."""

import re
from collections.abc import Sequence
from enum import StrEnum

from pydantic import BaseModel, Field

from reviewbot.profile import ISSUE
from reviewbot.reviews import DAY, Review, Store, normalised, now

# A version in a text, unless it is the system's, a price or a rating.
NAMED_VERSION = re.compile(
    r"(?i)(?<![\d.$€£])(?P<system>(?:android|i(?:pad)?os|one ?ui|miui|emui)\W{0,2}(?:\w+ )?)?"
    r"(?P<number>\d+(?:\.\d+)+)(?![\d.]*\d| ?(?:stars?|[$€£%★]|/ ?5))"
)


class State(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    CLOSED = "closed"


LATER_RELEASES = 10
MOST_EXAMPLES = 30  # of each kind of decision; more would slow each draft, and add little
REVIEW_AFTER_DAYS = {State.OPEN: 30, State.FIXED: 90}


class Mark(BaseModel, frozen=True, defer_build=True):
    """A person's decision on whether one review reports the issue."""

    text: str
    author: str | None  # None in a shared bundle, where it is only an example
    reports: bool

    def is_about(self, review: Review) -> bool:
        return (self.author, normalised(self.text)) == (review.author, normalised(review.clipped))


class Issue(BaseModel, frozen=True, defer_build=True):
    name: str
    like: tuple[str, ...]
    replies: dict[State, tuple[str, ...]]  # one text for each language
    state: State = State.OPEN
    store: Store | None = None
    versions: tuple[str, ...] = ()
    fixed_in: str = ""  # empty for a fix that needs no update
    marks: tuple[Mark, ...] = ()
    declared_at: int = Field(default_factory=now)
    state_at: int = Field(default_factory=now)  # when the state began
    confirmed_at: int = Field(default_factory=now)  # when a person last said that it still holds

    @property
    def label(self) -> str:
        return f'{ISSUE} "{self.name}"'

    @property
    def status(self) -> str:
        fixed = self.state is State.FIXED and self.fixed_in
        return f"fixed in {self.fixed_in}" if fixed else str(self.state)

    @property
    def current_replies(self) -> tuple[str, ...]:
        return self.replies.get(self.state, ())

    @property
    def needs_review(self) -> bool:
        days = REVIEW_AFTER_DAYS.get(self.state)
        return days is not None and now() - self.confirmed_at >= days * DAY

    def mark_of(self, review: Review) -> bool | None:
        return next((mark.reports for mark in self.marks if mark.is_about(review)), None)

    def marked(self, reports: bool) -> list[str]:
        """List the newest texts that a person said do, or do not, report it."""
        return [mark.text for mark in self.marks if mark.reports == reports][-MOST_EXAMPLES:]


class IssueChange(BaseModel, frozen=True, defer_build=True):
    """A new issue, or a change to the one with this name. What is not given stays as it is."""

    name: str
    new: bool = False
    was: State | None = None  # the state that the person saw
    state: State | None = None  # giving it again confirms that its reply still holds
    fixed_in: str | None = None
    like: Sequence[str] = ()
    say: Sequence[str] = ()  # the replies of the state that it will then have
    store: Store | None = None
    versions: tuple[str, ...] = ()
    marks: dict[int, bool | None] = {}  # by the review's key; None takes a decision back


def version_parts(version: str) -> tuple[int, ...]:
    """Read "v4.3.0 (310)" as (4, 3, 0). With no number, return nothing."""
    found = re.search(r"\d{1,12}(?:\.\d{1,12})*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def versions_in(text: str) -> list[str]:
    return [found["number"] for found in NAMED_VERSION.finditer(text) if not found["system"]]


def _is_plausible(named: tuple[int, ...], fixed: tuple[int, ...]) -> bool:
    """Tell a version of this app from a price or a date, which is seldom just after the fix."""
    major, minor = (*fixed, 0)[:2]
    return (major - 1, 0) <= named[:2] <= (major, minor + LATER_RELEASES) or (
        named[0] == major + 1 and named[1] <= LATER_RELEASES
    )


def has_version(review: Review, version: str) -> bool | None:
    """Tell whether the reviewer is on this version or a later one, or None if nothing shows it.

    Their own words count too, since the store keeps the version of their first review.
    """
    if not (wanted := version_parts(version)):
        return None
    named = map(version_parts, versions_in(review.clipped))
    known = [each for each in named if _is_plausible(each, wanted)]
    known += filter(None, [version_parts(review.version)])
    padded = ((*each, *[0] * len(wanted)) for each in known)
    return any(each >= wanted for each in padded) if known else None
