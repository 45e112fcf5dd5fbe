"""A report's figures, as `report --format json` and the socket give them. None means unknown."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from reviewbot.alerts import Alert

Interval = tuple[float, float]  # of 95%
Trend = Literal["new", "rising", "falling", "steady", "unknown"]


class Ratings(BaseModel, frozen=True):
    reviews: int  # with text
    ratings: int  # with text or without
    mean_rating: float | None
    mean_rating_interval: Interval | None


class Period(Ratings, frozen=True):
    since: date | None
    until: date | None
    replied: int
    reply_rate: float | None
    reply_rate_interval: Interval | None
    median_reply_hours: float | None
    timed_replies: int


class Step(Ratings, frozen=True):
    since: date


class Part(Ratings, frozen=True):
    topics: dict[str, int]  # its three largest


class ByVersion(Part, frozen=True):
    version: str


class ByStore(Part, frozen=True):
    store: str


class ByLanguage(Part, frozen=True):
    language: str


class Quote(BaseModel, frozen=True):
    """A review without its author."""

    id: str
    key: int | None
    rating: int | None
    day: date | None
    text: str


class TopicFigures(BaseModel, frozen=True):
    name: str
    number: int
    reviews: int
    previous: int
    trend: Trend
    mean_rating: float
    star_cost: float | None  # how much higher the mean would be if they rated as the rest do
    examples: list[Quote]
    ids: list[str]


class Changes(BaseModel, frozen=True):
    reviews: int
    raised: int
    lowered: int
    raised_rate_interval: Interval | None
    mean_change: float | None
    mean_change_interval: Interval | None


class AfterReply(BaseModel, frozen=True):
    """Of the reviews that began in the period with one to three stars."""

    replied: Changes
    not_replied: Changes


class Report(Period, frozen=True):
    app: str
    name: str
    previous: Period | None
    step: Literal["day", "week", "month"]
    timeline: list[Step]  # of both periods
    topics: list[TopicFigures]
    problems: int  # reviews that state one
    alerts: list[Alert]
    versions: list[ByVersion]
    stores: list[ByStore]
    languages: list[ByLanguage]
    unanswered: list[Quote]  # the most helpful
    drafts: dict[str, int]  # how many replies were a draft "as_is", "edited" or "ignored"
    after_reply: AfterReply | None
    notes: list[str]  # what the data cannot answer
