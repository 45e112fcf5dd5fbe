"""Starts a server, and talks to it as a client does."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from websockets.sync.client import connect

from reviewbot.reviews import Review
from reviewbot_server import auth
from speed.timing import REVIEWBOT


class Client:
    def __init__(self, home: Path, port: int) -> None:
        address = f"ws://127.0.0.1:{port}/socket"
        self.socket = connect(address, proxy=None, max_queue=None, max_size=None)
        self.send(type="hello", protocol=1, token=auth.token(home))
        self.socket.recv()
        self.ended = 0  # requests that were only sent

    def send(self, **message: object) -> None:
        self.socket.send(json.dumps(message))

    def ask(self, until: str = "done", **request: object) -> Any:
        """Send a request, and return its first message of the type `until`."""
        self.send(**request, id=(key := str(time.perf_counter())))
        while True:
            message = json.loads(self.socket.recv())
            if message["type"] == "error":
                raise SystemExit(message["message"])
            if (message["type"], message["id"]) == (until, key):
                return message
            self.ended += message["type"] == "done"


def about(review: Review, type: str = "draft") -> dict[str, Any]:
    shown = {"text": review.text, "rating": review.rating, "author": review.author}
    return {"type": type, "app": review.app, "review": shown}


class Server:
    def __init__(self, home: Path, port: int, process: psutil.Process) -> None:
        self.home, self.port, self.process = home, port, process

    def client(self) -> Client:
        return Client(self.home, self.port)

    @property
    def megabytes(self) -> int:
        """Count the pages that its processes share only once."""
        return sum(each.memory_full_info().pss for each in self._processes) // 10**6

    def rest(self) -> None:
        """Wait until it has finished its work in the background."""
        used = -1.0
        while (now := sum(sum(each.cpu_times()[:2]) for each in self._processes)) - used > 0.1:
            used = now
            time.sleep(4)

    @property
    def _processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


@contextmanager
def running_server(home: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*REVIEWBOT, "serve", "--port", str(port)],
        env=os.environ | {"REVIEWBOT_HOME": str(home)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            next(text for text in process.stderr or () if "Ready" in text)
            yield Server(home, port, psutil.Process(process.pid))
        finally:
            process.terminate()
