"""Reads CSV, TSV and xlsx files as numbered lines of cells, from the header on."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, product
from typing import NamedTuple
from zipfile import ZipFile

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits
from reviewbot.sources.cells import stars_in
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import Source, lines_of

HEADER_WITHIN = 20  # lines; a title or a `sep=` line may stand above the header
WIDEST = 500  # columns of a sheet
# One cell of a CSV row, where {0} is the delimiter. A stray quote closes before its cell ends.
CSV_CELL = r"""(?sx)
      (?P<quoted> [ ]* " [^"]* (?:""[^"]*)* (?:"|\Z) ) [ ]* (?=[{0}\r\n]|\Z)
    | (?P<stray> [ ]* " [^"\r\n]* (?<!\\)" [^{0}\r\n]* )
    | [ ]* ".*
    | [^{0}\r\n]+"""


class Line(NamedTuple):
    number: int
    cells: list[str]
    warning: str = ""


def csv_lines(source: Source, encoding: str, columns: Columns) -> Iterator[Line]:
    lines = lines_of(source, encoding)
    top = list(islice(lines, HEADER_WITHIN))
    if not any(map(str.strip, top)):
        return

    def fit(choice: tuple[int, str]) -> tuple[int, int]:
        line, delimiter = top[choice[0]][:10_000], choice[1]
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        known = _known_names(cells, columns)
        return known, len(cells) if not known and choice[0] == 0 else 0

    start, delimiter = max(product(range(len(top)), ",;\t|"), key=fit)
    number, width, rating = start + 1, 0, None
    try:
        for cells, text, had_stray in _csv_rows(chain(top[start:], lines), delimiter):
            warning = "a quotation mark was read as part of the text" if had_stray else ""
            if not width:
                width, rating = len(cells), columns.match(tuple(cells)).get("rating")
            elif len(text) > 1 and rating and _are_rows(text, delimiter, width, rating[0]):
                warning = (
                    f"one cell runs on to line {number + len(text) - 1}, over what look like "
                    "rows; look for a quotation mark that is not closed"
                )
            yield Line(number, cells, warning)
            number += len(text)
    except csv.Error as error:
        raise ReviewbotError(
            f"{source.name} is not valid CSV from line {number} ({error}). "
            "Look there for a quotation mark that is not closed."
        ) from error


def workbook_sheets(source: Source, columns: Columns) -> dict[str, list[Line]]:
    """Return the lines of each sheet that has any."""
    from openpyxl import load_workbook  # slow to import

    found = {}
    with source.open() as file, warnings.catch_warnings(action="ignore"):
        size = sum(member.file_size for member in ZipFile(file).infolist())
        limits.require_size(f"{source.name}, unpacked,", size, limits.UNPACKED_SHEET)
        try:
            with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # often stated wrongly
                    rows = enumerate(sheet.iter_rows(values_only=True), 1)
                    found[sheet.title] = [
                        Line(number, list(map(_text, row[:WIDEST]))) for number, row in rows if row
                    ]
        except (KeyError, ValueError, TypeError, SyntaxError) as error:
            raise ReviewbotError(
                f"{source.name} is not an xlsx workbook. Save it again."
            ) from error
    return {name: lines[_header_index(lines, columns) :] for name, lines in found.items() if lines}


def _csv_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[list[str], list[str], bool]]:
    """Yield each row's cells, its lines of text, and whether it had a stray quotation mark.

    The csv module's lenient mode would drop those marks, and let an unclosed one swallow rows.
    """
    text: list[str] = []
    retry: list[str] = []  # the row again, with its stray marks quoted
    had_stray = False

    def recorded() -> Iterator[str]:
        for line in lines:
            text.append(line)
            yield line

    def quoted(cell: re.Match[str]) -> str:
        nonlocal had_stray
        if not cell["stray"]:
            return cell["quoted"] or cell[0]
        had_stray = True
        return '"{}"'.format(cell["stray"].replace('"', '""'))

    rest = recorded()
    while True:
        try:
            for cells in csv.reader(
                chain(retry, rest), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                yield cells, text, had_stray
                text, retry, had_stray = [], [], False
            return
        except csv.Error:
            fixed = re.sub(CSV_CELL.format(re.escape(delimiter)), quoted, "".join(text))
            if fixed == "".join(text) or [fixed] == retry:
                raise
            retry = [fixed]


def _are_rows(text: Sequence[str], delimiter: str, width: int, rating: int) -> bool:
    """Tell whether the first and last lines of one row would each make a whole row."""
    ends = (line.strip("\r\n").split(delimiter) for line in (text[-1], text[0]))
    return all(len(cells) == width and stars_in(cells[rating].strip()) for cells in ends)


def _header_index(lines: Sequence[Line], columns: Columns) -> int:
    scores = [_known_names(line.cells, columns) for line in lines[:HEADER_WITHIN]]
    return scores.index(max(scores))


def _known_names(cells: Sequence[str], columns: Columns) -> int:
    return len(columns.match(tuple(cells)))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).replace("_x000D_", "")
