"""Lists, filters and searches the stored reviews. It needs no model, and keeps what it has read."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from reviewbot.database.analyses import Brief, briefs, briefs_revision, gists
from reviewbot.inbox import Inbox
from reviewbot.models.arrays import Floats
from reviewbot.profile import in_versions
from reviewbot.reviews import DAY, Decision, Flag, Review, Store, normalised, start_of
from reviewbot.text.sentences import UNSPACED
from reviewbot.triage.analysis import urgency

SHORT = 3  # words
MEANS_FROM = 0.55  # a cosine to the search; lower also finds neighbouring problems

State = Literal["waiting", "approved", "answered", "no_reply"]


class Filter(BaseModel, frozen=True):
    """What is left out admits every review."""

    store: Store | None = None
    stars: Sequence[int] = ()
    flags: Sequence[Flag] = ()
    languages: Sequence[str] = ()
    versions: Sequence[str] = ()
    version: str = ""  # exactly this one
    since: date | None = None
    until: date | None = None
    topic: str = ""
    keys: frozenset[int] | None = None

    @cached_property
    def _times(self) -> tuple[float, float] | None:
        if not (self.since or self.until):
            return None
        end = start_of(self.until) + DAY if self.until else np.inf
        return start_of(self.since) if self.since else -np.inf, end

    def admits(self, review: Review) -> bool:
        times = self._times
        return (
            self.store in (None, review.store)
            and (not self.stars or review.rating in self.stars)
            and (self.keys is None or review.key in self.keys)
            and (not times or (review.at is not None and times[0] <= review.at < times[1]))
            and self.version in ("", review.version)
            and in_versions(review.version, self.versions)
        )

    def admits_found(self, flags: Sequence[Flag], language: str) -> bool:
        flagged = not self.flags or any(flag in self.flags for flag in flags)
        return flagged and (not self.languages or language in self.languages)


def plain_group(review: Review, subject: str) -> str:
    """Name the group of a review that states no problem, or return ""."""
    text = review.text
    if len(text.split()) <= SHORT and len(UNSPACED.findall(text)) <= 3 * SHORT:
        return "short, 4 or 5 stars" if (review.rating or 0) > 3 else "short, 1 to 3 stars"
    return subject if subject in ("praise", "abuse", "unclear") else ""


class Entry(NamedTuple):
    review: Review
    brief: Brief | None  # None until it is analysed
    topic: str

    @property
    def urgency(self) -> tuple[int, float]:
        return urgency(*self.brief[:2]) if self.brief else urgency((), 0)


class Listed(NamedTuple):
    entry: Entry
    state: State
    decision: Decision | None


def state_of(review: Review, decision: Decision | None) -> State:
    if decision and not decision.held:
        return "no_reply" if decision.text is None else "approved"
    return "answered" if review.reply and not review.earlier else "waiting"


class Listing:
    """One app's reviews, newest first."""

    def __init__(self, app: str) -> None:
        self.app = app
        self.version = object()  # another whenever `read` finds a change
        self._listed: list[Listed] = []
        self._states: dict[str, object] = {}
        self._reviews: list[Review] = []
        self._texts: dict[int | None, str] = {}
        self._gists: tuple[list[int], Floats] | None = None
        self._by_key: dict[int | None, Entry] = {}

    def read(self, inbox: Inbox) -> list[Listed]:
        """Return them with their states. Only what has changed is read again."""
        database, app = inbox.database, self.app
        reviews = database.revision(app), inbox.follow_ups(app)
        if self._changed("reviews", reviews):
            self._reviews, self._texts = inbox.stored(app), {}
        topics = database.topics.of(app)
        if self._changed("entries", (reviews, topics, briefs_revision(database.connection))):
            known, placed = briefs(database.connection, app), database.topics.placed(app)
            names = {key: topics[each.merged_into or key].name for key, each in topics.items()}

            def entry(review: Review) -> Entry:
                brief, place = known.get(review.key), placed.get(review.key)
                if place or not brief:
                    return Entry(review, brief, names.get(place.topic or 0, "") if place else "")
                return Entry(review, brief, plain_group(review, brief.subject))

            self._by_key, self._gists = {r.key: entry(r) for r in self._reviews}, None
        decisions = {each.review.key: each for each in inbox.decisions(app)}
        if self._changed("listed", (self._states["entries"], decisions)):
            self.version = object()
            self._listed = [
                Listed(each, state_of(each.review, decision := decisions.get(key)), decision)
                for key, each in self._by_key.items()
            ]
        return self._listed

    def one(self, inbox: Inbox, review: Review) -> Listed:
        """Return one of `Inbox.stored`, with what the last `read` found of it."""
        known = self._by_key.get(review.key)
        same = known and known.review.text == review.text
        entry = known._replace(review=review) if known and same else Entry(review, None, "")
        return Listed(entry, state_of(review, decision := inbox.decision(review)), decision)

    def scores(self, inbox: Inbox, words: str, gist: Floats | None) -> dict[int | None, float]:
        """Score those that have all the words above 1, and those that mean the same below."""
        if not self._texts:
            self._texts = {
                r.key: normalised(f"{r.author} {r.text} {r.reply.text if r.reply else ''}")
                for r in self._reviews
            }
        found = self._texts
        for word in normalised(words).split():
            found = {key: text for key, text in found.items() if word in text}
        scores: dict[int | None, float] = {}
        if gist is not None:
            keys, rows = self._gists = self._gists or self._read_gists(inbox, len(gist))
            cosines = np.einsum("ij,j->i", rows, gist, dtype="f")  # with no copy in 32 bits
            scores = {keys[n]: float(cosines[n]) for n in np.flatnonzero(cosines >= MEANS_FROM)}
        return scores | dict.fromkeys(found, 2)

    def _read_gists(self, inbox: Inbox, width: int) -> tuple[list[int], Floats]:
        found = gists(inbox.database.connection, self.app)
        return list(found), np.frombuffer(b"".join(found.values()), "<f2").reshape(-1, width)

    def _changed(self, part: str, state: object) -> bool:
        changed, self._states[part] = self._states.get(part) != state, state
        return changed


def select(
    listed: Sequence[Listed], wanted: Filter, scores: Mapping[int | None, float] | None
) -> list[Listed]:
    """Keep those that pass the filter and, if there was a search, have a score."""
    if scores is not None:
        listed = [each for each in listed if each.entry.review.key in scores]
    if wanted == Filter():
        return list(listed)

    def admits(entry: Entry) -> bool:
        flags, language = (entry.brief.flags, entry.brief.language) if entry.brief else ((), "")
        in_topic = wanted.topic in ("", entry.topic)
        return in_topic and wanted.admits(entry.review) and wanted.admits_found(flags, language)

    return [each for each in listed if admits(each.entry)]


def order(state: State | None) -> Callable[[Listed], tuple[float, ...]]:
    """Return a sort key: the most pressing of those that wait, else the newest."""
    if state == "waiting":
        return lambda each: (*each.entry.urgency, -(each.entry.review.at or 0))
    if state == "answered":
        return lambda each: (-(((r := each.entry.review).reply and r.reply.at) or r.at or 0),)
    return lambda each: (-(each.entry.review.at or 0),)


def facets(entries: Sequence[Entry]) -> dict[str, Counter[str]]:
    """Count the values by which a list can be filtered."""
    return {
        "topics": Counter(each.topic for each in entries),
        "languages": Counter(each.brief.language for each in entries if each.brief),
        "versions": Counter(each.review.version for each in entries),
    }
