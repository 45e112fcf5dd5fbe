"""Keeps a Drafter for each app, and renews it when the app's history or model changes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import torch

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.pipeline import Drafter
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.bundle import Bundle
from reviewbot.models.encoder import Encoder
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.reviews import Progress, Review, quietly
from reviewbot.store import Store

APPS_IN_MEMORY = 4
BATCH = 64


class Drafters:
    def __init__(self, store: Store, device: torch.device) -> None:
        self.store, self.device = store, device
        self.encoder = Encoder(encoder_folder(), device)
        self.loaded: dict[str, tuple[tuple[int, Path | None], Drafter]] = {}  # least recent first

    def drafter(self, app: str, progress: Progress = quietly) -> Drafter:
        state = self.store.revision(app), versions.latest(self.store.home, app)
        kept = self.loaded.pop(app, None)
        if kept is None or kept[0] != state:
            kept = state, self._load(app, state[1], progress)
        self.loaded = dict([*self.loaded.items(), (app, kept)][-APPS_IN_MEMORY:])
        return kept[1]

    def _load(self, app: str, version: Path | None, progress: Progress) -> Drafter:
        history = self.store.history(app).recent()
        texts = [pair.review.text for pair in history.pairs]
        vectors = self.encoder.encode_once(texts, self.store, progress)
        bundle = Bundle.load(version, self.device) if version else None
        return Drafter(Voice(history), vectors, bundle)

    def warm_up(self) -> None:
        """Loads the first apps ahead of time. Their errors wait for a request to report them."""
        for app in self.store.apps()[:APPS_IN_MEMORY]:
            with suppress(ReviewbotError):
                self.draft([Review("Thanks", 5, app)])

    def draft(self, reviews: Sequence[Review], progress: Progress = quietly) -> list[list[Draft]]:
        """Each review's drafts, best first. Every review must name its app."""
        drafts: dict[int, list[Draft]] = {}
        for app in dict.fromkeys(review.app for review in reviews):
            drafter = self.drafter(app, progress)
            places = [place for place, review in enumerate(reviews) if review.app == app]
            places.sort(key=lambda place: len(reviews[place].text))  # like lengths pad least
            for start in range(0, len(places), BATCH):
                batch = {place: reviews[place] for place in places[start : start + BATCH]}
                vectors = self.encoder.encode([review.text for review in batch.values()])
                drafts.update(zip(batch, drafter.draft(list(batch.values()), vectors), strict=True))
                progress("Drafting", len(drafts), len(reviews))
        return [drafts[place] for place in range(len(reviews))]
