"""Writes rows that a spreadsheet opens as text, and that come back unchanged."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TextIO

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
FORMULA = re.compile(r"'*\s*[=+\-@]")
PROSE = ("text", "draft_1", "draft_2", "draft_3", "reply", "earlier_reply")
PROSE_WIDTH = 55  # characters
WIDTHS = dict.fromkeys(PROSE, PROSE_WIDTH) | {"date": 18, "author": 14, "subject": 16, "flags": 16}
FILTER_BUTTON = 5  # the width that it takes beside a column's name
NARROWEST = 11
LINE_HEIGHT, TALLEST = 15, 409  # points

Rows = Iterable[Sequence[str]]
Choices = Mapping[str, Sequence[str]]


def date_cell(at: int | None) -> str:
    """Format a time with its zone, which keeps a spreadsheet from rewriting it in local style."""
    if at is None:
        return ""
    return (datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=at)).isoformat(" ")


def write_sheet(rows: Rows, path: Path, workbook: bool, choices: Choices | None = None) -> None:
    """Write a workbook or a CSV file. In a workbook, `choices` gives columns a drop-down."""
    if workbook:
        _write_workbook(rows, path, choices or {})
        return
    # Excel reads a CSV file as UTF-8 only if it has a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(rows, file)


def write_csv(rows: Rows, out: TextIO) -> None:
    csv.writer(out).writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(text: str) -> str:
    text = CONTROLS.sub(" ", text)
    return f"'{text}" if FORMULA.match(text) else text


def _write_workbook(rows: Rows, path: Path, choices: Choices) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    wrapped, one_line = Alignment(wrap_text=True, vertical="top"), Alignment(vertical="top")
    sheet = book.create_sheet("Reviews")

    def text_cell(column: str, text: str, font: Font | None = None) -> Cell:
        cell = WriteOnlyCell(sheet, CONTROLS.sub(" ", text) or None)
        cell.data_type, cell.quotePrefix = "s", True
        cell.alignment = wrapped if column in PROSE else one_line
        if font:
            cell.font = font
        return cell

    rows = iter(rows)
    header = next(rows)
    letters = [get_column_letter(number) for number in range(1, len(header) + 1)]
    for name, letter in zip(header, letters, strict=True):
        width = WIDTHS.get(name, max(NARROWEST, len(name) + FILTER_BUTTON))
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes = "A2"
    bold = Font(name="Calibri", size=11, bold=True)
    sheet.append([text_cell(name, name, bold) for name in header])
    last_row = 1
    for row in rows:
        last_row += 1
        cells = list(zip(header, row, strict=True))
        # LibreOffice does not fit a row to its wrapped text.
        lines = max((_lines(text) for name, text in cells if name in PROSE), default=1)
        sheet.row_dimensions[last_row].height = min(lines * LINE_HEIGHT, TALLEST)
        sheet.append([text_cell(name, text) for name, text in cells])
    sheet.auto_filter.ref = f"A1:{letters[-1]}{last_row}"
    for name, values in choices.items():
        letter = letters[header.index(name)]
        # It shows no error, so other values can still be typed.
        drop_down = DataValidation("list", formula1=f'"{",".join(values)}"', allow_blank=True)
        drop_down.add(f"{letter}2:{letter}{max(last_row, 2)}")
        sheet.data_validations.append(drop_down)
    book.save(path)


def _lines(text: str) -> int:
    """Estimate how many lines a cell of prose needs, with one to spare."""
    return 1 + sum(1 + len(line) // PROSE_WIDTH for line in text.split("\n"))
