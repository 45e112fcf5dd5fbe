"""Turns a CSV or TSV file into rows of named cells."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import webencodings

from reviewbot.errors import ReviewbotError
from reviewbot.sources import columns

MAX_BYTES = 500_000_000
HEADER_WITHIN = 20  # lines; a title or a `sep=` line may stand above the header


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    overflows: bool  # it has more cells than the header, so they cannot be trusted


def read_rows(path: Path, required: Sequence[str], encoding: str) -> list[Row]:
    lines = io.StringIO(_text(path, encoding), newline="").readlines()
    start, delimiter, header = max(_headers(lines), key=lambda found: len(columns.match(found[2])))
    places = _places(path, header, required)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, strict=True, skipinitialspace=True)
    rows, line = [], start + 2
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and cells != header:
                named = {part: cells[i].strip() for part, i in places.items() if i < len(cells)}
                rows.append(Row(line, named, any(map(str.strip, cells[len(header) :]))))
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise ReviewbotError(
            f"{path.name} is not valid CSV from line {line} ({error}). "
            "Look there for a quotation mark that is not closed."
        ) from error
    return rows


def _text(path: Path, encoding: str) -> str:
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "does not exist"
        raise ReviewbotError(f"{path} {problem}. Give the path of a CSV file.")
    if path.stat().st_size > MAX_BYTES:
        raise ReviewbotError(f"{path.name} is over {MAX_BYTES // 10**6} MB. Split it into parts.")
    try:
        text: str = webencodings.decode(path.read_bytes(), encoding, errors="strict")[0]
    except LookupError as error:
        raise ReviewbotError(f"{encoding} is not a known encoding. Try windows-1252.") from error
    except UnicodeError as error:
        raise ReviewbotError(
            f"{path.name} is not {encoding} text. Save it as CSV UTF-8, "
            "or name its encoding, as in --encoding windows-1252."
        ) from error
    if "\0" in text:
        raise ReviewbotError(f"{path.name} is not {encoding} text. Save it as CSV UTF-8.")
    if not text.strip():
        raise ReviewbotError(f"{path.name} is empty. Export it again.")
    return text


def _headers(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    for (start, line), delimiter in itertools.product(enumerate(lines[:HEADER_WITHIN]), ",;\t|"):
        cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
        yield start, delimiter, cells


def _places(path: Path, header: Sequence[str], required: Sequence[str]) -> dict[str, int]:
    places = columns.match(header)
    for part in required:
        if part not in places:
            present = ", ".join(name.strip()[:40] for name in header[:30])
            raise ReviewbotError(
                f"{path.name} has no column for {columns.DESCRIPTIONS[part]}. Its columns are: "
                f'{present}.\nName that column "{columns.EXAMPLES[part]}" in the header row.'
            )
    for first, *repeats in places.values():
        if repeats:
            raise ReviewbotError(
                f'{path.name} has two columns named "{header[first]}". Rename one.'
            )
    return {part: found[0] for part, found in places.items()}
