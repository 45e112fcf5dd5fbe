"""The files in reviewbot's folder that may hold a copy of a review, and how to look inside them."""

import os
import shutil
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import IO, TypeVar

from reviewbot.database import FILE, DatabaseError
from reviewbot.database.erasure import Connection, open_copy, open_rows
from reviewbot.files import FITTED
from reviewbot.reviews import Review
from reviewbot.sources.files import ZIP_ERRORS
from reviewbot.userdata.archive import INDEX

BUNDLED_REVIEWS = "voice.json"
CHUNK = 2**22
UNREADABLE = (OSError, ValueError, DatabaseError, MemoryError, OverflowError, *ZIP_ERRORS)

Result = TypeVar("Result")


class Kind(Enum):
    UNFINISHED = auto()  # what a killed command left
    SNAPSHOT = auto()
    ARCHIVE = auto()  # a backup or a bundle
    MODEL = auto()
    FITTED = auto()  # computed from a history, and made again
    OTHER = auto()  # not known to be reviewbot's, and so never deleted


@dataclass(frozen=True)
class Copy:
    """A file or a folder that is deleted as a whole."""

    path: Path
    kind: Kind

    def ask(self, question: Callable[[Connection], Result]) -> Iterator[Result | None]:
        """Yield the answer of each database inside, or None for one that cannot be read."""
        for path in self._files() if self.kind not in (Kind.MODEL, Kind.FITTED, Kind.OTHER) else ():
            try:
                if database := _database_in(path):
                    with database as connection:
                        yield question(connection)
            except UNREADABLE:
                yield None

    def has_any(self, needles: Collection[bytes]) -> bool:
        """Search the files, the files in zips, and the names of both. Needles are in lower case."""
        for path in self._files() if needles else ():
            with suppress(*UNREADABLE):
                if not zipfile.is_zipfile(path):
                    with path.open("rb") as file:
                        if _has_any(file, needles):
                            return True
                    continue
                with zipfile.ZipFile(path) as archive:
                    for name in archive.namelist():
                        with archive.open(name) as member:
                            if _has_any(member, needles, start=name.encode()):
                                return True
        return False

    def delete(self) -> None:
        if self.path.is_dir() and not self.path.is_symlink():
            shutil.rmtree(self.path)
        else:
            self.path.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        paths = sorted(self.path.rglob("*")) if self.path.is_dir() else [self.path]
        return [path for path in paths if path.is_file()]


def copies_in(home: Path) -> list[Copy]:
    """List everything in the folder but the live database."""
    found = []
    for folder, folders, files in os.walk(home):
        for name in sorted((*folders, *files)):
            path = Path(folder, name)
            if kind := _kind(path, path.relative_to(home).parts):
                found.append(Copy(path, kind))
                if name in folders:
                    folders.remove(name)
    return found


def _kind(path: Path, parts: tuple[str, ...]) -> Kind | None:
    if path.name.startswith("unfinished-"):
        return Kind.UNFINISHED
    if parts == (FITTED,):
        return Kind.FITTED
    if parts[0] == "snapshots" and len(parts) == 2 and path.name[0].isdecimal():
        return Kind.SNAPSHOT
    if parts[0] == "models" and len(parts) == 3:
        return Kind.MODEL
    if not path.is_file() or parts[0] in (FILE, f"{FILE}-wal", f"{FILE}-shm"):
        return None
    with suppress(*UNREADABLE), zipfile.ZipFile(path) as archive:
        if INDEX in archive.namelist() and not path.is_symlink():
            return Kind.ARCHIVE
    return Kind.OTHER


def _database_in(path: Path) -> "closing[Connection] | None":
    if path.suffix == ".sqlite":
        return open_copy(path)
    if path.suffix != ".zip" and not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:  # into memory, so that a kill leaves no new copy
        if FILE in archive.namelist():
            return open_copy(archive.read(FILE))
        if BUNDLED_REVIEWS in archive.namelist():
            from reviewbot.userdata.sharing import Shared  # slow to import

            shared = Shared.model_validate_json(archive.read(BUNDLED_REVIEWS))
            reviews = (Review(app=shared.app, **dict(review)) for review in shared.reviews)
            return open_rows(shared.app, reviews, shared.answers, shared.issues)
    return None


def _has_any(file: IO[bytes], needles: Collection[bytes], start: bytes = b"") -> bool:
    overlap, held = max(map(len, needles)), start
    while chunk := file.read(CHUNK):
        held = (held[-overlap:] + chunk).lower()
        if any(needle in held for needle in needles):
            return True
    return False
