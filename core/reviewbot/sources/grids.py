"""CSV, TSV and xlsx files as numbered rows of cells, from the header on."""

import csv
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, product
from zipfile import ZipFile

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits
from reviewbot.sources.columns import Columns
from reviewbot.sources.decoding import lines_of
from reviewbot.sources.places import Source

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
