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
from reviewbot.drafting.draft import Draft
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, Store
from reviewbot.sources import limits
from reviewbot.spreadsheets import write_csv, write_sheet
from reviewbot_cli.cards import drafts_card, review_card
from reviewbot_cli.commands.download import opener_notice
from reviewbot_cli.notices import remind
from reviewbot_cli.options import App, ColumnNames, Encoding, Files, read_files
from reviewbot_cli.output import OutputFile
from reviewbot_cli.terminal import count, progress_bars, say

if TYPE_CHECKING:
    from reviewbot.triage.analysis import Analysis

Drafted = Sequence[tuple["Analysis", Sequence[Draft]]]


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
    yes: Annotated[bool, typer.Option("--yes", help="Replace that file without asking.")] = False,
    columns: ColumnNames = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draft replies to the unanswered reviews in the files, or to those already imported."""
    from reviewbot.inbox import Inbox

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
        drafted = draft_reviews(database, reviews) if reviews else []
    if not reviews:
        say("No review is waiting for a reply.")
    if target:
        with target.writing() as filled:
            _write_file(drafted, format, filled)
        say(f"Wrote drafts for {count(len(drafted), 'review')} to {output}")
    elif drafted or format is Format.CSV:
        if format is Format.CSV and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write(drafted, format, sys.stdout)


def draft_reviews(database: Database, reviews: Sequence[Review]) -> Drafted:
    """Draft for each review, the most urgent first."""
    from reviewbot.assistant import Assistant
    from reviewbot.triage.analysis import most_urgent_first

    database.claim_early_settings(reviews[0].app)
    for app in sorted({review.app for review in reviews}):
        if not database.has_replies(app):
            say(f"{app} has no past replies, so these are starters. `finetune` teaches your voice.")
        remind(database, [app])
    if notice := opener_notice(database.home):
        say(notice, "dim")
    assistant = Assistant(database)
    with progress_bars() as progress:
        analyses = most_urgent_first(assistant.analyse(reviews, progress))
        return list(zip(analyses, assistant.draft(analyses, progress), strict=True))


def write(drafted: Drafted, format: Format, out: TextIO) -> None:
    if format is Format.JSONL:
        # In ASCII, it survives any console or pipe.
        out.writelines(json.dumps(_json_line(*each)) + "\n" for each in drafted)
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


def _json_line(analysis: "Analysis", drafts: Sequence[Draft]) -> dict[str, object]:
    review = analysis.review
    about = ("id", "app", "store", "author", "rating", "text")
    found = ("helpfulness", "flags", "priority", "subject", "language")
    return {
        **{name: getattr(review, name) for name in about},
        **{name: getattr(analysis, name) for name in found},
        "earlier": review.earlier and vars(review.earlier),
        "drafts": [draft.model_dump() for draft in drafts],
    }


def _write_file(drafted: Drafted, format: Format, path: Path) -> None:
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
