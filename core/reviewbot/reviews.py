"""Reviews, replies and the pairs that reviewbot learns from."""

import hashlib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum

from reviewbot.profile import Profile, Rules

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


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:32]


def now() -> int:
    return int(datetime.now(UTC).timestamp()) * 1000


def start_of(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp()) * 1000


def day_of(at: int) -> date:
    return datetime.fromtimestamp(0, UTC).date() + timedelta(milliseconds=at)


@dataclass(frozen=True)
class Reply:
    text: str
    at: int | None = None  # all times are milliseconds since 1970, UTC


@dataclass(frozen=True)
class Earlier:
    """How things stood before a review was edited."""

    reply: str
    rating: int | None  # None if only the edited review was ever seen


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
    thumbs_up: int | None = None
    earlier: Earlier | None = None  # for a review that has changed since its reply
    written_in: str = ""  # the original's language, where `text` is a translation
    declined: tuple[str, ...] = ()  # drafts that were seen and are not wanted
    key: int | None = field(default=None, compare=False)  # in the store

    @property
    def opening(self) -> str:
        """As much as Play allows, which bounds the work on a longer text."""
        return self.text[:4096]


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


def edited_since(answered: Pair, review: Review) -> Earlier | None:
    """None if the reply still answers what the review says."""
    then = answered.review
    if answered.stale:
        return Earlier(answered.reply.text, None)
    same = (then.rating, normalised(then.text)) == (review.rating, normalised(review.text))
    return None if same else Earlier(answered.reply.text, then.rating)


@dataclass(frozen=True)
class History:
    """An app's pairs, oldest first."""

    app: str
    pairs: tuple[Pair, ...]
    rules: Rules = field(default_factory=Rules)

    @property
    def profile(self) -> Profile:
        return self.rules.profile

    def recent(self, count: int = RECENT_PAIRS) -> "History":
        return replace(self, pairs=self.pairs[-count:])

    def before(self, place: int) -> "History":
        return replace(self, pairs=self.pairs[:place])
