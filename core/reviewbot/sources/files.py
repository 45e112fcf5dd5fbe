"""Finds the files behind a path (a wildcard, a folder or a zip), and opens them."""

import glob
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

import webencodings

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path  # of the archive, for a file inside one

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @classmethod
    def of(cls, path: Path) -> "Source":
        if not path.is_file():
            problem = "is a folder" if path.is_dir() else "does not exist"
            raise ReviewbotError(f"{path} {problem}. Give the path of a file.")
        return cls(path.name, path.stat().st_size, lambda: path.open("rb"), path)


def sources(pattern: Path) -> Iterator[Source]:
    # Windows shells leave wildcards to the program.
    matches = [] if pattern.exists() else sorted(map(Path, glob.glob(str(pattern))))  # noqa: PTH207
    for path in matches or [pattern]:
        if path.is_dir():
            inside = (p for p in path.rglob("*") if _is_table(p.relative_to(path)) and p.is_file())
            yield from _checked_list(
                path, map(Source.of, sorted(islice(inside, limits.MEMBERS + 1)))
            )
        elif path.suffix.lower() == ".zip":
            with opened_zip(Source.of(path).path) as archive:
                members = sorted(archive.infolist(), key=lambda member: member.filename)
                yield from _checked_list(
                    path,
                    (
                        Source(m.filename, m.file_size, partial(archive.open, m), path)
                        for m in members
                        if _is_table(PurePath(m.filename))
                    ),
                )
        else:
            yield Source.of(path)


@contextmanager
def opened_zip(path: Path, limit: int = limits.FILE) -> Iterator[zipfile.ZipFile]:
    """Open a zip that unpacks to `limit` bytes at most. No member is read past its stated size."""
    with zip_errors(path.name), zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require_size(f"{path.name}, unpacked,", size, limit)
        yield archive


@contextmanager
def zip_errors(name: str) -> Iterator[None]:
    try:
        yield
    except ZIP_ERRORS as error:
        raise ReviewbotError(
            f"{name} is damaged, encrypted or of another kind ({error})."
        ) from error


def lines_of(source: Source, encoding: str, longest: int = limits.LINE) -> Iterator[str]:
    """Yield the file's lines. A byte order mark overrules `encoding`."""
    with source.open() as file:
        try:
            codec = webencodings.decode(file.read(4), encoding)[1].codec_info.name
        except LookupError as error:
            raise ReviewbotError(
                f"{encoding} is not a known encoding. Try windows-1252."
            ) from error
        file.seek(0)
        text = io.TextIOWrapper(file, codec, newline="")
        try:
            while line := text.readline(longest + 1):
                if "\0" in line:
                    raise UnicodeError
                if len(line) > longest:
                    raise ReviewbotError(
                        f"{source.name} has a line of over {longest:,} characters."
                    )
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise ReviewbotError(
                f"{source.name} is not {encoding} text. Save it as CSV UTF-8, "
                "or name its encoding, as in --encoding windows-1252."
            ) from error


def is_hidden(path: PurePath) -> bool:
    """Tell a user's file from those that systems and spreadsheets leave beside it."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _is_table(path: PurePath) -> bool:
    return path.suffix.lower() in SUFFIXES and not is_hidden(path)


def _checked_list(path: Path, found: Iterator[Source]) -> list[Source]:
    listed = list(found)
    if not listed:
        raise ReviewbotError(f"{path} holds no file that ends in {', '.join(SUFFIXES)}.")
    if len(listed) > limits.MEMBERS:
        raise ReviewbotError(f"{path} holds over {limits.MEMBERS:,} files. Import them in parts.")
    return listed
