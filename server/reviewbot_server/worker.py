"""Starts, watches and calls LitServe's worker. Everything that touches its internals is here.

Four parts of LitServe do not serve a program that runs all day on a laptop:

- `LitServer.run` leaves children behind on SIGTERM, and cannot stop its thread on Windows.
- `restart_workers` never answers a request that the dead worker's last read takes from the queue,
  and restarts a worker that cannot load for ever.
- Its batching polls the queue, which keeps a core busy while nothing happens.
- It starts the worker only once its own imports are done, which adds a second to each start.
"""

import asyncio
import time
from collections.abc import MutableMapping
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import Empty, Queue
from typing import Any, Self

from fastapi import HTTPException
from litserve import LitAPI, LitServer
from litserve.loops import BatchedLoop, inference_worker
from litserve.server import RegularRequestHandler
from litserve.transport.process_transport import MPQueueTransport
from litserve.utils import LitAPIStatus, WorkerSetupStatus

from reviewbot.errors import ReviewbotError
from reviewbot_server.api import ErrorResponse, ReviewAPI, Task
from reviewbot_server.processes import Processes, Spare

CHECK_SECONDS = 0.2


class WaitingLoop(BatchedLoop):  # type: ignore[misc]
    """Sleeps until a request comes, then batches it with those that are already there."""

    def get_batch_requests(
        self, lit_api: LitAPI, request_queue: Queue[Any], transport: object
    ) -> tuple[list[Any], list[Any]]:
        found = [request_queue.get()]
        with suppress(Empty):
            while len(found) < lit_api.max_batch_size:
                found.append(request_queue.get_nowait())
        return [(client, uid, task) for client, uid, _, task in found], []


class Worker:
    """`options` go to LitServer."""

    def __init__(self, home: Path, processes: Processes, **options: object) -> None:
        self.manager, self.spare = processes.queues, processes.spare
        self.reported: MutableMapping[str, Any] = self.manager.dict()
        self.api = ReviewAPI(home, self.reported.update, processes.opener)
        self.api.loop = WaitingLoop()
        self.server = LitServer(self.api, accelerator="cpu", devices=1, timeout=False, **options)
        self.server.app.response_queue_id = 0
        self.server.workers_setup_status = self.manager.dict()
        self.server._transport = MPQueueTransport(None, [self.manager.Queue()])
        self.handler = RegularRequestHandler(self.api, self.server)
        self.process: BaseProcess | None = None

    def __enter__(self) -> Self:
        """Start the worker, and wait until its models are loaded."""
        self._new_queue()
        self.process = process = self._launch(self.spare)
        try:
            while WorkerSetupStatus.READY not in self.server.workers_setup_status.values():
                if not process.is_alive():
                    unknown = "The models could not be loaded. The cause is above."
                    raise ReviewbotError(self.reported.get("error", unknown))
                time.sleep(0.01)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.process:
            self.process.kill()
            self.process.join()

    async def call(self, task: Task) -> Any:
        """Send a task the way that `POST /draft` does, and return its `Result`."""
        self._notice_death()
        try:
            result = await self.handler.handle_request(task, type(task))
        except HTTPException as error:
            raise ReviewbotError("Drafting failed. The server's output says why.") from error
        if isinstance(result, ErrorResponse):
            raise ReviewbotError(result.message)
        return result

    async def watch(self) -> None:
        """Fail the requests of a worker that died, and start another when one is needed."""
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            self._notice_death()
            if not self.process and self._unanswered():
                self.process = self._launch(Spare())

    def _launch(self, spare: Spare) -> BaseProcess:
        server, requests = self.server, self.server.litapi_request_queues[self.api.api_path]
        server.workers_setup_status["draft_0"] = WorkerSetupStatus.STARTING
        shared = server._transport, server.workers_setup_status, server._callback_runner
        with suppress(BrokenPipeError):  # it died, which the caller notices
            spare.run(inference_worker, self.api, "cpu", 0, requests, *shared, False)
        return spare.process

    def _notice_death(self) -> None:
        if self.process and not self.process.is_alive():
            self.process = None
            self._new_queue()
            message = self.reported.pop("error", "The model stopped. Try again to restart it.")
            for request in self._unanswered():
                request.response = ErrorResponse(message, 503), LitAPIStatus.OK
                request.event.set()

    def _unanswered(self) -> list[Any]:
        return [each for each in self.server.response_buffer.values() if not each.event.is_set()]

    def _new_queue(self) -> None:
        self.server.litapi_request_queues[self.api.api_path] = self.manager.Queue()
