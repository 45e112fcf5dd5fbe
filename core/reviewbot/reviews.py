"""Reviews, replies, and the words that describe them."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import Literal, get_args

HTML_TAG = re.compile(r"<[^<>]*>")
DAY = 86_400_000  # all times are milliseconds since 1970, UTC

# In the order of the classifier's outputs. benchmarks/labels/ defines them.
SUBJECTS = (
    *("crash", "login", "account_blocked", "billing", "refund", "cancel", "price", "ads"),
    *("lost_data", "lost_progress", "game_balance", "battery", "slow", "connection"),
    *("notifications", "bug", "feature_request", "disliked_update", "hard_to_use"),
    *("compatibility", "privacy", "support", "transaction", "question"),
    *("praise", "mixed", "abuse", "complaint", "unclear"),
)
Flag = Literal["safety", "legal", "privacy", "billing", "already_contacted", "edited"]
URGENT_FLAGS = frozenset(("safety", "legal"))
FLAGS: tuple[Flag, ...] = get_args(Flag)  # the most urgent first
PREDICTED_FLAGS = FLAGS[:-1]  # "edited" comes from comparing versions
# What else a review may say: a life is in danger now, or what a reply need not advise or ask.
Fact = Literal["crisis", "reinstalled", "restarted", "updated", "device", "error", "question"]
FACTS: tuple[Fact, ...] = get_args(Fact)

# How long a store may take to show a reply. Until then, the reply is not sent again.
LAG_MINUTES = 15
PENDING_MINUTES = 48 * 60

Progress = Callable[[str, int, int], None]
"""Called with a label, the work done and the total work."""


def no_progress(label: str, done: int, total: int) -> None:
    """Show nothing."""


class Store(StrEnum):
    PLAY = "play"
    APP_STORE = "app_store"

    @property
    def label(self) -> str:
        return "Google Play" if self is Store.PLAY else "App Store"

    @property
    def limit(self) -> int:
        """Return the longest reply allowed, in the units of `reply_length`."""
        return 350 if self is Store.PLAY else 5970


def reply_length(text: str) -> int:
    """Count UTF-16 units, as Google Play does. Most emoji count twice."""
    return len(text.encode("utf-16-le")) // 2


def normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def same_reply(a: str, b: str) -> bool:
    """Compare two replies but for what a store changes: HTML tags and white space."""
    first, second = (HTML_TAG.sub("", unicodedata.normalize("NFC", t)).split() for t in (a, b))
    return first == second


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
    at: int | None = None


@dataclass(frozen=True)
class Earlier:
    """The reply that a waiting review already has, and its rating at that time."""

    reply: str
    rating: int | None  # None if only the edited review was ever seen
    edited: bool = True  # False if it waits only because its reply is to be replaced


@dataclass(frozen=True)
class Review:
    text: str
    rating: int | None  # None for pasted text; `Analysis.rating` then has an estimate
    app: str = ""
    id: str = ""
    author: str = ""
    at: int | None = None
    language: str = ""  # the device's setting, not the text's language
    version: str = ""
    store: Store = Store.PLAY
    reply: Reply | None = None
    thumbs_up: int | None = None
    earlier: Earlier | None = None  # for a review that waits again after its reply
    written_in: str = ""  # the original's language, if `text` is a translation
    key: int | None = field(default=None, compare=False)  # in the database

    @property
    def clipped(self) -> str:
        """Return as much text as Google Play allows, which bounds the work on a longer one."""
        return self.text[:4096]


@dataclass(frozen=True)
class Pair:
    """A reply, and the review as it was when it was answered."""

    review: Review
    reply: Reply

    @property
    def rating(self) -> int:
        assert self.review.rating, "a review with no rating is never stored"
        return self.review.rating

    @property
    def at(self) -> int | None:
        return self.reply.at or self.review.at

    @property
    def stale(self) -> bool:
        """Tell whether the review was edited after the reply, which may answer other words."""
        if self.reply.at is None or self.review.at is None:
            return False
        slack = DAY if self.reply.at % DAY == 0 else 0  # a date with no time of day
        return self.reply.at + slack < self.review.at


def edited_since(answered: Pair, review: Review) -> Earlier | None:
    """Return what was there before the edit, or None if the reply still fits the review."""
    then = answered.review
    if answered.stale:
        return Earlier(answered.reply.text, None)
    same = (then.rating, normalised(then.text)) == (review.rating, normalised(review.text))
    return None if same else Earlier(answered.reply.text, then.rating)


@dataclass(frozen=True)
class Decision:
    review: Review  # as it was when the decision was made
    text: str | None  # the approved reply, or None if the review needs none
    origin: str = ""  # where it was made
    replaces: str | None = None  # the earlier reply that was shown with the review
    accepted: tuple[str, ...] = ()  # what was already outdated in the person's own words
    held: str = ""  # why the approval no longer counts
    reported: bool = False  # `publish` has told the user so


@dataclass(frozen=True)
class Listed:
    """A review as a store's API shows it now."""

    review: Review
    reply_known: bool = True  # False if it has a reply that the answer left out
    pending: bool = False  # the App Store has accepted its reply, but not published it


class SendState(StrEnum):
    SENDING = "sending"  # written before the request leaves, and kept if no clear answer comes
    SENT = "sent"
    PENDING = "pending"
    PUBLISHED = "published"  # seen in the store afterwards
    FAILED = "failed"  # refused, so certainly not posted


@dataclass(frozen=True)
class Send:
    """One attempt to send a reply, as the log has it."""

    number: int
    review: Review
    text: str
    origin: str
    state: SendState
    at: int
    note: str

    @property
    def accepted(self) -> bool:
        return self.state in (SendState.SENT, SendState.PENDING, SendState.PUBLISHED)

    @property
    def minutes_to_wait(self) -> int:
        """Return how much longer the store may show the review without this reply."""
        if self.state in (SendState.PUBLISHED, SendState.FAILED):
            return 0
        lag = PENDING_MINUTES if self.state is SendState.PENDING else LAG_MINUTES
        return max(0, math.ceil(lag - (now() - self.at) / 60_000))
