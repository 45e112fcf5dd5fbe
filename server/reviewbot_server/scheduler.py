"""Decides what the one worker does next.

LitServe's queue is first come, first served, and nothing can leave it. So the socket's tasks wait
here, where a completion can go first and a cancel can take one back.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from reviewbot.errors import ReviewbotError
from reviewbot_server.api import Read, Reload, StoreAnalyses, Task
from reviewbot_server.protocol import CompleteRequest, DraftInput

TYPING_SECONDS = 3  # for so long after a completion, reviews go singly, so the next one is quick
TAKE_TURNS = (DraftInput, StoreAnalyses, Read)  # any other task goes first
STEP = 32  # reviews, which take about as long as a batch of drafts
IDLE_SECONDS = 0.25
RELOAD_AFTER = 0.2  # seconds; changes that come closer together are loaded together


@dataclass(frozen=True)
class Waiting:
    task: Task
    result: asyncio.Future[Any]


class Scheduler:
    def __init__(self, call: Callable[[Task], Awaitable[Any]], batch: int) -> None:
        self.call, self.batch = call, batch
        # A queue for each client, served in turn, so that a long page holds up no one else.
        self.queues: dict[object, deque[Waiting]] = {}
        self.running: asyncio.Task[None] | None = None
        self.last_typed = self.busy_until = -float("inf")
        self.reloads: dict[str, asyncio.Task[None]] = {}

    async def do(self, client: object, task: Task) -> Any:
        """Wait for the task's turn, and return its result."""
        waiting = Waiting(task, asyncio.get_running_loop().create_future())
        if isinstance(task, CompleteRequest):
            self.last_typed = time.monotonic()
        queue = self.queues.setdefault(client, deque())
        if isinstance(task, TAKE_TURNS):
            queue.append(waiting)
        else:
            queue.appendleft(waiting)
        if not self.running or self.running.done():
            self.running = asyncio.create_task(self._run())
        try:
            return await waiting.result
        finally:
            if client is not None:
                pause = TYPING_SECONDS if isinstance(task, CompleteRequest) else IDLE_SECONDS
                self.busy_until = time.monotonic() + pause
            if waiting in queue:
                queue.remove(waiting)

    async def do_in_steps(
        self, client: object, task: Task, step: type[Read] | type[StoreAnalyses]
    ) -> Any:
        """Do a task that may first return reviews to work through, with others in between."""
        while isinstance(result := await self.do(client, task), list):
            for start in range(0, len(result), STEP):
                await self.do(client, step(result[start : start + STEP]))
        return result

    async def do_when_idle(self, task: Task) -> Any:
        """Do a task that nobody waits for, once no client has had one for a moment."""
        while self.busy_until > time.monotonic() or (self.running and not self.running.done()):
            await asyncio.sleep(IDLE_SECONDS / 5)
        return await self.do(None, task)

    def reload_soon(self, app: str) -> None:
        if earlier := self.reloads.get(app):
            earlier.cancel()
        self.reloads[app] = asyncio.create_task(self._reload(app))

    async def _reload(self, app: str) -> None:
        await asyncio.sleep(RELOAD_AFTER)
        with suppress(ReviewbotError):  # a request will meet it too, and can report it
            await self.do(self, Reload(app))

    async def _run(self) -> None:
        while batch := self._next_batch():
            calls = (self.call(waiting.task) for waiting in batch)
            results = await asyncio.gather(*calls, return_exceptions=True)
            for waiting, result in zip(batch, results, strict=True):
                if waiting.result.done():  # it was cancelled
                    continue
                if isinstance(result, BaseException):
                    waiting.result.set_exception(result)
                else:
                    waiting.result.set_result(result)

    def _next_batch(self) -> list[Waiting]:
        self.queues = {client: queue for client, queue in self.queues.items() if queue}
        for queue in self.queues.values():
            if not isinstance(queue[0].task, TAKE_TURNS):  # a person is waiting for this one
                return [queue.popleft()]
        batch: list[Waiting] = []
        most = 1 if time.monotonic() - self.last_typed < TYPING_SECONDS else self.batch
        while self.queues and len(batch) < most:
            queue = self.queues.pop(client := next(iter(self.queues)))
            batch.append(queue.popleft())
            if queue:
                self.queues[client] = queue
        return batch
