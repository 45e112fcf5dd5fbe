"""Puts the server together: LitServe's app and worker, the access check and the socket."""

import asyncio
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.websockets import WebSocket

from reviewbot_server import auth, protocol
from reviewbot_server.api import StoreAnalyses
from reviewbot_server.reports import ExamplesRequest
from reviewbot_server.scheduler import Scheduler
from reviewbot_server.socket import Connection
from reviewbot_server.syncing import Syncing
from reviewbot_server.worker import Worker


def serve(home: Path, listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C or SIGTERM. `ready` is told the device once the models are loaded."""
    token, port = auth.token(home), listener.getsockname()[1]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = {
        "middlewares": [(auth.AccessCheck, {"token": token, "port": port})],
        "max_payload_size": protocol.MAX_MESSAGE_BYTES,
        "disable_openapi_url": True,
    }
    with (
        suppress(KeyboardInterrupt),
        Worker(home, **options) as worker,
        ThreadPoolExecutor(1) as writer,  # changes to the database take turns, in their order
    ):
        clients = asyncio.Semaphore(protocol.MAX_CLIENTS)
        scheduler = Scheduler(worker.call, worker.reported["batch"])

        async def connect(websocket: WebSocket) -> None:
            if clients.locked():
                await websocket.close()
                return
            async with clients:
                await Connection(websocket, scheduler, writer, home, token).run()

        app = worker.server.app
        app.add_api_websocket_route(protocol.PATH, connect)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=protocol.MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )

        async def check_alerts(name: str) -> None:
            request = ExamplesRequest(type="examples", id="sync", app=name)
            await scheduler.do_in_steps(Syncing, request, StoreAnalyses)

        async def run() -> None:
            watching = asyncio.create_task(worker.watch())
            syncing = asyncio.create_task(Syncing(home, check_alerts).run())
            try:
                await uvicorn.Server(config).serve([listener])
            finally:
                watching.cancel()
                syncing.cancel()

        ready(worker.reported["device"])
        asyncio.run(run())
