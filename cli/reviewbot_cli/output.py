"""The rule for every file that a command writes outside the home.

A file is replaced only if the same command wrote it and it is unchanged, or if the user agrees.
"""

import hashlib
import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from reviewbot.database import FILE
from reviewbot.database.written_files import record_written, was_written
from reviewbot.errors import ReviewbotError
from reviewbot.files import replacing
from reviewbot.settings import home_folder
from reviewbot_cli.terminal import confirm, say

STANDARD_STREAMS = (1, 2)


@dataclass
class OutputFile:
    """Make one before the slow work: it asks or refuses at once, and again if the file changes."""

    path: Path
    kind: str  # part of the checksum, so that drafts never replace a backup without a question
    yes: bool
    private: bool = True  # whether only its owner may read a new file
    rename_if: Callable[[Path], bool] | None = None  # picks files to keep under another name

    def __post_init__(self) -> None:
        self.home = home_folder()
        self.target = Path(os.path.realpath(self.path))  # a link stays, and its file is replaced
        self._open_stream = _stream_opener(self.path)
        self._agreed = ""  # the checksum of what the user agreed to lose
        if not self._open_stream:
            self._check_place()
            self._decide()

    @property
    def is_stream(self) -> bool:
        return self._open_stream is not None

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a file to fill, which then takes the path's place whole, or not at all."""
        if self._open_stream:
            with tempfile.TemporaryDirectory() as scratch:
                yield (filled := Path(scratch, "output"))
                with filled.open("rb") as content, self._open_stream() as stream:
                    shutil.copyfileobj(content, stream)
            return
        with replacing(self.target, 0o600 if self.private else 0o666) as filled:
            yield filled
            record_written(self.home, self._checksum(filled))
            if self.target.exists():
                with suppress(OSError):  # some disks have no permissions
                    filled.chmod(self.target.stat().st_mode & 0o777 | 0o600)
            if self._decide():
                self._rename_old_file()

    def _check_place(self) -> None:
        folder = self.target.parent
        if not folder.is_dir():
            raise ReviewbotError(f"The folder {folder} does not exist. Choose another path.")
        if not os.access(folder, os.W_OK):
            raise ReviewbotError(f"The folder {folder} cannot be written to. Choose another path.")
        if os.path.lexists(self.target) and not self.target.is_file():
            raise ReviewbotError(f"{self.path} is not a file. Choose another path.")
        if folder.samefile(self.home) and self.target.name.startswith(FILE):
            raise ReviewbotError(f"{self.path} is reviewbot's database. Choose another path.")

    def _decide(self) -> bool:
        """Return whether the file that is there must be renamed. Raise if it has to stay."""
        while self.target.exists() and self.target.stat().st_size:
            checksum = self._checksum(self.target)
            if checksum == self._agreed or was_written(self.home, checksum):
                break
            if self.rename_if and self.rename_if(self.target):
                return True
            if self.yes:
                break
            self._ask()
            self._agreed = checksum  # it may change while the question waits, so look again
        return False

    def _ask(self) -> None:
        problem = f"{self.path} exists, and this command did not write it or it has changed since."
        if not (sys.stdin and sys.stdin.isatty()):
            raise ReviewbotError(f"{problem} Choose another name, or add --yes to replace it.")
        say(problem, "yellow")
        confirm("Replace it?", agreed=False)

    def _rename_old_file(self) -> None:
        names = (self.target.with_stem(f"{self.target.stem} ({n})") for n in itertools.count(1))
        kept = self.target.rename(next(name for name in names if not os.path.lexists(name)))
        shown = kept if self.path.is_symlink() else kept.name
        say(f"{self.path} may hold your edits or approvals, so it is kept as {shown}")

    def _checksum(self, path: Path) -> str:
        with path.open("rb") as file:
            start = partial(hashlib.sha256, f"{self.kind}\0".encode())
            return hashlib.file_digest(file, start).hexdigest()


def _stream_opener(path: Path) -> Callable[[], BinaryIO] | None:
    """Return how to open a pipe or a device, which is written to and never replaced."""
    for descriptor in STANDARD_STREAMS:
        # /dev/stdout may lead to a file that the shell opened, perhaps to append to it.
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return partial(_duplicate, descriptor)
    if path.is_fifo() or path.is_char_device():
        return lambda: path.open("wb")
    return None


def _duplicate(descriptor: int) -> BinaryIO:
    return os.fdopen(os.dup(descriptor), "wb")
