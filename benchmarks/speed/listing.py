"""Times the inbox page's requests over the socket, with few and with many waiting reviews."""

import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from websockets.sync.client import ClientConnection, connect

from reviewbot.sources.reviews import read_file
from reviewbot_server import auth
from speed.reports import Known, fill
from speed.timing import Row, run_command, timed

PORT = 8764
REQUESTS: dict[str, dict[str, Any]] = {
    "list": {},
    "filtered list": {"filter": {"stars": [1], "flags": ["billing"], "since": "2025-01-01"}},
    "search by words and meaning": {"search": "card never arrived"},
}


def _ask(socket: ClientConnection, **more: object) -> Any:
    socket.send(json.dumps({"type": "reviews", "id": "1", "state": "waiting", **more}))
    return json.loads(socket.recv())["result"]


def _times(home: Path) -> dict[str, float]:
    run_command(home, "open", "--no-browser", "--port", PORT)
    try:
        with connect(f"ws://127.0.0.1:{PORT}/socket", proxy=None, max_size=None) as socket:
            socket.send(json.dumps({"type": "hello", "protocol": 1, "token": auth.token(home)}))
            socket.recv()
            times = {"first list": timed(partial(_ask, socket))}
            while _ask(socket)["reading"]:
                time.sleep(1)
            for name, request in REQUESTS.items():
                times[name] = median(timed(partial(_ask, socket, **request)) for _ in range(9))
    finally:
        run_command(home, "serve", "--stop", "--port", PORT)
    return times


def scaling(history: Path) -> Iterator[Row]:
    real, runs = list(read_file(history).reviews), []
    known: Known = {}
    for count in (5_000, 50_000):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            fill(Path(folder), real, count, known)
            runs.append(_times(Path(folder)))
    small, large = runs
    for name in small:
        yield Row(
            f"The inbox page's {name}, of 50,000 reviews against 5,000", large[name], small[name]
        )
