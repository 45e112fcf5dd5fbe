"""Reviews, replies and the pairs that reviewbot learns from."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

# The pairs that drafts draw on. The matcher's memory is quadratic in their number, and older pairs
# would weigh next to nothing.
RECENT_PAIRS = 4000

Progress = Callable[[str, int, int], None]
"""Called with a label, the work done and the work in all."""


def quietly(label: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""


class Marketplace(StrEnum):
    PLAY = "play"
    APP_STORE = "app_store"

    @property
    def limit(self) -> int:
        """The longest reply, in the units of `reply_length`."""
        return 350 if self is Marketplace.PLAY else 5970


def reply_length(text: str) -> int:
    """Play counts UTF-16 units, so most emoji count twice."""
    return len(text.encode("utf-16-le")) // 2


def normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@dataclass(frozen=True)
class Reply:
    text: str
    at: int | None = None  # all times are milliseconds since 1970, UTC


@dataclass(frozen=True)
class Review:
    text: str
    rating: int | None  # None for text that was selected on some page
    app: str = ""
    id: str = ""
    author: str = ""
    at: int | None = None
    language: str = ""  # the device's setting, not the text's language
    version: str = ""
    marketplace: Marketplace = Marketplace.PLAY
    reply: Reply | None = None


@dataclass(frozen=True)
class Pair:
    """A reply, and the review as it stood when it was answered."""

    review: Review
    reply: Reply

    @property
    def at(self) -> int | None:
        return self.reply.at or self.review.at

    @property
    def stale(self) -> bool:
        """The review was edited after the reply, which may therefore answer other words."""
        if self.reply.at is None or self.review.at is None:
            return False
        day = 86_400_000
        slack = day if self.reply.at % day == 0 else 0  # a date with no time of day
        return self.reply.at + slack < self.review.at


@dataclass(frozen=True)
class Profile:
    app: str
    name: str = ""
    category: str = ""


@dataclass(frozen=True)
class History:
    """An app's pairs, oldest first."""

    profile: Profile
    pairs: tuple[Pair, ...]

    def recent(self, count: int = RECENT_PAIRS) -> "History":
        return History(self.profile, self.pairs[-count:])

    def before(self, place: int) -> "History":
        return History(self.profile, self.pairs[:place])
