"""`reviewbot draft`, and the formats that it writes."""

import io
import itertools
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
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
from reviewbot.reviews import Review
from reviewbot.spreadsheets import write_csv, write_sheet
from reviewbot_cli.cards import drafts_card, review_card
from reviewbot_cli.options import App, ColumnNames, Encoding, Files, read_files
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
    format: Annotated[
        Format | None, typer.Option(help="By default a table, or what --output's name ends in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write to this file.", dir_okay=False)] = None,
    columns: ColumnNames = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draft replies to the unanswered reviews in the files, or to those already imported."""
    from reviewbot.inbox import Inbox

    format = format or _format_of(output)
    if format is Format.XLSX and not output:
        raise ReviewbotError("A workbook needs a file. Add --output drafts.xlsx.")
    with Database() as database:
        read = read_files(database, files, app, encoding, columns)
        if output:
            _check_output(output, (file.path for file in read))
        if read:
            reviews = Inbox.waiting_among(review for file in read for review in file.reviews)
        else:
            reviews = Inbox(database).waiting(database.known_app(app))
        drafted = draft_reviews(database, reviews) if reviews else []
    if not reviews:
        say("No review is waiting for a reply.")
    if output:
        _write_file(drafted, format, output)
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
    assistant = Assistant(database)
    with progress_bars() as progress:
        analyses = most_urgent_first(assistant.analyse(reviews, progress))
        return list(zip(analyses, assistant.draft(analyses, progress), strict=True))


def write(drafted: Drafted, format: Format, out: TextIO) -> None:
    if format is Format.JSONL:
        # In ASCII, it survives any console or pipe.
        out.writelines(json.dumps(_json_line(*each)) + "\n" for each in drafted)
    elif format is Format.CSV:
        write_csv(_sheet(drafted), out)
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


def _sheet(drafted: Drafted) -> Iterator[list[str]]:
    from reviewbot.publishing.sheets import Seal

    parts = ("draft", "checks", "confidence", "source")
    header = ["id", "app", "author", "rating", "text", "flags", "approved"]
    header += [f"{part}_{number}" for number in (1, 2, 3) for part in parts]
    yield [*header, "helpfulness", "earlier_reply", "store", "seal"]
    for analysis, drafts in drafted:
        review = analysis.review
        row = [review.id, review.app, review.author, str(review.rating), review.text]
        row += [" ".join(analysis.flags), ""]
        for draft in drafts:
            row += [draft.text, " ".join(draft.checks), str(draft.confidence), draft.source]
        row += [""] * (len(header) - len(row))
        row += [str(analysis.helpfulness), review.earlier.reply if review.earlier else ""]
        yield [*row, review.store, str(Seal.of(review, [draft.text for draft in drafts]))]


def _write_file(drafted: Drafted, format: Format, output: Path) -> None:
    from reviewbot.publishing.sheets import worked_on

    if output.is_file() and worked_on(output):
        names = (output.with_stem(f"{output.stem} ({number})") for number in itertools.count(1))
        kept = output.rename(next(name for name in names if not name.exists()))
        say(f"{output} had your edits or approvals, so it is kept as {kept.name}")
    if format in (Format.CSV, Format.XLSX):
        write_sheet(_sheet(drafted), output, format is Format.XLSX)
    else:
        with output.open("w", encoding="utf-8", newline="") as file:
            write(drafted, format, file)
    say(f"Wrote drafts for {count(len(drafted), 'review')} to {output}")


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix.lower() if output else ""
    if suffix in (".xls", ".ods"):
        raise ReviewbotError(f"{suffix} files cannot be written. Use .xlsx or .csv.")
    known = {f".{format}": format for format in Format} | {".json": Format.JSONL}
    return known.get(suffix, Format.TABLE)


def _check_output(output: Path, inputs: Iterable[Path]) -> None:
    if not output.parent.is_dir():
        raise ReviewbotError(f"The folder {output.parent} does not exist. Choose another --output.")
    if output.exists() and any(map(output.samefile, inputs)):
        raise ReviewbotError(
            f"{output} is also an input, and would be lost. Choose another --output."
        )
