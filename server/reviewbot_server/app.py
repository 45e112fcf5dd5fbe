"""Puts the server together: LitServe's app and worker, the access check and the socket."""

import asyncio
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.websockets import WebSocket

from reviewbot.caches import APPS_IN_MEMORY
from reviewbot.database import Database
from reviewbot_server import auth, protocol
from reviewbot_server.browsing import Browser
from reviewbot_server.jobs import Jobs
from reviewbot_server.openings import Openings
from reviewbot_server.page import mount_page
from reviewbot_server.port import PATH, announcing
from reviewbot_server.processes import Processes
from reviewbot_server.reading import Reading
from reviewbot_server.scheduler import Scheduler
from reviewbot_server.socket import Connection, Services
from reviewbot_server.syncing import Syncing
from reviewbot_server.worker import Worker


def serve(
    home: Path,
    listener: socket.socket,
    processes: Processes,
    command: list[str],
    ready: Callable[[str], None],
) -> None:
    """Serve until it is stopped. `ready` is told the device once the models are loaded.

    `command` starts the command line, which imports and fine-tunes for the inbox page.
    """
    token, port = auth.token(home), listener.getsockname()[1]
    options = {
        "middlewares": [(auth.AccessCheck, {"token": token, "port": port})],
        "max_payload_size": protocol.MAX_MESSAGE_BYTES,
        "disable_openapi_url": True,
    }
    with (
        Worker(home, processes, **options) as worker,
        ThreadPoolExecutor(1) as writer,
        ThreadPoolExecutor(1) as reader,
        announcing(home, port),
        closing(Jobs(home, command)) as jobs,
    ):
        clients = asyncio.Semaphore(protocol.MAX_CLIENTS)
        scheduler = Scheduler(worker.call, worker.reported["batch"])
        reading, openings = Reading(home, scheduler), Openings(home, processes.opener)

        def stop() -> None:
            server.should_exit = True

        services = Services(
            home, token, scheduler, openings, writer, reader, Browser(home), reading, jobs, stop
        )

        async def connect(websocket: WebSocket) -> None:
            if clients.locked():
                await websocket.close()
                return
            async with clients:
                await Connection(websocket, services).run()

        app = worker.server.app
        app.add_api_websocket_route(PATH, connect)
        mount_page(app)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=protocol.MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )

        server = uvicorn.Server(config)

        async def warm_up() -> None:
            with Database(home) as database:
                apps = database.apps()[:APPS_IN_MEMORY] or [database.choose_app()]
            await asyncio.gather(*map(scheduler.warm, apps))

        async def run() -> None:
            syncing = Syncing(home, reading.start)
            chores = worker.watch(), syncing.run(), openings.free_when_idle(), warm_up()
            tasks = list(map(asyncio.create_task, chores))
            try:
                await server.serve([listener])
            finally:
                for task in tasks:
                    task.cancel()

        ready(worker.reported["device"])
        asyncio.run(run())
