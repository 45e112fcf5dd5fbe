"""Puts the gate, the socket and LitServe's worker together."""

import asyncio
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.websockets import WebSocket

from reviewbot_server import pairing, protocol
from reviewbot_server.bridge import Connection
from reviewbot_server.gate import Gate
from reviewbot_server.runtime import Runtime
from reviewbot_server.scheduler import Scheduler

# Reviews in a batch, on a CPU and on a GPU. More drafts a page sooner, and its first card later.
BATCH = (8, 64)


def serve(home: Path, listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Serves until Ctrl-C or SIGTERM. `ready` is told the device once the models are loaded."""
    token, port = pairing.token(home), listener.getsockname()[1]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Runtime(home) as runtime:
        clients = asyncio.Semaphore(protocol.MAX_CLIENTS)
        scheduler = Scheduler(runtime.call, BATCH[runtime.device != "cpu"])

        async def connect(websocket: WebSocket) -> None:
            if clients.locked():
                await websocket.close()
                return
            async with clients:
                await Connection(websocket, scheduler, home, token).run()

        runtime.app.add_api_websocket_route(protocol.PATH, connect)
        config = uvicorn.Config(
            Gate(runtime.app, token, port),
            log_level="warning",
            ws_max_size=protocol.MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        ready(runtime.device)
        uvicorn.Server(config).run([listener])
