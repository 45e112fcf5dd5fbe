"""Writes rows that a spreadsheet opens as text, and that come back unchanged."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
FORMULA = re.compile(r"'*\s*[=+\-@]")
WIDE = ("text", "draft_1", "draft_2", "draft_3", "reply", "earlier_reply")

Rows = Iterable[Sequence[str]]


def write_csv(rows: Rows, out: TextIO) -> None:
    cleaned = ([CONTROLS.sub(" ", cell) for cell in row] for row in rows)
    csv.writer(out).writerows(["'" * bool(FORMULA.match(c)) + c for c in row] for row in cleaned)


def write_sheet(rows: Rows, path: Path, workbook: bool) -> None:
    if workbook:
        _write_workbook(rows, path)
        return
    # Excel reads a CSV file as UTF-8 only if it has a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(rows, file)


def _write_workbook(rows: Rows, path: Path) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")
    sheet = book.create_sheet("Reviews")
    sheet.freeze_panes = "A2"
    for number, row in enumerate(rows):
        for column, name in enumerate(row if number == 0 else (), 1):
            sheet.column_dimensions[get_column_letter(column)].width = 55 if name in WIDE else 13
        cells = [WriteOnlyCell(sheet, CONTROLS.sub(" ", text) or None) for text in row]
        for cell in cells:
            cell.data_type, cell.quotePrefix, cell.alignment = "s", True, wrapped
        sheet.append(cells)
    book.save(path)
