"""Runs LitServe. Everything that touches its internals is in this file.

`LitServer.run` is not used: it cannot stop its thread on Windows, leaves children behind on
SIGTERM, and ends a busy port with a bare exit. It also has no WebSocket to offer.
"""

import asyncio
import time
import uuid
from collections import deque
from collections.abc import AsyncGenerator
from multiprocessing import get_context
from multiprocessing.managers import SyncManager
from pathlib import Path
from typing import Self

from litserve import LitServer
from litserve.transport.process_transport import MPQueueTransport
from litserve.utils import LitAPIStatus, ResponseBufferItem, WorkerSetupStatus

from reviewbot.errors import ReviewbotError
from reviewbot.models.device import best_device
from reviewbot_server.api import DraftingAPI, follow_parent
from reviewbot_server.protocol import DraftRequest

WORKER_CHECK_SECONDS = 0.5


class Runtime:
    def __init__(self, home: Path) -> None:
        self.api = DraftingAPI(home)
        self.device = best_device().type
        self.server = LitServer(
            self.api, accelerator=self.device, devices=1, timeout=False, disable_openapi_url=True
        )
        self.app = self.server.app
        self.app.response_queue_id = 0
        self.manager = SyncManager(ctx=get_context("spawn"))
        # LitServe cannot take back a queued request, so they wait here, where a cancel can.
        self.turn = asyncio.Lock()

    def __enter__(self) -> Self:
        server = self.server
        self.manager.start(follow_parent)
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
        return self

    def __exit__(self, *_: object) -> None:
        self.worker.kill()
        self.worker.join()
        self.manager.shutdown()

    async def stream(self, request: DraftRequest) -> AsyncGenerator[str, None]:
        """The worker's messages for one request, as JSON."""
        async with self.turn:
            if not self.worker.is_alive():
                self._replace_worker()
            uid, arrived = uuid.uuid4().hex, asyncio.Event()
            messages: deque[tuple[str, str]] = deque()
            self.server.response_buffer[uid] = ResponseBufferItem(arrived, response_queue=messages)
            try:
                self.requests.put((0, uid, time.monotonic(), request))
                while True:
                    await self._wait(arrived)
                    while messages:
                        message, status = messages.popleft()
                        if status == LitAPIStatus.FINISH_STREAMING:
                            return
                        if status == LitAPIStatus.ERROR:
                            raise ReviewbotError("Drafting failed. The server's output says why.")
                        yield message
                    arrived.clear()
            finally:
                del self.server.response_buffer[uid]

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
