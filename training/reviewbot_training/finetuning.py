"""One app's fine-tune, from its history to a new model version."""

from dataclasses import replace
from pathlib import Path

from reviewbot.drafting.pipeline import Drafter
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.bundle import Bundle
from reviewbot.models.device import best_device
from reviewbot.models.encoder import Encoder
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.models.records import Record
from reviewbot.reviews import History, Progress, now
from reviewbot.store import Store
from reviewbot.triage.examiner import Examiner
from reviewbot.triage.meanings import Meanings, remembered
from reviewbot_training.apprentice import Apprentice
from reviewbot_training.evaluation import Report, evaluate

MIN_PAIRS = 20
MAX_HELD_BACK = 200


class Finetuning:
    def __init__(self, store: Store, history: History, base: Path | None = None) -> None:
        self.store, self.device = store, best_device()
        self.base = Bundle.load(base, self.device) if base else None
        self.encoder = Encoder(encoder_folder(), self.device)
        self.examiner = Examiner(self.encoder)
        self.voice = Voice(history)

    def run(self, progress: Progress) -> tuple[int, Report]:
        """The new version's number, and its scores before it took in the newest pairs.
        Until the last step, the previous version stays in service."""
        meanings, earlier = self._meanings(progress), self._earlier()
        apprentice = Apprentice(self.voice, meanings.vectors, self.device, self.base)
        apprentice.study(len(earlier.templates), progress)
        report = self._evaluate(earlier, meanings, apprentice.bundle, progress)
        apprentice.catch_up(progress)
        home, app = self.store.home, self.voice.history.app
        with versions.new_version(home, app) as folder:
            replace(apprentice.bundle, calibration=report.calibration).save(folder)
            scores = vars(report.scores["reviewbot"])
            replies = next(tally.replies for tally in self.store.tallies() if tally.app == app)
            Record(at=now(), replies=replies, scores=scores).save(folder)
        return versions.number(home, app) or 0, report

    def rehearse(self, progress: Progress) -> Report:
        """A whole fine-tune without the newest pairs, scored on those. It saves nothing."""
        if len(self.voice.usable) < MIN_PAIRS:
            raise ReviewbotError(
                f"An evaluation needs {MIN_PAIRS} replies that are safe to reuse, and there are "
                f"{len(self.voice.usable)}. Import more replies."
            )
        meanings, earlier = self._meanings(progress), self._earlier()
        apprentice = Apprentice(
            earlier, meanings.vectors[: len(earlier.templates)], self.device, self.base
        )
        apprentice.study(_cut(earlier), progress)
        apprentice.catch_up(progress)
        return self._evaluate(earlier, meanings, apprentice.bundle, progress)

    def _evaluate(
        self, earlier: Voice, meanings: Meanings, bundle: Bundle, progress: Progress
    ) -> Report:
        drafter = Drafter(earlier, meanings[: len(earlier.templates)], bundle)
        return evaluate(self.voice, drafter, self.examiner, progress)

    def _meanings(self, progress: Progress) -> Meanings:
        return remembered(self.examiner, self.voice.history.pairs, self.store, progress)

    def _earlier(self) -> Voice:
        return Voice(self.voice.history.before(_cut(self.voice)))


def _cut(voice: Voice) -> int:
    """Where the held-back pairs begin: the newest eighth of the usable ones."""
    return voice.usable[-min(MAX_HELD_BACK, len(voice.usable) // 8 + 1)]
