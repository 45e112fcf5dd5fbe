"""Has openings written ahead, in batches across clients, so that the worker finds them ready."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.models.download import opener_folder
from reviewbot.models.opener import Opener
from reviewbot.reviews import Review
from reviewbot_server.scheduler import FairQueue

BATCH = 8  # more finishes a page sooner, and its first card later
IDLE_SECONDS = 1800  # after which the model is freed. It loads again in about a second


class Openings(FairQueue):
    def __init__(self, home: Path, opener: Opener) -> None:
        super().__init__(lambda tasks: asyncio.to_thread(self._write, tasks), BATCH)
        self.home, self.opener = home, opener

    async def free_when_idle(self) -> None:
        while True:
            await asyncio.sleep(IDLE_SECONDS / 10)
            await asyncio.to_thread(self.opener.free_if_idle, IDLE_SECONDS)

    def _write(self, tasks: Sequence[tuple[Review, str]]) -> list[None]:
        with suppress(ReviewbotError, EOFError, OSError):  # the worker will meet it, and report it
            if folder := opener_folder(self.home):
                for category, own in groupby(tasks, key=lambda task: task[1]):
                    self.opener.write(folder, [review for review, _ in own], category)
        return [None] * len(tasks)
