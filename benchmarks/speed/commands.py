"""Times whole commands, at start-up and at scale."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

from reviewbot.reviews import Review
from reviewbot.spreadsheets import write_sheet
from reviewbot_training.experiments.datasets import records
from speed.servers import about, running_server
from speed.timing import Row, run_command, timed


def _importing(modules: str) -> float:
    command = [sys.executable, "-c", f"import {modules}"]
    return median(timed(partial(subprocess.run, command, check=True)) for _ in range(7))


def start_up(home: Path, reviews: Sequence[Review]) -> Iterator[Row]:
    status = median(run_command(home, "status")[0] for _ in range(7))
    yield Row(
        "`status`, against importing typer and rich", status, _importing("typer, rich.console")
    )
    torch, fresh = _importing("torch"), (each for each in reviews if each.rating == 1)

    def draft() -> float:
        review = next(fresh)
        return run_command(
            home, "draft", "--app", review.app, "--rating=1", f"--text={review.text}"
        )[0]

    def serve() -> float:
        start = time.perf_counter()
        with running_server(home) as server:
            server.client().ask(**about(next(fresh)))
            return time.perf_counter() - start

    what = "`draft` for one review"
    yield Row(f"{what}, against importing torch", median(draft() for _ in range(7)), torch)
    with running_server(home) as server:
        server.rest()
        yield Row(
            f"{what} beside a server, against the same", median(draft() for _ in range(7)), torch
        )
    yield Row(
        "`serve` until its first draft, against the same", median(serve() for _ in range(5)), torch
    )


def drafting(home: Path, real: Sequence[Review]) -> Iterator[Row]:
    """Time `draft` on a large file, without openings, which would add a constant to each review."""
    runs = []
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, REVIEWBOT_OPENINGS="off"):
        for count in (5_000, 50_000):
            rows = enumerate(islice(cycle(real), count))
            table = [[f"gp:{n}", r.app, str(r.rating), f"{r.text} ({n})"] for n, r in rows]
            write_sheet(
                [["id", "app", "rating", "text"], *table], path := Path(folder, "in.csv"), False
            )
            runs.append(run_command(home, "draft", path, "--output", Path(folder, f"{count}.csv")))
    (small, _), (large, memory) = runs
    yield Row(
        "`draft` for 50,000 reviews, against 5,000", large, small, f"{memory:,} MB; no openings"
    )


def _run_on_pairs(pairs: Path, verb: str, count: int) -> tuple[float, int]:
    """Run a command on `count` real pairs, repeated under new ids if there are too few."""
    real = [(row["rating"], row["text"], row["reply"]) for row in records(pairs)]
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "pairs.csv")).open(
            "w", encoding="utf-8", errors="replace", newline=""
        ) as file:
            writer = csv.writer(file)
            writer.writerow(["id", "date", "rating", "text", "reply"])
            # Both sizes end on the same pairs.
            rows = reversed(list(islice(cycle(real), count)))
            writer.writerows(
                (f"gp:{n * 2654435761 % 2**32:x}", 1_600_000_000 + 60 * n, *row)
                for n, row in enumerate(rows)
            )
        return run_command(Path(folder, "home"), verb, path)


def scaling(pairs: Path, verb: str, count: int) -> Iterator[Row]:
    (small, _), (large, memory) = (_run_on_pairs(pairs, verb, size) for size in (count, 10 * count))
    yield Row(
        f"`{verb}` of {10 * count:,} pairs, against {count:,}", large, small, f"{memory:,} MB"
    )
