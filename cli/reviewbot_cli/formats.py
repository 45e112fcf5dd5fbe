"""Writes drafts as a table, CSV or JSON Lines."""

import csv
import json
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from reviewbot.reviews import Review
from reviewbot_cli.terminal import CONTROLS, plain

if TYPE_CHECKING:
    from reviewbot.drafting.draft import Draft

Drafted = Sequence[tuple[Review, Sequence["Draft"]]]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


def write(drafted: Drafted, format: Format, out: TextIO) -> None:
    {Format.TABLE: _table, Format.CSV: _csv, Format.JSONL: _jsonl}[format](drafted, out)


def _jsonl(drafted: Drafted, out: TextIO) -> None:
    for review, drafts in drafted:
        line = {
            "id": review.id,
            "app": review.app,
            "author": review.author,
            "rating": review.rating,
            "text": review.text,
            "helpfulness": None,  # reviews are not ranked or flagged yet
            "flags": [],
            "drafts": [draft.model_dump() for draft in drafts],
        }
        # In ASCII, it survives any console or pipe.
        out.write(json.dumps(line) + "\n")


def _csv(drafted: Drafted, out: TextIO) -> None:
    parts = ("draft", "checks", "confidence", "source")
    header = ["id", "app", "author", "rating", "text"]
    header += [f"{part}_{number}" for number in (1, 2, 3) for part in parts]
    writer = csv.writer(out)
    writer.writerow(header)
    for review, drafts in drafted:
        row = [review.id, review.app, review.author, str(review.rating), review.text]
        for draft in drafts:
            row += [draft.text, " ".join(draft.checks), str(draft.confidence), draft.source]
        writer.writerow([*map(_as_text, row), *[""] * (len(header) - len(row))])


def _as_text(cell: str) -> str:
    """A spreadsheet would run these as formulas."""
    cell = CONTROLS.sub(" ", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _table(drafted: Drafted, out: TextIO) -> None:
    table = Table(box=box.SQUARE, show_lines=True, expand=True)
    table.add_column("Review", ratio=1, overflow="fold")
    table.add_column("Drafts", ratio=2, overflow="fold")
    for review, drafts in drafted:
        heading = f"{review.rating}/5 {review.author}".strip()
        cell = plain("" if drafts else "None of your past replies is safe to reuse here.")
        for number, draft in enumerate(drafts, 1):
            cell.append(plain("\n\n" * (number > 1) + f"{number}. ", "bold"))
            cell.append(plain(draft.text))
            cell.append(plain(f"\n{draft.source}, confidence {draft.confidence:.0%}", "dim"))
            if draft.checks:
                cell.append(plain(f"  check: {', '.join(draft.checks)}", "yellow"))
        table.add_row(Text.assemble(plain(heading, "bold"), "\n", plain(review.text)), cell)
    Console(file=out).print(table)
