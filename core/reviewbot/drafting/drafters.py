"""Keeps each app's models in service, and renews them when its history or profile changes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import torch

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.pipeline import Drafter
from reviewbot.drafting.saved import SavedAnswers
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.bundle import Bundle
from reviewbot.models.encoder import Encoder
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.reviews import Progress, Review, quietly
from reviewbot.store import Store
from reviewbot.triage.assessment import Assessment
from reviewbot.triage.examiner import Examiner
from reviewbot.triage.findings import Finding
from reviewbot.triage.meanings import remembered
from reviewbot.triage.ranking import Ranker

APPS_IN_MEMORY = 3
BATCH = 64

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Case:
    finding: Finding
    assessment: Assessment

    @property
    def review(self) -> Review:
        return self.finding.review


class Shelf(Generic[Kept]):
    """One thing for each of the latest apps, made anew when what it depends on has changed."""

    def __init__(self) -> None:
        self.kept: dict[str, tuple[object, Kept]] = {}  # the least recent first

    def get(self, app: str, state: object, make: Callable[[], Kept]) -> Kept:
        kept = self.kept.pop(app, None)
        if kept is None or kept[0] != state:
            kept = state, make()
        self.kept = dict([*self.kept.items(), (app, kept)][-APPS_IN_MEMORY:])
        return kept[1]


class Drafters:
    """With `warn`, a damaged model is reported there and done without."""

    def __init__(
        self, store: Store, device: torch.device, warn: Callable[[str], None] | None = None
    ) -> None:
        self.store, self.device, self.warn = store, device, warn
        self.encoder = Encoder(encoder_folder(), device)
        self.examiner = Examiner(self.encoder)
        self.drafters = Shelf[Drafter]()
        self.rankers = Shelf[Ranker]()
        self.answers = Shelf[SavedAnswers]()

    def drafter(self, app: str, progress: Progress = quietly) -> Drafter:
        store, app = self.store, self.store.stand_in(app)
        version, earlier = versions.latest(store.home, app), self.drafters.kept.get(app)

        def load() -> Drafter:
            history = store.history(app).recent()
            meanings = remembered(self.examiner, history.pairs, store, progress)
            bundle = self._bundle(version)
            voice = (earlier and earlier[1].voice.grown(history)) or Voice(history)
            return Drafter(voice, meanings, bundle)

        state = store.revision(app), version, store.profiles.rules(app)
        drafter, answers = self.drafters.get(app, state, load), store.answers.of(app)
        drafter.saved = self.answers.get(app, answers, lambda: SavedAnswers(answers, self.examiner))
        return drafter

    def _bundle(self, version: Path | None) -> Bundle | None:
        try:
            return Bundle.load(version, self.device) if version else None
        except ReviewbotError as error:
            if not self.warn:
                raise
            self.warn(f"{error} Until then, drafts are recalled without it.")
            return None

    def ranker(self, app: str) -> Ranker:
        app = self.store.stand_in(app)
        profile, path = self.store.profiles.get(app), versions.ranker_path(self.store.home, app)
        adapted = path if path.exists() else None
        state = profile, adapted and adapted.stat().st_mtime_ns
        return self.rankers.get(app, state, lambda: Ranker(self.encoder, profile, adapted))

    def warm_up(self) -> None:
        for app in self.store.apps()[:APPS_IN_MEMORY] or [self.store.choose_app(None)]:
            self.prepare(app)

    def prepare(self, app: str) -> None:
        """Loads an app ahead of time. Its errors wait for a request to report them."""
        with suppress(ReviewbotError):
            self.draft(self.assess([Review("Thanks", 5, app)]))
            self.drafter(app).rehearse()

    def assess(self, reviews: Sequence[Review], progress: Progress = quietly) -> list[Case]:
        """In the order given. Every review must name its app."""
        findings = self.examiner.examine(reviews, progress)
        found: dict[int, Assessment] = {}
        for app, places in _by_app(reviews):
            assessments = self.ranker(app).assess([findings[place] for place in places])
            found.update(zip(places, assessments, strict=True))
        return [Case(finding, found[place]) for place, finding in enumerate(findings)]

    def draft(self, cases: Sequence[Case], progress: Progress = quietly) -> list[list[Draft]]:
        """Each review's drafts, best first."""
        drafts: dict[int, list[Draft]] = {}
        for app, places in _by_app([case.review for case in cases]):
            drafter = self.drafter(app, progress)
            for start in range(0, len(places), BATCH):
                batch = places[start : start + BATCH]
                offered = drafter.draft([cases[place].finding for place in batch])
                drafts.update(zip(batch, offered, strict=True))
                progress("Drafting", len(drafts), len(cases))
        return [drafts[place] for place in range(len(cases))]


def _by_app(reviews: Sequence[Review]) -> Iterator[tuple[str, list[int]]]:
    order = sorted(
        range(len(reviews)), key=lambda p: len(reviews[p].text)
    )  # like lengths pad least
    for app in dict.fromkeys(review.app for review in reviews):
        yield app, [place for place in order if reviews[place].app == app]
