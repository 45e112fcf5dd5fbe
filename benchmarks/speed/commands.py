"""Times whole commands, at start-up and at scale."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from reviewbot_training.experiments.datasets import records
from speed.timing import Row, run_command, timed


def start_up(home: Path) -> Iterator[Row]:
    bare = [sys.executable, "-c", "import typer, rich.console, rich.markdown"]
    baseline = median(timed(partial(subprocess.run, bare, check=True)) for _ in range(15))
    for argument in ("--help", "status"):
        ours = median(run_command(home, argument)[0] for _ in range(15))
        yield Row(f"`reviewbot {argument}`, against importing typer and rich", ours, baseline)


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
