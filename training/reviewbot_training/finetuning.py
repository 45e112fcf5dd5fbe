"""One app's fine-tune, from its history to a new model version."""

from dataclasses import replace
from pathlib import Path

from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.bundle import Bundle
from reviewbot.models.device import best_device
from reviewbot.models.encoder import Encoder, Floats
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.reviews import History, Progress
from reviewbot.store import Store
from reviewbot_training.apprentice import Apprentice
from reviewbot_training.evaluation import Report, evaluate

MIN_PAIRS = 20
MAX_HELD_BACK = 200


class Finetuning:
    def __init__(self, store: Store, history: History, base: Path | None = None) -> None:
        self.store, self.device = store, best_device()
        self.base = Bundle.load(base, self.device) if base else None
        self.encoder = Encoder(encoder_folder(), self.device)
        self.voice = Voice(history)

    def run(self, progress: Progress) -> tuple[int, Report]:
        """The new version's number, and its scores before it took in the newest pairs.
        Until the last step, the previous version stays in service."""
        vectors, earlier = self._vectors(progress), self._earlier()
        apprentice = Apprentice(self.voice, vectors, self.device, self.base)
        apprentice.study(len(earlier.templates), progress)
        report = evaluate(self.voice, earlier, vectors, apprentice.bundle, progress)
        apprentice.catch_up(progress)
        home, app = self.store.home, self.voice.history.profile.app
        with versions.new_version(home, app) as folder:
            replace(apprentice.bundle, calibration=report.calibration).save(folder)
        return versions.number(home, app) or 0, report

    def rehearse(self, progress: Progress) -> Report:
        """A whole fine-tune without the newest pairs, scored on those. It saves nothing."""
        if len(self.voice.usable) < MIN_PAIRS:
            raise ReviewbotError(
                f"An evaluation needs {MIN_PAIRS} replies that are safe to reuse, and there are "
                f"{len(self.voice.usable)}. Import more replies."
            )
        vectors, earlier = self._vectors(progress), self._earlier()
        apprentice = Apprentice(earlier, vectors[: len(earlier.templates)], self.device, self.base)
        apprentice.study(_cut(earlier), progress)
        apprentice.catch_up(progress)
        return evaluate(self.voice, earlier, vectors, apprentice.bundle, progress)

    def _vectors(self, progress: Progress) -> Floats:
        texts = [pair.review.text for pair in self.voice.history.pairs]
        return self.encoder.encode_once(texts, self.store, progress)

    def _earlier(self) -> Voice:
        return Voice(self.voice.history.before(_cut(self.voice)))


def _cut(voice: Voice) -> int:
    """Where the held-back pairs begin: the newest eighth of the usable ones."""
    return voice.usable[-min(MAX_HELD_BACK, len(voice.usable) // 8 + 1)]
