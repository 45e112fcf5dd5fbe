"""Decides what the one worker does next.

LitServe's queue is first come, first served, and nothing can leave it. So the socket's tasks wait
here, where a completion can go first and a cancel can take one back.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review
from reviewbot_server.api import (
    STEP,
    Describe,
    Gist,
    Prepare,
    Read,
    Reload,
    StoreAnalyses,
    Task,
    Warm,
)
from reviewbot_server.protocol import CompleteRequest, DraftInput, TailorRequest

LONG = 2  # the rank from which a task may take long
LOOK_AGAIN = 0.005  # seconds
# While someone types, other work starts only just after a completion, and so ends before the next.
NEXT_KEY_SECONDS = 0.3
IDLE_SECONDS, IDLE_AFTER_TYPING = 0.25, 3
FORGOTTEN_SECONDS = 5  # in which the time that a client has used fades
RELOAD_AFTER = 0.2  # seconds; changes that come closer together are loaded together


@dataclass(frozen=True, eq=False)
class Waiting:
    task: Any
    rank: int  # the lowest of a client's goes first
    result: asyncio.Future[Any]


@dataclass
class Share:
    waiting: list[Waiting] = field(default_factory=list)
    used: float = 0  # seconds
    at: float = 0

    @property
    def lately(self) -> float:
        return self.used * math.exp((self.at - time.monotonic()) / FORGOTTEN_SECONDS)


class FairQueue:
    """Serves the client that has lately used the least time, so that a flood holds up only its own.

    `call` takes up to `batch` tasks that `batches` admits, or one other. It may return errors.
    """

    def __init__(
        self,
        call: Callable[[Sequence[Any]], Awaitable[Sequence[Any]]],
        batch: int,
        batches: Callable[[Any], bool] = lambda _: True,
        rank: Callable[[Any], int] = lambda _: 0,
    ) -> None:
        self.call, self.batch, self.batches, self.rank = call, batch, batches, rank
        self.shares: dict[object, Share] = {}
        self.running: asyncio.Task[None] | None = None

    async def do(self, client: object, task: Any) -> Any:
        """Wait for the task's turn, and return its result."""
        waiting = Waiting(task, self.rank(task), asyncio.get_running_loop().create_future())
        share = self.shares.setdefault(client, Share())
        share.waiting.append(waiting)
        if not self.running or self.running.done():
            self.running = asyncio.create_task(self._run())
        try:
            return await waiting.result
        finally:
            if waiting in share.waiting:
                share.waiting.remove(waiting)

    async def _run(self) -> None:
        while batch := await self._next_batch():
            start = time.monotonic()
            results = await self.call([waiting.task for _, waiting in batch])
            for (share, waiting), result in zip(batch, results, strict=True):
                now = time.monotonic()
                share.used, share.at = share.lately + (now - start) / len(batch), now
                if waiting.result.done():  # it was cancelled
                    continue
                if isinstance(result, BaseException):
                    waiting.result.set_exception(result)
                else:
                    waiting.result.set_result(result)
            await asyncio.sleep(0)  # so that a request's next step is there to be chosen

    async def _next_batch(self) -> list[tuple[Share, Waiting]]:
        self.shares = {c: s for c, s in self.shares.items() if s.waiting or s.lately > 0.001}
        batch: list[tuple[Share, Waiting]] = []
        while (first := self._first()) and len(batch) < self.batch:
            if batch and not (self.batches(first[1].task) and self.batches(batch[0][1].task)):
                break
            first[0].waiting.remove(first[1])
            batch.append(first)
        return batch

    def _first(self) -> tuple[Share, Waiting] | None:
        firsts = (
            (s, min(s.waiting, key=lambda w: w.rank)) for s in self.shares.values() if s.waiting
        )
        return min(firsts, key=lambda each: (each[1].rank >= 0, each[0].lately), default=None)


