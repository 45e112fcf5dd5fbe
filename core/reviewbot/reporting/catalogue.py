"""An app's stored reviews with their analyses and topics, brought up to date."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reviewbot.alerts import Alert
from reviewbot.database.identity import ID_SUFFIX
from reviewbot.database.topics import Placed, Topic
from reviewbot.inbox import Inbox
from reviewbot.models.arrays import Floats
from reviewbot.reviews import DAY, Progress, Review, day_of, digest, no_progress
from reviewbot.triage import topics
from reviewbot.triage.surges import BASELINE_DAYS, WINDOWS, Stream, Surge

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

NEWEST = 3000  # reviews that are always analysed, so that a quiet month has the app's topics too
OPENED = 6  # reviews of a group, whose openings may give its name
EXAMPLES = 3  # for a known issue
CONTRASTED = 2000  # reviews, against whose words a name must stand out
CURRENT_DAYS = 7  # an alert is current for so long after its last review, counted in the data


def needed(reviews: Sequence[Review], since: int | None = None) -> list[Review]:
    """Choose the reviews to analyse, of all from the newest on: enough for alerts from `since`."""
    newest = max((review.at or 0 for review in reviews), default=0)
    start = min(newest, newest if since is None else since)
    start -= (BASELINE_DAYS + CURRENT_DAYS + WINDOWS[-1]) * DAY
    return [each for n, each in enumerate(reviews) if n < NEWEST or (each.at or 0) >= start]


def imported_id(review: Review) -> str:
    return ID_SUFFIX.sub("", review.id)


class Catalogue:
    """Analyses the `wanted` reviews, gives each new one its topic, and renews the stored alerts."""

    def __init__(
        self,
        assistant: "Assistant",
        app: str,
        wanted: Callable[[Sequence[Review]], Sequence[Review]] = needed,
        progress: Progress = no_progress,
    ) -> None:
        self.assistant, self.database, self.app = assistant, assistant.database, app
        revision = self.database.revision(app)
        self.reviews = Inbox(self.database).stored(app)  # newest first
        self.summaries = assistant.summaries(self.reviews, wanted(self.reviews), progress)
        # The rows of `gists`: the reviews that state a problem.
        self.stating = [r for r in self.reviews if (s := self.summaries.get(r.key)) and s.gist]
        self._rows = {review.key: row for row, review in enumerate(self.stating)}
        joined = b"".join(self.summaries[review.key].gist for review in self.stating)
        self.gists = np.frombuffer(joined, "<f2").astype("f").reshape(len(self.stating) or 1, -1)
        with self.database.transaction():
            self._placed = self._place()
            self.topics = self.database.topics.of(app)
        if self.database.topics.unchecked(app):
            newest = max((review.at or 0 for review in self.reviews), default=0) // DAY
            current = self.alerts(newest - CURRENT_DAYS + 1, newest)
            self.database.topics.keep_alerts(app, revision, current)

    def topic_of(self, review: Review) -> Topic | None:
        topic = self.topics.get(self._placed.get(review.key) or 0)
        return self.topics[topic.merged_into] if topic and topic.merged_into else topic

    def by_topic(self, reviews: Sequence[Review]) -> dict[Topic, list[Review]]:
        """Group reviews, the largest topic first and in each the most typical review."""
        found = defaultdict(list)
        for review in reviews:
            if topic := self.topic_of(review):
                found[topic].append(review)
        largest = sorted(found, key=lambda topic: (-len(found[topic]), topic.key))
        return {topic: self.most_typical_first(found[topic]) for topic in largest}

    def examples(self, name: str) -> list[str]:
        """Return the most typical reviews of a current alert, or else of a topic."""
        alerts = [each for each in self.database.topics.alerts(self.app) if each.name == name]
        if alerts:
            reviews = [each for each in self.stating if each.key in {*alerts[0].keys}]
        else:
            topic = self.database.topics.get(self.app, name)
            reviews = self.by_topic(self.stating).get(
                self.topics[topic.merged_into or topic.key], []
            )
        # A long review tells of other problems too.
        typical = self.most_typical_first(reviews)[: 3 * EXAMPLES] if reviews else []
        return sorted(dict.fromkeys(review.clipped for review in typical), key=len)[:EXAMPLES]

    def most_typical_first(self, reviews: Sequence[Review]) -> list[Review]:
        return [reviews[row] for row in topics.most_typical_first(self._gists_of(reviews))]

    def stream(self) -> tuple[Stream, list[Review]]:
        """Return the dated reviews that state a problem, as a stream and as its rows."""
        dated = sorted((r for r in self.stating if r.at is not None), key=lambda r: r.at or 0)
        analysed = [r.at for r in self.reviews if r.at is not None and r.key in self.summaries]
        days, all_days = (np.array(t, np.int64) // DAY for t in ([r.at for r in dated], analysed))
        return Stream(self._gists_of(dated), days, np.sort(all_days)), dated

    def alerts(self, first_day: int, last_day: int) -> list[Alert]:
        """List the surges on some days, counted from 1970, the strongest first."""
        stream, dated = self.stream()
        found: list[Alert] = []
        for surge in stream.surges(first_day, last_day):
            found.append(self._alert(surge, [dated[row] for row in surge.rows], found))
        return found

    def _alert(self, surge: Surge, oldest_first: list[Review], others: Sequence[Alert]) -> Alert:
        reviews = self.most_typical_first(oldest_first)
        topic, count = Counter(map(self.topic_of, reviews)).most_common(1)[0]
        versions = Counter(review.version for review in oldest_first if review.version)
        return Alert(
            name=self._name(reviews, {each.name for each in others}),
            since=day_of(oldest_first[0].at or 0),
            last=day_of(oldest_first[-1].at or 0),
            version=versions.most_common(1)[0][0] if versions else "",
            new=surge.before <= 1,
            usual=round(surge.usual, 1),
            topic=topic.name if topic and 2 * count > len(reviews) else "",
            ids=tuple(map(imported_id, reviews)),
            keys=tuple(review.key or 0 for review in reviews),
        )

    def _place(self) -> dict[int | None, int | None]:
        """Put new and edited reviews into topics. One that is in a topic stays there."""
        store, texts = self.database.topics, {r.key: digest(r.text)[:8] for r in self.stating}
        known = store.placed(self.app)
        placed = {key: each.topic for key, each in known.items() if each.text == texts.get(key)}
        if placed.keys() >= texts.keys():
            return placed
        members = defaultdict(list)
        for review in self.stating:
            members[placed.get(review.key)].append(review)
        loose = members.pop(None)
        keys = list(members)
        centres = [topics.centre_of(self._gists_of(each)) for each in members.values()]
        joining = topics.nearest(self._gists_of(loose), centres)
        rest = [review for review, index in zip(loose, joining, strict=True) if index is None]
        taken = {topic.name for topic in store.of(self.app).values()}
        for rows in topics.discover(self._gists_of(rest)):
            reviews = self.most_typical_first([rest[row] for row in rows])
            taken.add(name := self._name(reviews, taken))
            keys.append(store.add(self.app, name))
            centres.append(topics.centre_of(self._gists_of(reviews)))
            self._merge_last(keys, centres)
        for review, index in zip(
            loose, topics.nearest(self._gists_of(loose), centres), strict=True
        ):
            placed[review.key] = None if index is None else keys[index]
        store.place({each.key: Placed(placed[each.key], texts[each.key]) for each in loose})
        return placed

    def _merge_last(self, keys: Sequence[int | None], centres: Sequence[Floats]) -> None:
        stored = self.database.topics.of(self.app)
        own = [stored[key or 0] for key in keys]
        same = topics.same_as(self.assistant.gists([each.name for each in own]), centres)
        if same is not None:
            self.database.topics.merge(own[-1].key, own[same].merged_into or own[same].key)

    def _gists_of(self, reviews: Sequence[Review]) -> Floats:
        return self.gists[[self._rows[review.key] for review in reviews]]

    @cached_property
    def _namer(self) -> topics.Namer:
        step = 1 + len(self.reviews) // CONTRASTED
        return topics.Namer([review.text for review in self.reviews[::step]], self.assistant.gists)

    def _name(self, typical_first: Sequence[Review], taken: set[str]) -> str:
        subjects = Counter(self.summaries[review.key].subject for review in typical_first)
        fallback = (subjects.most_common(1)[0][0] or "other").replace("_", " ")
        centre = topics.centre_of(self._gists_of(typical_first))
        brief = sorted(typical_first[: 3 * OPENED], key=lambda each: len(each.text))[:OPENED]
        written = self.assistant.openings(self.app, self.assistant.analyser.analyse(brief)) or ()
        openings = [each.text for each in written if each and topics.OPENING_LEAD.match(each.text)]
        texts = [each.text for each in typical_first]
        return self._namer.name(texts, openings, centre, fallback, taken)
