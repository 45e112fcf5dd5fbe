"""`reviewbot draft`."""

import io
import itertools
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.publishing.sheets import worked_on
from reviewbot.reviews import Review
from reviewbot.sources.waiting import waiting
from reviewbot.spreadsheets import write_sheet
from reviewbot.store import Store
from reviewbot_cli.formats import Drafted, Format, sheet_of, write
from reviewbot_cli.inputs import App, ColumnNames, Encoding, Files, read_files
from reviewbot_cli.terminal import count, progress_bars, say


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
    """Draft replies to the unanswered reviews in the files, else in the store."""
    format = format or _format_of(output)
    if format is Format.XLSX and not output:
        raise ReviewbotError("A workbook needs a file. Add --output drafts.xlsx.")
    with Store(settings.home()) as store:
        read = read_files(store, files, app, encoding, columns)
        if output:
            _check_output(output, (file.path for file in read))
        if read:
            reviews = waiting(review for file in read for review in file.reviews)
        else:
            reviews = store.queue.waiting(store.known_app(app))
        drafted = draft_reviews(store, reviews) if reviews else []
    if not reviews:
        say("No review is waiting for a reply.")
    if output:
        _write_file(drafted, format, output)
    elif drafted or format is Format.CSV:
        if format is Format.CSV and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write(drafted, format, sys.stdout)


def draft_reviews(store: Store, reviews: Sequence[Review]) -> list[Drafted]:
    """The most pressing first."""
    from reviewbot.drafting.drafters import Drafters
    from reviewbot.models.device import best_device

    for app in sorted({review.app for review in reviews}):
        if not store.has_replies(app):
            say(f"{app} has no past replies, so these are starters. `finetune` teaches your voice.")
    drafters = Drafters(store, best_device())
    with progress_bars() as progress:
        cases = sorted(drafters.assess(reviews, progress), key=lambda case: case.assessment.place)
        offered = drafters.draft(cases, progress)
    return [Drafted(c.review, c.assessment, d) for c, d in zip(cases, offered, strict=True)]


def _write_file(drafted: Sequence[Drafted], format: Format, output: Path) -> None:
    if output.is_file() and worked_on(output):
        names = (output.with_stem(f"{output.stem} ({number})") for number in itertools.count(1))
        kept = output.rename(next(name for name in names if not name.exists()))
        say(f"{output} had your edits or approvals, so it is kept as {kept.name}")
    if format in (Format.CSV, Format.XLSX):
        write_sheet(sheet_of(drafted), output, format is Format.XLSX)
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
