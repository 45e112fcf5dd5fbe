"""`Assistant`, the only way to the models: it analyses, drafts, completes and tailors."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

import numpy as np
import torch

from reviewbot.database import Database
from reviewbot.database.analyses import Summary, keep_summaries, summaries
from reviewbot.drafting import chat
from reviewbot.drafting.candidates.saved import SavedAnswers
from reviewbot.drafting.draft import Change, Draft, Opening
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.openings import Openings
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.tailoring import EXAMPLES, Tailoring
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle
from reviewbot.models.classifiers import ReviewClassifier, SentenceClassifier
from reviewbot.models.device import choose_device, gpu_errors
from reviewbot.models.download import ENCODER, present_opener
from reviewbot.models.encoder import WIDTH, Encoder
from reviewbot.models.kinds import Classified
from reviewbot.models.opener import Opener
from reviewbot.profile import History
from reviewbot.reviews import SUBJECTS, Pair, Progress, Review, digest, no_progress
from reviewbot.settings import Settings
from reviewbot.triage.analysis import RULES_VERSION, Analyser, Analysis, recently_edited, urgency
from reviewbot.triage.helpfulness import Ranker

APPS_IN_MEMORY = 3
BATCH = 64
STORED_TOGETHER = 500  # analyses; Ctrl-C loses at most so many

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
            self.encoder = Encoder(ENCODER.folder(), self.device)
            self.analyser = Analyser(self.encoder, ReviewClassifier.shipped(self.device))
            self.sentence_classifier = SentenceClassifier.shipped(self.device)
        self._openings: Openings | None = None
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

    def most_urgent(
        self,
        reviews: Sequence[Review],
        limit: int,
        wanted: Callable[[Summary], bool] = lambda _: True,
        progress: Progress = no_progress,
    ) -> tuple[list[Analysis], int]:
        """Rank all of these stored reviews. Return the first `limit`, and how many are `wanted`."""
        known = self._summaries(reviews)
        fresh: dict[int | None, Analysis] = {}
        missing = [review for review in reviews if review.key not in known]
        for start in range(0, len(missing), STORED_TOGETHER):
            for analysis, summary in self.store_analyses(missing[start : start + STORED_TOGETHER]):
                known[analysis.review.key] = summary
                if len(fresh) < 2 * limit:  # saves analysing them again, in bounded memory
                    fresh[analysis.review.key] = analysis
            progress("Reading reviews", min(len(missing), start + STORED_TOGETHER), len(missing))
        passing = [review for review in reviews if wanted(known[review.key])]
        passing.sort(key=lambda r: urgency(known[r.key].flags, known[r.key].helpfulness))
        rest = [review for review in passing[:limit] if review.key not in fresh]
        fresh |= {analysis.review.key: analysis for analysis in self.analyse(rest, progress)}
        return [fresh[review.key] for review in passing[:limit]], len(passing)

    def not_analysed(self, reviews: Sequence[Review]) -> list[Review]:
        """List the stored reviews that `most_urgent` would first have to analyse."""
        known = self._summaries(reviews)
        return [review for review in reviews if review.key not in known]

    def store_analyses(self, reviews: Sequence[Review]) -> list[tuple[Analysis, Summary]]:
        found = [
            (each, Summary(inputs, each.flags, each.helpfulness, each.subject, each.language))
            for each, inputs in zip(self.analyse(reviews), self._inputs(reviews), strict=True)
        ]
        with self.database.transaction():
            keep_summaries(self.database.connection, [(a.review.key, s) for a, s in found])
        return found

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
                    chosen = [analyses[row] for row in batch]
                    found = pipeline.draft(chosen, self.openings(app, chosen), saved, unwanted)
                    drafts.update(zip(batch, found, strict=True))
                    progress("Drafting", len(drafts), len(analyses))
        return [drafts[row] for row in range(len(analyses))]

    def openings(self, app: str, analyses: Sequence[Analysis]) -> list[Opening | None] | None:
        """Write an opening for each review. Return None if that model is off or not downloaded."""
        if not Settings.of(self.database.home).writes_openings:
            self._openings = None
        elif not self._openings and (folder := present_opener()):
            try:
                self._openings = Openings(Opener(folder), self.encoder)
            except ReviewbotError as error:
                if not self.warn:
                    raise
                self.warn(str(error))
        category = self.database.profiles.get(app).category
        return self._openings.write(analyses, category) if self._openings else None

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
            if earlier and earlier.voice.extend(history):
                return Pipeline(earlier.voice, embeddings, bundle)
            return Pipeline(self.voice(history, progress), embeddings, bundle)

        version = versions.latest(database.home, app)
        state = database.revision(app), version, database.profiles.rules(app)
        with gpu_errors(self.device):
            return self._pipelines.get(app, state, load)

    def voice(self, history: History, progress: Progress = no_progress) -> Voice:
        """Read a history, and keep the sentences that may be said again."""
        with gpu_errors(self.device):
            voice = Voice(history, partial(self.classify, progress=progress))
        voice.filter.classify = self.classify  # the progress bar does not outlive this call
        return voice

    def classify(self, texts: Sequence[str], progress: Progress = no_progress) -> list[Classified]:
        """Find the kinds of past sentences. The database keeps them for the next time."""
        classifier = self.sentence_classifier
        version = digest(classifier.out.bias.tolist())
        rows = self._kept(
            {digest(version, text): text for text in texts},
            lambda new: classifier.read(self.encoder, new, progress),
        )
        return [Classified.of(rows[digest(version, text)]) for text in texts]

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
        reviews = {key: pair.review for key, pair in zip(keys, pairs, strict=True)}
        rows = self._kept(reviews, lambda new: self.analyser.embed(new, progress))
        return np.array([rows[key] for key in keys], np.float32).reshape(-1, WIDTH + len(SUBJECTS))

    def _kept(
        self, inputs: Mapping[str, Value], compute: Callable[[list[Value]], Floats]
    ) -> dict[str, Floats]:
        """Return a vector for each key, and compute only those that the database lacks."""
        kept = self.database.vectors(inputs)
        if new := [key for key in inputs if key not in kept]:
            rows = compute([inputs[key] for key in new]).astype("<f2")
            fresh = {key: row.tobytes() for key, row in zip(new, rows, strict=True)}
            self.database.keep_vectors(fresh)
            kept |= fresh
        return {key: np.frombuffer(row, "<f2").astype(np.float32) for key, row in kept.items()}

    def _summaries(self, reviews: Sequence[Review]) -> dict[int | None, Summary]:
        stored = summaries(self.database.connection, {review.app for review in reviews})
        return {
            review.key: summary
            for review, inputs in zip(reviews, self._inputs(reviews), strict=True)
            if (summary := stored.get(review.key)) and summary.inputs == inputs
        }

    def _inputs(self, reviews: Sequence[Review]) -> list[str]:
        """Return a digest of everything that each review's analysis depends on."""
        models = {
            app: digest(RULES_VERSION, self.analyser.version, self._ranker_state(app))
            for app in {review.app for review in reviews}
        }
        return [
            digest(models[r.app], r.rating, r.text, r.language, recently_edited(r)) for r in reviews
        ]

    def _ranker_state(self, app: str) -> tuple[str, str, str, int]:
        profile, path = (
            self.database.profiles.get(app),
            versions.ranker_path(self.database.home, app),
        )
        adapted_at = path.stat().st_mtime_ns if path.exists() else 0
        return profile.name, profile.category, profile.description, adapted_at

    def _ranker(self, app: str) -> Ranker:
        def load(_: Ranker | None) -> Ranker:
            path = versions.ranker_path(self.database.home, app)
            return Ranker(
                self.encoder, self.database.profiles.get(app), path if path.exists() else None
            )

        return self._rankers.get(app, self._ranker_state(app), load)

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
