"""Turns each app's history into a pipeline, and keeps that current."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from reviewbot import fitted
from reviewbot.caches import AppCache, kept_vectors
from reviewbot.database import Database
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle
from reviewbot.models.classifiers import SentenceClassifier
from reviewbot.models.device import gpu_errors
from reviewbot.models.encoder import WIDTH
from reviewbot.models.kinds import Classified
from reviewbot.profile import History, Rules
from reviewbot.reviews import SUBJECTS, Pair, Progress, digest, no_progress
from reviewbot.triage.analysis import Analyser


class Histories:
    """With `warn`, a damaged TRRGen is reported there and left out."""

    def __init__(
        self, database: Database, analyser: Analyser, warn: Callable[[str], None] | None
    ) -> None:
        self.database, self.analyser, self.warn = database, analyser, warn
        self.encoder, self.device = analyser.encoder, analyser.encoder.device
        self.sentence_classifier = SentenceClassifier.shipped(self.device)
        self._unsaved: dict[str, tuple[tuple[int, Rules], Pipeline]] = {}
        self._pipelines = AppCache[Pipeline]()

    def pipeline(self, app: str, progress: Progress = no_progress) -> Pipeline:
        """Return the app's pipeline, fitted again if its history or profile has changed."""
        database = self.database
        state = database.revision(app), database.profiles.rules(app)

        def load(earlier: Pipeline | None) -> Pipeline:
            # Replies will now be published with these contacts, even if they were edited by hand.
            database.profiles.remember(app)
            found = None if earlier else fitted.load(database.home, app, self._fitted_by)
            saved_for, pipeline = found or (None, earlier)
            if pipeline:
                pipeline.voice.filter.classify = self.classify
            if not pipeline or saved_for != state:
                pipeline = self._fit(database.history(app).recent(), pipeline, progress)
                self._unsaved[app] = state, pipeline
            pipeline.use(self.model(app))
            if not earlier:  # a server saves later, when nobody waits
                self.save(app)
            return pipeline

        with gpu_errors(self.device):
            return self._pipelines.get(app, (state, versions.latest(database.home, app)), load)

    def _fit(self, history: History, earlier: Pipeline | None, progress: Progress) -> Pipeline:
        if earlier and earlier.voice.history == history:
            return earlier
        embeddings = self.embed(history.pairs, progress)
        if earlier and earlier.voice.extend(history):
            return Pipeline(earlier.voice, embeddings, None)
        return Pipeline(self.voice(history, progress), embeddings, None)

    def save(self, app: str) -> None:
        state, pipeline = self._unsaved.pop(app, (None, None))
        # After an erase, it would put the erased words back on disk.
        if state and pipeline and pipeline.own and state[0] == self.database.revision(app):
            fitted.save(self.database.home, app, self._fitted_by, state, pipeline)

    @property
    def _fitted_by(self) -> tuple[str, bool]:
        return self.device.type, self.encoder.rounded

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
        rows = kept_vectors(
            self.database,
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
        rows = kept_vectors(self.database, reviews, lambda new: self.analyser.embed(new, progress))
        return np.array([rows[key] for key in keys], np.float32).reshape(-1, WIDTH + len(SUBJECTS))
