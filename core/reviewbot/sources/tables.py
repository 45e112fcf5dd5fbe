"""CSV, TSV and xlsx files as numbered rows of cells, from the header on."""

import csv
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Any
from zipfile import ZipFile

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import Source, lines_of, zip_errors
from reviewbot.sources.payloads import play_cells

HEADER_WITHIN = 20  # lines; a title or a `sep=` line may stand above the header
WIDEST = 500  # columns of a sheet

Grid = Iterator[tuple[int, list[str]]]


def delimited(source: Source, encoding: str, columns: Columns) -> Grid:
    lines = lines_of(source, encoding)
    top = list(islice(lines, HEADER_WITHIN))
    if not any(map(str.strip, top)):
        return

    def recognised(choice: tuple[int, str]) -> tuple[int, int]:
        line, delimiter = top[choice[0]][:10_000], choice[1]
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        known = len(columns.match(cells))
        return known, 0 if known else len(cells) * (choice[0] == 0)

    start, delimiter = max(product(range(len(top)), ",;\t|"), key=recognised)
    reader = csv.reader(
        chain(top[start:], lines), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + 1 + reader.line_num
    except csv.Error as error:
        raise ReviewbotError(
            f"{source.name} is not valid CSV from line {line} ({error}). "
            "Look there for a quotation mark that is not closed."
        ) from error


def sheets(source: Source, columns: Columns) -> list[tuple[str, list[tuple[int, list[str]]]]]:
    """Each sheet's name and rows."""
    from openpyxl import load_workbook  # slow to import

    with source.open() as file, warnings.catch_warnings(action="ignore"):
        size = sum(member.file_size for member in ZipFile(file).infolist())
        limits.require_size(f"{source.name}, unpacked,", size, limits.UNPACKED_SHEET)
        try:
            with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                found = []
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # often stated wrongly
                    rows = enumerate(sheet.iter_rows(values_only=True), 1)
                    found.append(
                        (sheet.title, [(n, list(map(_text, r[:WIDEST]))) for n, r in rows if r])
                    )
        except (KeyError, ValueError, TypeError, SyntaxError) as error:
            raise ReviewbotError(
                f"{source.name} is not an xlsx workbook. Save it again."
            ) from error
    return [(name, rows[_header_in(rows, columns) :]) for name, rows in found if rows]


def _header_in(rows: list[tuple[int, list[str]]], columns: Columns) -> int:
    return max(range(len(rows[:HEADER_WITHIN])), key=lambda n: len(columns.match(rows[n][1])))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).replace("_x000D_", "")


SPACE = re.compile(r"\s*")


def objects(source: Source, encoding: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Numbered by line in JSON Lines, and by place in a list."""
    number = 0
    whole = source.suffix == ".json" or next(lines_of(source, encoding), "").strip() == "["
    try:
        if whole:
            limits.require_size(source.name, source.size, limits.WHOLE_FILE)
            text = "".join(lines_of(source, encoding, limits.WHOLE_FILE))
            for value in _values(text):
                for flat in _flat(value):
                    number += 1
                    yield number, flat
        else:
            for number, line in enumerate(lines_of(source, encoding), 1):
                for flat in _flat(json.loads(line) if line.strip() else []):
                    yield number, flat
    except json.JSONDecodeError as error:
        where = error.lineno if whole else number
        raise ReviewbotError(
            f"{source.name} is not valid JSON at line {where}: {error.msg}."
        ) from error
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise ReviewbotError(f"{source.name} holds something other than reviews.") from error


def _values(text: str) -> Iterator[Any]:
    """Saved pages of an API, and JSON Lines under another name, follow one another."""
    decoder, place = json.JSONDecoder(), 0
    while (space := SPACE.match(text, place)) and space.end() < len(text):
        value, place = decoder.raw_decode(text, space.end())
        yield value


def _flat(value: Any) -> Iterator[dict[str, object]]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    elif "comments" in value.keys() and "reviewId" in value:  # noqa: SIM118 (it must be an object)
        yield play_cells(value)
    elif isinstance(inner := value.get("reviews", value.get("data")), list):
        yield from _flat(inner)
    elif value.keys() - {"tokenPagination", "pageInfo"}:
        yield value


# The apostrophe that keeps a spreadsheet from running text as a formula.
ESCAPE = re.compile(r"'(?='*\s*[=+\-@])")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    overflows: bool = False  # it has more cells than the header, so they cannot be trusted


def read_rows(
    source: Source, required: Sequence[str], encoding: str, columns: Columns
) -> Iterator[Row]:
    whole = source.suffix in (".json", ".xlsx")
    limits.require_size(source.name, source.size, limits.WHOLE_FILE if whole else limits.FILE)
    if not source.size:
        raise ReviewbotError(f"{source.name} is empty. Export it again.")
    if source.suffix in (".xls", ".ods", ".numbers"):
        raise ReviewbotError(f"{source.suffix} files cannot be read. Save it as xlsx or CSV UTF-8.")
    with zip_errors(source.name):
        if source.suffix in (".json", ".jsonl", ".ndjson"):
            yield from _object_rows(source.name, objects(source, encoding), required, columns)
        elif source.suffix == ".xlsx":
            found = sheets(source, columns)
            fitting = [s for s in found if {*required} <= columns.match(s[1][0][1]).keys()]
            for name, grid in fitting or found[:1] or [("", [])]:
                yield from _grid_rows(
                    f"{source.name} ({name})", iter(grid), required, columns, False
                )
        else:
            yield from _grid_rows(
                source.name, delimited(source, encoding, columns), required, columns, True
            )


def _grid_rows(
    name: str, grid: Grid, required: Sequence[str], columns: Columns, escaped: bool
) -> Iterator[Row]:
    _, header = next(grid, (0, None))
    if header is None:
        raise ReviewbotError(f"{name} is empty. Export it again.")
    places = columns.places(name, header, required)
    for line, cells in grid:
        if any(map(str.strip, cells)) and cells != header:
            named = {part: cells[i].strip() for part, i in places.items() if i < len(cells)}
            if escaped:
                named = {part: c[1:] if ESCAPE.match(c) else c for part, c in named.items()}
            yield Row(line, named, escaped and any(map(str.strip, cells[len(header) :])))


def _object_rows(
    name: str,
    found: Iterable[tuple[int, Mapping[str, object]]],
    required: Sequence[str],
    columns: Columns,
) -> Iterator[Row]:
    """An object may leave out what it lacks, so a column is missing only if none has it."""
    keys: dict[str, None] = {}
    for line, flat in found:
        keys.update(dict.fromkeys(flat))
        yield object_row(line, flat, columns)
    if keys:
        columns.require(name, list(keys), required)


def object_row(line: int, flat: Mapping[str, object], columns: Columns) -> Row:
    values = list(flat.values())
    cells = {part: values[found[0]] for part, found in columns.match(list(flat)).items()}
    if any(isinstance(cell, dict | list) for cell in cells.values()):
        return Row(line, {}, overflows=True)
    # JSON can spell half of a surrogate pair, which nothing else can hold.
    texts = {part: str(cell).replace("\0", "") for part, cell in cells.items() if cell is not None}
    return Row(
        line, {part: t.encode(errors="replace").decode().strip() for part, t in texts.items()}
    )
