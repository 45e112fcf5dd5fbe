"""Timers, and the row of the table that each result becomes."""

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
    seconds: float
    baseline: float  # the seconds that it is compared with
    note: str = ""

    def __str__(self) -> str:
        times = f"{_duration(self.seconds)} | {_duration(self.baseline)}"
        return f"| {self.what} | {times} | {self.seconds / self.baseline:.3g} | {self.note} |"


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def timed(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def _sample_memory(process: psutil.Process, sizes: list[int]) -> None:
    """Poll its memory. The system's own peak would include this process's, from before the exec."""
    with suppress(psutil.Error):
        while True:
            time.sleep(0.1)
            sizes.append(process.memory_info().rss)


def run_command(home: Path, *arguments: object) -> tuple[float, int]:
    """Run reviewbot, and return the seconds that it took and its peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [*REVIEWBOT, *map(str, arguments)],
        env=os.environ | {"REVIEWBOT_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    sizes = [0]
    threading.Thread(target=_sample_memory, args=(psutil.Process(process.pid), sizes)).start()
    if process.wait():
        raise SystemExit(f"reviewbot {arguments[0]} failed")
    return time.perf_counter() - start, max(sizes) // 10**6
