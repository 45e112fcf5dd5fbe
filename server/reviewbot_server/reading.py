"""Analyses stored reviews and renews topics and alerts, whenever the worker has nothing to do."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot_server.api import STEP, StoreAnalyses, Task, Unread
from reviewbot_server.reports import ExamplesRequest
from reviewbot_server.scheduler import Scheduler


class Reading:
    def __init__(self, home: Path, scheduler: Scheduler) -> None:
        self.home, self.scheduler = home, scheduler
        self.revisions: dict[str, int] = {}  # of each app, when it was last read
        self.running: asyncio.Task[None] | None = None

    def start(self) -> bool:
        """Catch up with any new reviews. Return whether that is going on."""
        if (not self.running or self.running.done()) and self._changed():
            self.running = asyncio.create_task(self._run())
        return bool(self.running and not self.running.done())

    def _changed(self) -> dict[str, int]:
        with Database(self.home) as database:
            revisions = {app: database.revision(app) for app in database.apps()}
        return {app: now for app, now in revisions.items() if now != self.revisions.get(app, 0)}

    async def _run(self) -> None:
        while changed := self._changed():
            first = changed.keys() - self.revisions.keys()
            self.revisions |= changed
            ranked = {app: await self._analyse(Unread(app, waiting=True)) for app in changed}
            for app in changed:
                others = await self._analyse(Unread(app, waiting=False))
                if ranked[app] or others or app in first:  # a new reply changes no topic
                    await self._do(ExamplesRequest(type="examples", id="topics", app=app))

    async def _analyse(self, unread: Unread) -> bool:
        """Return whether there were any."""
        reviews = await self._do(unread) or []
        for start in range(0, len(reviews), STEP):
            await self._do(StoreAnalyses(reviews[start : start + STEP]))
        return bool(reviews)

    async def _do(self, task: Task) -> Any:
        with suppress(ReviewbotError):  # a request will meet it too, and can report it
            return await self.scheduler.do_when_idle(task)
        return None
