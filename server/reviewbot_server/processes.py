"""The server's child processes. This imports little, so that they can start at once."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.managers import BaseManager, SyncManager
from pathlib import Path
from typing import Any, Self

from reviewbot.errors import ReviewbotError
from reviewbot.models.download import opener_folder
from reviewbot.models.opener import Opener
from reviewbot.startup import collect_seldom, load_languages

SPAWN = multiprocessing.get_context("spawn")
# glibc then gives large blocks back, which saves 170 MB. Other systems ignore these.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": "4000000", "MALLOC_ARENA_MAX": "2"}
TRIM_SECONDS = 3


class Openers(BaseManager):
    """Holds the opening model, so that the worker is free while that writes."""


Openers.register("Opener", Opener)


class Spare:
    """Imports torch while the server imports its own libraries, and then gets its work."""

    def __init__(self) -> None:
        self._pipe, theirs = SPAWN.Pipe()
        self.process = SPAWN.Process(target=_wait_for_work, args=(theirs,), daemon=True)
        self.process.start()

    def run(self, work: Callable[..., object], *arguments: object) -> None:
        self._pipe.send((work, arguments))


class Processes:
    def __init__(self, home: Path) -> None:
        os.environ.update({name: value for name, value in MALLOC.items() if name not in os.environ})
        self.spare = Spare()
        self.queues, self._openers = SyncManager(ctx=SPAWN), Openers(ctx=SPAWN)
        self._home = home

    def __enter__(self) -> Self:
        self._openers.start(follow_parent)
        self.opener: Opener = self._openers.Opener()  # type: ignore[attr-defined]
        threading.Thread(target=self._load_opener, daemon=True).start()
        self.queues.start(follow_parent)
        return self

    def __exit__(self, *_: Any) -> None:
        self.spare.process.kill()
        self.queues.shutdown()
        self._openers.shutdown()

    def _load_opener(self) -> None:
        with suppress(ReviewbotError, EOFError, OSError):  # a request will report it
            if folder := opener_folder(self._home):
                self.opener.load(folder)


def follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends this process however the parent ends.

    Meanwhile it gives freed memory back to the system.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            while parent.is_alive():
                parent.join(TRIM_SECONDS)
                if sys.platform == "linux":  # glibc would keep up to 200 MB of freed pages
                    ctypes.CDLL(None).malloc_trim(0)
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for_work(pipe: Connection) -> None:
    follow_parent()
    collect_seldom()
    load_languages()
    import reviewbot.assistant  # noqa: F401

    with suppress(EOFError):
        work, arguments = pipe.recv()
        work(*arguments)
