"""Times the inbox page's lists, with few and with many waiting reviews."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from reviewbot.sources.reviews import read_file
from speed import page
from speed.reports import Known, fill
from speed.servers import running_server
from speed.timing import Row, timed

REQUESTS: dict[str, dict[str, Any]] = {
    "filtered list": {"filter": {"stars": [1], "flags": ["billing"], "since": "2025-01-01"}},
    "search by words and meaning": {"search": "card never arrived"},
}


def _times(home: Path) -> dict[str, float]:
    with running_server(home) as server:
        ask = partial(server.client().ask, type="reviews", state="waiting")
        times = {"first list after a start": timed(ask)}
        server.rest()
        times["first screen"] = median(page.first_screen(server) for _ in range(5))
        for name, request in REQUESTS.items():
            # Another limit each time, since an unchanged list is not made again.
            times[name] = median(timed(partial(ask, **request, limit=100 + n)) for n in range(9))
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
