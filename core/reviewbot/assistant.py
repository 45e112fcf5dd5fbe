"""`Assistant`, the only way to the models: it analyses, drafts, completes and tailors."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

import numpy as np
import torch

from reviewbot.database import Database
from reviewbot.drafting import chat
from reviewbot.drafting.candidates.saved import SavedAnswers
from reviewbot.drafting.draft import Change, Draft
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.tailoring import EXAMPLES, Tailoring
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle
from reviewbot.models.classifiers import ReviewClassifier
from reviewbot.models.device import choose_device, gpu_errors
from reviewbot.models.download import encoder_folder
from reviewbot.models.encoder import WIDTH, Encoder
from reviewbot.reviews import SUBJECTS, Pair, Progress, Review, digest, no_progress
from reviewbot.settings import Settings
from reviewbot.triage.analysis import Analyser, Analysis
from reviewbot.triage.helpfulness import Ranker

APPS_IN_MEMORY = 3
BATCH = 64

Value = TypeVar("Value")


class Assistant:
    """Follows the database: a new reply, model or profile applies to the next call.

    The device is the one in the settings, unless one is given. With `warn`, a damaged TRRGen is
    reported there and left out, and is no error.
    """

    def __init__(
        self,
        database: Database,
        device: torch.device | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self.database, self.warn = database, warn
        self.device = device or choose_device(Settings.of(database.home).device)
        with gpu_errors(self.device):
            self.encoder = Encoder(encoder_folder(), self.device)
            self.analyser = Analyser(self.encoder, ReviewClassifier.shipped(self.device))
        self._pipelines = AppCache[Pipeline]()
        self._rankers = AppCache[Ranker]()
        self._answers = AppCache[SavedAnswers]()

    def analyse(
        self, reviews: Sequence[Review], progress: Progress = no_progress
    ) -> list[Analysis]:
        """Find each review's subject, flags and helpfulness. Every review must name its app."""
        with gpu_errors(self.device):
            analyses = self.analyser.analyse(reviews, progress)
            for app, rows in _by_app(reviews):
                scored = self._ranker(app).score([analyses[row] for row in rows])
                for row, analysis in zip(rows, scored, strict=True):
                    analyses[row] = analysis
        return analyses

    def draft(
        self,
        analyses: Sequence[Analysis],
        progress: Progress = no_progress,
        declined: Sequence[Collection[str]] | None = None,
    ) -> list[list[Draft]]:
        """Return up to three drafts for each review, best first, and none of those `declined`."""
        drafts: dict[int, list[Draft]] = {}
        with gpu_errors(self.device):
            for app, rows in _by_app([analysis.review for analysis in analyses]):
                pipeline, saved = self.pipeline(app, progress), self._saved_answers(app)
                for start in range(0, len(rows), BATCH):
                    batch = rows[start : start + BATCH]
                    unwanted = declined and [declined[row] for row in batch]
                    found = pipeline.draft([analyses[row] for row in batch], saved, unwanted)
                    drafts.update(zip(batch, found, strict=True))
                    progress("Drafting", len(drafts), len(analyses))
        return [drafts[row] for row in range(len(analyses))]

    def complete(self, analysis: Analysis, typed: str) -> str:
        """Continue a reply that is being typed. Return "" when unsure."""
        with gpu_errors(self.device):
            own = self.pipeline(analysis.review.app).own
            return own.completer.for_review(analysis).complete(typed) if own else ""

    def tailor(self, analysis: Analysis, draft: str, change: Change) -> Draft:
        """Have the larger model in the settings fit, shorten or translate a draft."""
        tailoring = self.tailoring(analysis, draft, change)
        settings = Settings.of(self.database.home)
        return tailoring.finish(asyncio.run(chat.ask(settings, tailoring.prompt())))

    def tailoring(self, analysis: Analysis, draft: str, change: Change) -> Tailoring:
        """Return the steps of `tailor`, for a caller that must not wait for the larger model."""
        pipeline = self.pipeline(analysis.review.app)
        examples = pipeline.own.matcher.nearest_replies(analysis, EXAMPLES) if pipeline.own else []
        return Tailoring(Guard(pipeline.voice.filter, analysis), examples, draft, change)

    def warm_up(self, apps: Sequence[str] = ()) -> None:
        """Load apps ahead of time, by default the first few. Their errors wait for a request."""
        for app in apps or self.database.apps()[:APPS_IN_MEMORY] or [self.database.choose_app()]:
            with suppress(ReviewbotError):
                self.draft(self.analyse([Review("Thanks", 5, app)]))
                if own := self.pipeline(app).own:
                    own.past.warm_up()
                    own.completer.ngrams(False)
                    own.completer.ngrams(True)

    def pipeline(self, app: str, progress: Progress = no_progress) -> Pipeline:
        """Return the app's pipeline, built again if its history, model or profile has changed."""
        database = self.database

        def load(earlier: Pipeline | None) -> Pipeline:
            # Replies will now be published with these contacts, even if they were edited by hand.
            database.profiles.remember(app)
            history = database.history(app).recent()
            embeddings, bundle = self.embed(history.pairs, progress), self.model(app)
            voice = earlier.voice if earlier and earlier.voice.extend(history) else Voice(history)
            return Pipeline(voice, embeddings, bundle)

        version = versions.latest(database.home, app)
        state = database.revision(app), version, database.profiles.rules(app)
        with gpu_errors(self.device):
            return self._pipelines.get(app, state, load)

    def model(self, app: str) -> Bundle | None:
        """Load the app's active TRRGen, if it has one."""
        folder = versions.latest(self.database.home, app)
        try:
            return Bundle.load(folder, self.device) if folder else None
        except ReviewbotError as error:
            if not self.warn:
                raise
            self.warn(f"{error} Until then, drafts come from your past replies alone.")
            return None

    def embed(self, pairs: Sequence[Pair], progress: Progress = no_progress) -> Floats:
        """Return the embeddings of past reviews. The database keeps them for the next time."""
        keys = [digest(self.analyser.version, pair.rating, pair.review.text) for pair in pairs]
        kept = self.database.vectors(keys)
        if new := {key: p.review for key, p in zip(keys, pairs, strict=True) if key not in kept}:
            rows = self.analyser.embed(list(new.values()), progress).astype("<f2")
            fresh = {key: row.tobytes() for key, row in zip(new, rows, strict=True)}
            self.database.keep_vectors(fresh)
            kept |= fresh
        stored = np.frombuffer(b"".join(kept[key] for key in keys), "<f2")
        return stored.reshape(-1, WIDTH + len(SUBJECTS)).astype(np.float32)

    def _ranker(self, app: str) -> Ranker:
        profile, path = (
            self.database.profiles.get(app),
            versions.ranker_path(self.database.home, app),
        )
        adapted = path if path.exists() else None
        state = profile, adapted and adapted.stat().st_mtime_ns
        return self._rankers.get(app, state, lambda _: Ranker(self.encoder, profile, adapted))

    def _saved_answers(self, app: str) -> SavedAnswers:
        answers = self.database.answers.of(app)
        return self._answers.get(app, answers, lambda _: SavedAnswers(answers, self.analyser))


class AppCache(Generic[Value]):
    """An LRU cache with one value for each app, built again when its `state` changes."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[object, Value]] = OrderedDict()

    def get(self, app: str, state: object, build: Callable[[Value | None], Value]) -> Value:
        """`build` is given the outdated value, if there is one."""
        entry = self._entries.pop(app, None)
        if entry is None or entry[0] != state:
            entry = state, build(entry[1] if entry else None)
        self._entries[app] = entry
        if len(self._entries) > APPS_IN_MEMORY:
            self._entries.popitem(last=False)
        return entry[1]


def _by_app(reviews: Sequence[Review]) -> Iterator[tuple[str, list[int]]]:
    """Yield each app's rows, shortest review first, so that a batch needs little padding."""
    order = sorted(range(len(reviews)), key=lambda row: len(reviews[row].text))
    for app in dict.fromkeys(review.app for review in reviews):
        yield app, [row for row in order if reviews[row].app == app]
