"""Decides what the one worker does next. Requests wait here, where a cancel can take them back."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from reviewbot.errors import ReviewbotError
from reviewbot.tailoring.brief import Brief
from reviewbot_server.protocol import CompleteRequest, DraftRequest, Job, Response

TYPING_SECONDS = 3  # for so long after a completion, reviews go singly, so the next is not kept
SETTLING_SECONDS = 0.2  # changes that come closer together are taken in at once


@dataclass(frozen=True)
class CatchUp:
    """Takes in a change to an app before its next request would have to."""

    app: str


Task = Job | CatchUp
Result = list[Response] | Brief


@dataclass(frozen=True)
class Waiting:
    job: Task
    result: asyncio.Future[Result]


class Scheduler:
    def __init__(
        self, call: Callable[[Sequence[Task]], Awaitable[list[Result]]], batch: int
    ) -> None:
        self.call, self.batch = call, batch
        # A line for each client, served in turn, so that one with a long page starves no other.
        self.lines: dict[object, deque[Waiting]] = {}
        self.running: asyncio.Task[None] | None = None
        self.typed = -float("inf")
        self.catching_up: dict[str, asyncio.Task[None]] = {}
        self.chores = asyncio.Lock()  # they take turns, in their order

    async def do(self, client: object, job: Task) -> Result:
        waiting = Waiting(job, asyncio.get_running_loop().create_future())
        if isinstance(job, CompleteRequest):
            self.typed = time.monotonic()
        line = self.lines.setdefault(client, deque())
        line.append(waiting) if isinstance(job, DraftRequest) else line.appendleft(waiting)
        if not self.running or self.running.done():
            self.running = asyncio.create_task(self._run())
        try:
            return await waiting.result
        finally:
            if waiting in line:
                line.remove(waiting)

    def changed(self, app: str) -> None:
        if earlier := self.catching_up.get(app):
            earlier.cancel()
        self.catching_up[app] = asyncio.create_task(self._catch_up(app))

    async def _catch_up(self, app: str) -> None:
        await asyncio.sleep(SETTLING_SECONDS)
        with suppress(ReviewbotError):  # a request will meet it too, and can report it
            await self.do(self, CatchUp(app))

    async def _run(self) -> None:
        while batch := self._next_batch():
            try:
                results = await self.call([waiting.job for waiting in batch])
            except Exception as error:
                for waiting in batch:
                    if not waiting.result.done():
                        waiting.result.set_exception(error)
            else:
                for waiting, result in zip(batch, results, strict=True):
                    if not waiting.result.done():
                        waiting.result.set_result(result)

    def _next_batch(self) -> list[Waiting]:
        self.lines = {client: line for client, line in self.lines.items() if line}
        for line in self.lines.values():
            if not isinstance(line[0].job, DraftRequest):  # a person is waiting for this one
                return [line.popleft()]
        batch: list[Waiting] = []
        most = 1 if time.monotonic() - self.typed < TYPING_SECONDS else self.batch
        while self.lines and len(batch) < most:
            line = self.lines.pop(client := next(iter(self.lines)))
            batch.append(line.popleft())
            if line:
                self.lines[client] = line
        return batch
