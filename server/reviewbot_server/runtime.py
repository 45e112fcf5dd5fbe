"""Runs LitServe. Everything that touches its internals is in this file.

`LitServer.run` is not used: it cannot stop its thread on Windows, leaves children behind on
SIGTERM, and ends a busy port with a bare exit. It also has no WebSocket to offer.
"""

import asyncio
import time
import uuid
from collections.abc import MutableSequence, Sequence
from multiprocessing import get_context
from multiprocessing.managers import SyncManager
from pathlib import Path
from typing import Self

from litserve import LitServer
from litserve.transport.process_transport import MPQueueTransport
from litserve.utils import LitAPIStatus, ResponseBufferItem, WorkerSetupStatus

from reviewbot.errors import ReviewbotError
from reviewbot_server.api import DraftingAPI
from reviewbot_server.processes import follow_parent
from reviewbot_server.scheduler import Result, Task

WORKER_CHECK_SECONDS = 0.5


class Runtime:
    def __init__(self, home: Path) -> None:
        self.manager = SyncManager(ctx=get_context("spawn"))
        self.manager.start(follow_parent)
        # The worker chooses its device, which spares this process the 200 MB of torch.
        self.devices: MutableSequence[str] = self.manager.list()
        self.api = DraftingAPI(home, self.devices.append)
        self.server = LitServer(
            self.api, accelerator="cpu", devices=1, timeout=False, disable_openapi_url=True
        )
        self.app = self.server.app
        self.app.response_queue_id = 0

    def __enter__(self) -> Self:
        server = self.server
        self.requests = server.litapi_request_queues[self.api.api_path] = self.manager.Queue()
        server.workers_setup_status = self.manager.dict()
        server._transport = MPQueueTransport(None, [self.manager.Queue()])
        self.worker = server.launch_single_inference_worker(self.api, 0)
        try:
            while WorkerSetupStatus.READY not in server.workers_setup_status.values():
                if not self.worker.is_alive():
                    raise ReviewbotError("The models could not be loaded. The cause is above.")
                time.sleep(0.05)
        except BaseException:
            self.__exit__()
            raise
        self.device = self.devices[-1]
        return self

    def __exit__(self, *_: object) -> None:
        self.worker.kill()
        self.worker.join()
        self.manager.shutdown()

    async def call(self, jobs: Sequence[Task]) -> list[Result]:
        """One batch, through the worker."""
        if not self.worker.is_alive():
            self._replace_worker()
        uid, item = uuid.uuid4().hex, ResponseBufferItem(asyncio.Event())
        self.server.response_buffer[uid] = item
        try:
            self.requests.put((0, uid, time.monotonic(), list(jobs)))
            await self._wait(item.event)
        finally:
            del self.server.response_buffer[uid]
        results, status = item.response
        if status != LitAPIStatus.OK:
            raise ReviewbotError("Drafting failed. The server's output says why.")
        return list(results)

    async def _wait(self, arrived: asyncio.Event) -> None:
        while not arrived.is_set():
            try:
                async with asyncio.timeout(WORKER_CHECK_SECONDS):
                    await arrived.wait()
            except TimeoutError:
                if not self.worker.is_alive():
                    raise ReviewbotError("The model stopped. Try again to restart it.") from None

    def _replace_worker(self) -> None:
        # The dead worker's last read may be pending on the old queue, and would eat a request.
        self.requests = self.server.litapi_request_queues[self.api.api_path] = self.manager.Queue()
        self.worker = self.server.launch_single_inference_worker(self.api, 0)
