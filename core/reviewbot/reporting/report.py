"""Computes the figures for a period, beside the period of the same length before it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median
from typing import TYPE_CHECKING, Any, Literal

import regex

from reviewbot.database.timelines import Timeline, bare_ratings, timelines
from reviewbot.errors import ReviewbotError
from reviewbot.issues import version_parts
from reviewbot.reporting import figures, statistics
from reviewbot.reporting.catalogue import Catalogue, imported_id, needed
from reviewbot.reviews import DAY, Progress, Review, day_of, no_progress, start_of
from reviewbot.text.contacts import CONTACT
from reviewbot.text.language import language_code
from reviewbot.text.names import Names

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

DAYS = 30  # in a period whose start is not given
EXAMPLES, UNANSWERED, TOPICS_OF_PART = 3, 10, 3
LONGEST_QUOTE = 400  # characters
EARLIEST = date(2000, 1, 1)
ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Days:
    """Both days are included. With neither, it is every review."""

    since: date | None
    until: date | None

    @classmethod
    def chosen(cls, since: date | None, until: date | None, ratings: Sequence[Review]) -> "Days":
        """Without an end, end at the newest rating."""
        if any(day and not EARLIEST <= day <= date(2200, 1, 1) for day in (since, until)):
            raise ReviewbotError("Give dates between the years 2000 and 2200.")
        if since and until and since > until:
            raise ReviewbotError(f"The period would end on {until}, before it begins on {since}.")
        newest = max((each.at for each in ratings if each.at is not None), default=None)
        if not until and newest is not None:
            until = max(day_of(newest), since or EARLIEST)
        until = until or since
        return cls(since or (until and until - (DAYS - 1) * ONE_DAY), until)

    @property
    def previous(self) -> "Days | None":
        """Return as many whole months, if these are whole months, or else as many days."""
        if not (self.since and self.until):
            return None
        after = self.until + ONE_DAY
        if self.since.day == after.day == 1:
            first, last = (12 * day.year + day.month - 1 for day in (self.since, after))
            year, month = divmod(2 * first - last, 12)
            return Days(date(year, month + 1, 1), self.since - ONE_DAY)
        return Days(self.since - (after - self.since), self.since - ONE_DAY)

    def has(self, at: int | None) -> bool:
        if not (self.since and self.until):
            return True
        return at is not None and self.since <= day_of(at) <= self.until

    def of(self, reviews: Sequence[Review]) -> list[Review]:
        if not (self.since and self.until):
            return list(reviews)
        start, end = start_of(self.since), start_of(self.until) + DAY
        return [each for each in reviews if each.at is not None and start <= each.at < end]


def to_analyse(
    reviews: Sequence[Review], bare: Sequence[Review], since: date | None, until: date | None
) -> Sequence[Review]:
    """Choose the stored reviews whose analyses a report needs."""
    previous = Days.chosen(since, until, [*reviews, *bare]).previous
    return needed(reviews, start_of(previous.since)) if previous and previous.since else reviews


def make_report(
    assistant: "Assistant",
    app: str,
    since: date | None = None,
    until: date | None = None,
    progress: Progress = no_progress,
) -> figures.Report:
    """A review counts once, with its latest date and stars, as in the stores."""
    database = assistant.database
    bare = list(bare_ratings(database.connection, app))
    catalogue = Catalogue(assistant, app, lambda r: to_analyse(r, bare, since, until), progress)
    every, pasts = [*catalogue.reviews, *bare], timelines(database.connection, app)
    days = Days.chosen(since, until, every)
    now, previous = days.of(every), days.previous
    before = previous.of(every) if previous else []
    reviews = [each for each in now if each.text]
    quote = Quoter(catalogue.reviews).quote

    def parts(name: str, value_of: Callable[[Review], str]) -> list[dict[str, Any]]:
        grouped = defaultdict(list)
        for each in now:
            grouped[value_of(each)].append(each)
        largest = sorted(grouped.items(), key=lambda item: (-len(item[1]), item[0]))
        return [{name: value, **_part(own, catalogue)} for value, own in largest]

    def language(review: Review) -> str:
        found = catalogue.summaries.get(review.key)
        code = found.language if found else language_code(review.language)
        return "" if code == "zxx" else code  # the code for no language, as in emoji

    waiting = (each for each in reviews if not each.reply)
    helpful = sorted(waiting, key=lambda each: -catalogue.summaries[each.key].helpfulness)
    outcomes = Counter(pasts[each.key].outcome for each in reviews if each.reply)
    step, timeline = _timeline(days, [*before, *now])
    first, last = (start_of(day) // DAY if day else 0 for day in (days.since, days.until))
    versions = parts("version", lambda each: each.version)
    return figures.Report.model_validate(
        {
            **_period(days, now, pasts),
            "app": app,
            "name": database.profiles.get(app).name or app,
            "previous": previous and _period(previous, before, pasts),
            "step": step,
            "timeline": timeline,
            "topics": list(_topics(now, before, catalogue, quote)),
            "problems": sum(bool(catalogue.summaries[each.key].gist) for each in reviews),
            "alerts": catalogue.alerts(first, last) if previous else [],
            "versions": sorted(versions, key=lambda v: version_parts(v["version"]), reverse=True),
            "stores": parts("store", lambda each: each.store.value),
            "languages": parts("language", language),
            "unanswered": list(map(quote, helpful[:UNANSWERED])),
            "drafts": {name: outcomes[name] for name in ("as_is", "edited", "ignored")},
            "after_reply": _after_reply(days, catalogue.reviews, pasts),
            "notes": list(_notes(days, every, now, before, pasts)),
        }
    )


def _ratings(ratings: Sequence[Review]) -> dict[str, Any]:
    stars = [each.rating or 0 for each in ratings]
    return {
        "reviews": sum(bool(each.text) for each in ratings),
        "ratings": len(ratings),
        "mean_rating": statistics.mean(stars),
        "mean_rating_interval": statistics.mean_interval(stars, 1, 5),
    }


def _period(
    days: Days, ratings: Sequence[Review], pasts: Mapping[int | None, Timeline]
) -> dict[str, Any]:
    found = _ratings(ratings)
    replied = [pasts[each.key] for each in ratings if each.reply]
    hours = [
        max(0, each.replied_at - each.answered_at) / 3_600_000
        for each in replied
        if each.replied_at is not None and each.answered_at is not None
    ]
    return found | {
        **vars(days),
        "replied": len(replied),
        "reply_rate": round(len(replied) / found["reviews"], 4) if found["reviews"] else None,
        "reply_rate_interval": statistics.share_interval(len(replied), found["reviews"]),
        "median_reply_hours": round(median(hours), 2) if hours else None,
        "timed_replies": len(hours),
    }


def _part(ratings: Sequence[Review], catalogue: Catalogue) -> dict[str, Any]:
    topics = Counter(topic.name for each in ratings if (topic := catalogue.topic_of(each)))
    return _ratings(ratings) | {"topics": dict(topics.most_common(TOPICS_OF_PART))}


def _timeline(
    days: Days, ratings: Sequence[Review]
) -> tuple[Literal["day", "week", "month"], list[dict[str, Any]]]:
    """Count by day, week or month. No step has days of both periods."""
    if not (days.since and days.until and days.previous and days.previous.since):
        return "day", []
    since, first, length = days.since, days.previous.since, (days.until - days.since).days
    step: Literal["day", "week", "month"] = (
        "day" if length <= 45 else "week" if length <= 200 else "month"
    )

    def start(day: date) -> date:
        if step == "month":
            return max(day.replace(day=1), since if day >= since else first)
        return max(first, day - (day - since).days % (7 if step == "week" else 1) * ONE_DAY)

    every_day = (first + number * ONE_DAY for number in range((days.until - first).days + 1))
    starts = {start_of(day) // DAY: start(day) for day in every_day}
    steps: dict[date, list[Review]] = {day: [] for day in starts.values()}
    for each in ratings:
        steps[starts[(each.at or 0) // DAY]].append(each)
    return step, [{"since": day, **_ratings(own)} for day, own in steps.items()]


def _topics(
    now: Sequence[Review],
    before: Sequence[Review],
    catalogue: Catalogue,
    quote: Callable[[Review], figures.Quote],
) -> Iterator[figures.TopicFigures]:
    earlier, all_stars = Counter(map(catalogue.topic_of, before)), sum(r.rating or 0 for r in now)
    total, total_before = (sum(bool(each.text) for each in part) for part in (now, before))
    for topic, own in catalogue.by_topic(now).items():
        stars, others = sum(each.rating or 0 for each in own), len(now) - len(own)
        cost = (all_stars - stars) / others - all_stars / len(now) if others else None
        yield figures.TopicFigures(
            name=topic.name,
            number=topic.key,
            reviews=len(own),
            previous=earlier[topic],
            trend=statistics.trend(len(own), total, earlier[topic], total_before),
            mean_rating=round(stars / len(own), 3),
            star_cost=cost and round(cost, 3),
            examples=list(map(quote, own[:EXAMPLES])),
            ids=list(map(imported_id, own)),
        )


def _after_reply(
    days: Days, reviews: Sequence[Review], pasts: Mapping[int | None, Timeline]
) -> figures.AfterReply | None:
    if not any(past.edited for past in pasts.values()):
        return None
    changes: dict[bool, list[int]] = {True: [], False: []}
    for review in reviews:
        past = pasts[review.key]
        if past.first_rating > 3 or not days.has(past.first_at):
            continue
        if past.replied and past.replied_at is not None and past.answered_at is None:
            continue  # only the version after its reply was ever seen
        # A reply that came after the edit cannot have led to it.
        late = past.edited and past.answered_at is not None and past.answered_at == review.at
        changes[past.replied and not late].append((review.rating or 0) - past.first_rating)
    return figures.AfterReply(replied=_changes(changes[True]), not_replied=_changes(changes[False]))


def _changes(changes: Sequence[int]) -> figures.Changes:
    raised = sum(change > 0 for change in changes)
    return figures.Changes(
        reviews=len(changes),
        raised=raised,
        lowered=sum(change < 0 for change in changes),
        raised_rate_interval=statistics.share_interval(raised, len(changes)),
        mean_change=statistics.mean(changes),
        mean_change_interval=statistics.mean_interval(changes, -2, 4),
    )


def _notes(
    days: Days,
    every: Sequence[Review],
    now: Sequence[Review],
    before: Sequence[Review],
    pasts: Mapping[int | None, Timeline],
) -> Iterator[str]:
    dates = [each.at for each in every if each.at is not None]
    if not days.previous:
        yield "No review has a date, so this covers all of them, with no trend and no alert."
    elif undated := len(every) - len(dates):
        yield f"Reviews with no date are left out: {undated:,}."
    if days.previous and not before:
        yield "The period before has no reviews, so nothing is compared with it."
    elif days.previous and (oldest := day_of(min(dates))) > (days.previous.since or oldest):
        yield f"The oldest review is from {oldest}, so the period before may be incomplete."
    if not now:
        yield "The period has no reviews."
    elif all(each.text for each in now):
        yield (
            "Every rating here has text. The store's own average also counts those with none, "
            "which only Google Play's exports list."
        )
    if untimed := sum(bool(each.reply) and pasts[each.key].answered_at is None for each in now):
        yield f"Replies with no date, or to a version never seen, are not timed: {untimed:,}."
    if not any(past.edited for past in pasts.values()):
        yield (
            "No review was seen both before and after an edit, so changes of rating are unknown. "
            "One export has no earlier ratings: import or sync regularly."
        )


class Quoter:
    """Takes the author's name, other reviewers' full names and any contact out of a review."""

    def __init__(self, reviews: Sequence[Review]) -> None:
        self.authors = {each.author.casefold() for each in reviews if " " in each.author.strip()}
        self.names = Names(())

    def quote(self, review: Review) -> figures.Quote:
        text = CONTACT.sub("…", review.clipped)
        found = regex.findall(r"\w[\w'-]* \w[\w'-]*", text, overlapped=True)
        names = [each for each in found if each.casefold() in self.authors]
        own = regex.findall(r"\w{2,}", review.author)
        if review.author and self.names.first_name(review.author):
            names += own
        for name in filter(None, (review.author.strip(), *names)):
            text = regex.sub(rf"(?i)(?<!\w){regex.escape(name)}(?!\w)", "…", text)
        text = " ".join(text.split())
        return figures.Quote(
            id=imported_id(review),
            key=review.key,
            rating=review.rating,
            day=None if review.at is None else day_of(review.at),
            text=text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…",
        )
