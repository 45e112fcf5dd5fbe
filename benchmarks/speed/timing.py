"""What every row is made of."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

REVIEWBOT = [sys.executable, "-m", "reviewbot_cli"]


@dataclass(frozen=True)
class Row:
    what: str
    ours: float  # seconds
    rival: float
    target: float  # for ours over the rival's
    note: str = ""

    def __str__(self) -> str:
        ratio = self.ours / self.rival
        cells = (
            self.what,
            _spelt(self.ours),
            _spelt(self.rival),
            f"{ratio:.3g}",
            f"{self.target:g}",
        )
        return f"| {' | '.join(cells)} | {'yes' if ratio <= self.target else 'no'} | {self.note} |"


def _spelt(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def timed(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def _watch(process: psutil.Process, sizes: list[int]) -> None:
    """The system's own peak would count the memory of this process, from before the exec."""
    with suppress(psutil.Error):
        while True:
            time.sleep(0.1)
            sizes.append(process.memory_info().rss)


def command(home: Path, *arguments: object) -> tuple[float, int]:
    """A run of reviewbot: its seconds, and its peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [*REVIEWBOT, *map(str, arguments)],
        env=os.environ | {"REVIEWBOT_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    sizes = [0]
    threading.Thread(target=_watch, args=(psutil.Process(process.pid), sizes)).start()
    if process.wait():
        raise SystemExit(f"reviewbot {arguments[0]} failed")
    return time.perf_counter() - start, max(sizes) // 10**6
