"""`reviewbot draft`, and the formats that it writes."""

import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, Store
from reviewbot.sources import limits
from reviewbot.spreadsheets import write_csv, write_sheet
from reviewbot_cli.cards import drafts_card, review_card
from reviewbot_cli.options import App, ColumnNames, Encoding, Files, ReplaceFile, read_files
from reviewbot_cli.output import OutputFile
from reviewbot_cli.terminal import count, say

if TYPE_CHECKING:
    from reviewbot_cli.drafting import Drafted


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"
    XLSX = "xlsx"


def draft(
    files: Files = None,
    app: App = None,
    text: Annotated[str | None, typer.Option(help="Draft for this one review.")] = None,
    rating: Annotated[
        int | None, typer.Option(min=1, max=5, help="The stars of the review in --text.")
    ] = None,
    store: Annotated[
        Store | None,
        typer.Option(help="Only this store. A text or file that names none is from it."),
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="By default a table, or what --output's name ends in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write to this file.", dir_okay=False)] = None,
    yes: ReplaceFile = False,
    columns: ColumnNames = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draft replies to the unanswered reviews in the files, or to those already imported."""
    from reviewbot.inbox import Inbox
    from reviewbot_cli.drafting import draft_reviews

    format = format or _format_of(output)
    if format is Format.XLSX and not output:
        raise ReviewbotError("A workbook needs a file. Add --output drafts.xlsx.")
    if text is not None and files:
        raise ReviewbotError("Give files or --text, not both. Put the review's text in quotes.")
    if text is None and rating:
        raise ReviewbotError("--rating gives the stars of a pasted review. Add --text.")
    with Database() as database:
        read = read_files(database, files, app, encoding, columns, store=store)
        if text is not None:
            reviews = [_pasted_review(text, rating, database.choose_app(app), store)]
        elif read:
            reviews = Inbox.waiting_among(review for file in read for review in file.reviews)
        else:
            reviews = Inbox(database).waiting(database.known_app(app))
        reviews = [review for review in reviews if store in (None, review.store)]
        target = _output_file(output, (file.path for file in read), yes) if output else None
        if not reviews:
            say("No review is waiting for a reply.")
        if target:
            _draft_into(target, database, reviews, format)
        elif reviews or format is Format.CSV:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(line_buffering=True)
                if format is Format.CSV:
                    sys.stdout.reconfigure(encoding="utf-8", newline="")
            drafted = draft_reviews(database, reviews)
            # On a terminal, rows would be written over the progress bar.
            write(list(drafted) if sys.stdout.isatty() else drafted, format, sys.stdout)


def _draft_into(
    output: OutputFile, database: Database, reviews: Sequence[Review], format: Format
) -> None:
    from reviewbot_cli.drafting import CHUNK, draft_resumably, draft_reviews

    journal = output.target.with_name(f"{output.target.name}.unfinished.jsonl")
    resumable = len(reviews) > CHUNK and not output.is_stream
    if resumable:
        say(
            f"Drafts collect in {journal.name}. If this is stopped, the same command goes on.",
            "dim",
        )
        drafted = draft_resumably(database, reviews, journal)
    else:
        drafted = list(draft_reviews(database, reviews))
    with output.writing() as filled:
        _write_file(drafted, format, filled)
    if resumable:
        journal.unlink()
    say(f"Wrote drafts for {count(len(drafted), 'review')} to {output.path}")


def write(drafted: Iterable["Drafted"], format: Format, out: TextIO) -> None:
    if format is Format.JSONL:
        from reviewbot_cli.drafting import json_line

        # In ASCII, it survives any console or pipe.
        out.writelines(json.dumps(json_line(*each)) + "\n" for each in drafted)
    elif format is Format.CSV:
        from reviewbot.publishing.sheet_rows import drafts_table

        write_csv(drafts_table(drafted), out)
    else:
        table = Table(box=box.SQUARE, show_lines=True, expand=True)
        table.add_column("Review", ratio=2, overflow="fold")
        table.add_column("Drafts", ratio=3, overflow="fold")
        for analysis, drafts in drafted:
            table.add_row(review_card(analysis), drafts_card(drafts))
        Console(file=out).print(table)


def _write_file(drafted: Iterable["Drafted"], format: Format, path: Path) -> None:
    if format in (Format.CSV, Format.XLSX):
        from reviewbot.publishing.sheet_rows import CHOICES, drafts_table

        write_sheet(drafts_table(drafted), path, format is Format.XLSX, CHOICES)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            write(drafted, format, file)


def _pasted_review(text: str, rating: int | None, app: str, store: Store | None) -> Review:
    # Bytes that are not in the terminal's encoding arrive as halves of surrogate pairs.
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    text = re.sub(r"\r\n?", "\n", text).strip()
    if not text:
        raise ReviewbotError("--text is empty. Paste the review's words after it, in quotes.")
    if len(text) > limits.CELL:
        raise ReviewbotError(f"--text has over {limits.CELL:,} characters. Paste one review.")
    return Review(text, rating, app, store=store or Store.PLAY)


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix.lower() if output else ""
    if suffix in (".xls", ".ods"):
        raise ReviewbotError(f"{suffix} files cannot be written. Use .xlsx or .csv.")
    known = {f".{format}": format for format in Format} | {".json": Format.JSONL}
    return known.get(suffix, Format.TABLE)


def _output_file(output: Path, inputs: Iterable[Path], yes: bool) -> OutputFile:
    from reviewbot.publishing.sheet_rows import is_drafts_sheet

    if output.exists() and any(map(output.samefile, inputs)):
        raise ReviewbotError(
            f"{output} is also an input, and would be lost. Choose another --output."
        )
    return OutputFile(output, "drafts", yes, private=False, rename_if=is_drafts_sheet)