class Scheduler(FairQueue):
    """`batch` is the number of reviews that are drafted together."""

    def __init__(self, call: Callable[[Task], Awaitable[Any]], batch: int) -> None:
        def call_all(tasks: Sequence[Task]) -> Awaitable[Sequence[Any]]:
            return asyncio.gather(*map(call, tasks), return_exceptions=True)

        super().__init__(
            call_all, batch, lambda task: isinstance(task, DraftInput | Prepare), _rank
        )
        self.busy_until = self.typed_at = -math.inf
        self.expected: list[object] = []  # a client for each of its requests that is under way
        self.typed, self.after_key = asyncio.Event(), False
        self.reloads: dict[str, asyncio.Task[None]] = {}

    async def do(self, client: object, task: Task) -> Any:
        if typing := isinstance(task, CompleteRequest):
            self.typed_at = time.monotonic()
            self.typed.set()
        with self.expecting_work(client, IDLE_AFTER_TYPING if typing else IDLE_SECONDS):
            return await super().do(client, task)

    async def do_in_steps(
        self, client: object, task: Task, step: type[Read | StoreAnalyses]
    ) -> Any:
        """Do a task that may first return reviews to work through, with others in between."""
        while isinstance(result := await self.do(client, task), list):
            await self.do_for(client, result, step)
        return result

    async def do_for(
        self, client: object, reviews: Sequence[Review], step: type[Read | StoreAnalyses | Describe]
    ) -> list[Any]:
        parts = (reviews[start : start + STEP] for start in range(0, len(reviews), STEP))
        return [await self.do(client, step(part)) for part in parts]

    async def do_when_idle(self, task: Task) -> Any:
        """Do a task that nobody waits for, once no client has had one for a moment."""
        await asyncio.sleep(0)
        while self.expected or self.busy_until > time.monotonic():
            await asyncio.sleep(IDLE_SECONDS / 5)
        return await super().do(None, task)

    @contextmanager
    def expecting_work(self, client: object, pause: float = IDLE_SECONDS) -> Iterator[None]:
        """Hold back others' long work meanwhile, and idle work until a `pause` after this."""
        self.expected.append(client)
        try:
            yield
        finally:
            self.expected.remove(client)
            self.busy_until = max(self.busy_until, time.monotonic() + pause)

    def reload_soon(self, app: str) -> None:
        if earlier := self.reloads.get(app):
            earlier.cancel()
        self.reloads[app] = asyncio.create_task(self._reload(app))

    async def warm(self, app: str) -> None:
        with suppress(ReviewbotError):  # a request will meet it too, and can report it
            more = await self.do_when_idle(Warm(app, first=True))
            while more:
                more = await self.do_when_idle(Warm(app, first=False))

    async def _reload(self, app: str) -> None:
        await asyncio.sleep(RELOAD_AFTER)
        with suppress(ReviewbotError):
            await self.do(self, Reload(app))
        await self.warm(app)

    async def _next_batch(self) -> list[tuple[Share, Waiting]]:
        while (first := self._first()) and first[1].rank >= LONG and self._must_wait(first[0]):
            await asyncio.sleep(LOOK_AGAIN)
        left = self.typed_at + NEXT_KEY_SECONDS - time.monotonic()
        if first and first[1].rank >= 0 and left > 0 and not self.after_key:
            self.typed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.typed.wait(), left)
        batch = await super()._next_batch()
        self.after_key = bool(batch) and batch[0][1].rank < 0
        return batch

    def _must_wait(self, share: Share) -> bool:
        """Tell whether a client that has used less needs the cores for its opening."""
        others = (self.shares.get(client, Share()) for client in self.expected)
        return any(not other.waiting and other.lately < share.lately for other in others)


def _rank(task: Task) -> int:
    """Put first what a person is waiting for, and finish a review before beginning many more."""
    if isinstance(task, CompleteRequest):
        return -1
    if isinstance(task, DraftInput | TailorRequest | Gist | Reload):
        return 0
    return 1 if isinstance(task, Prepare) else LONG + isinstance(task, StoreAnalyses | Read)
