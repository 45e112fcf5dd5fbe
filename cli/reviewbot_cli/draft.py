"""`reviewbot draft`."""

import io
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.merging import id_kind
from reviewbot.reviews import Review
from reviewbot.store import Store
from reviewbot_cli.formats import Drafted, Format, write
from reviewbot_cli.inputs import App, Encoding, Files, read_files
from reviewbot_cli.terminal import count, progress_bars, say


def draft(
    files: Files = None,
    app: App = None,
    format: Annotated[
        Format | None, typer.Option(help="By default a table, or what --output's name ends in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write to this file.", dir_okay=False)] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draft replies to the unanswered reviews in the files, else in the store."""
    format = format or _format_of(output)
    with Store(settings.home()) as store:
        read = read_files(store, files or [], app, encoding)
        if output:
            _check_output(output, (file.path for file in read))
        if read:
            reviews = _unanswered(review for file in read for review in file.reviews)
        else:
            app = store.choose_app(app)
            store.require_replies(app)  # a mistyped app is an error, not "no reviews"
            reviews = store.waiting(app)
        drafted = draft_reviews(store, reviews) if reviews else []
    if not reviews:
        say("No review is waiting for a reply.")
    if output:
        # Excel reads a CSV file as UTF-8 only if it has a byte order mark.
        with output.open(
            "w", encoding="utf-8-sig" if format is Format.CSV else "utf-8", newline=""
        ) as file:
            write(drafted, format, file)
        say(f"Wrote drafts for {count(len(drafted), 'review')} to {output}")
    elif drafted or format is Format.CSV:
        if format is Format.CSV and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write(drafted, format, sys.stdout)


def draft_reviews(store: Store, reviews: Sequence[Review]) -> Drafted:
    for app in {review.app for review in reviews}:
        store.require_replies(app)  # fails before the models load, or download

    from reviewbot.drafting.drafters import Drafters
    from reviewbot.models.device import best_device

    drafters = Drafters(store, best_device())
    with progress_bars() as progress:
        return list(zip(reviews, drafters.draft(reviews, progress), strict=True))


def _unanswered(rows: Iterable[Review]) -> list[Review]:
    """A review that was edited comes again in a later export; its latest words count."""
    latest: dict[object, Review] = {}
    answered = set()
    for place, row in enumerate(rows):
        key = (row.app, row.id) if id_kind(row.id) else place
        if key not in latest or (row.at or 0) >= (latest[key].at or 0):
            latest[key] = row
        if row.reply:
            answered.add(key)
    return [review for key, review in latest.items() if key not in answered]


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix.lower() if output else ""
    if suffix in (".xlsx", ".xls"):
        raise ReviewbotError(f"{suffix} files cannot be written. Use .csv, which Excel opens.")
    return {".csv": Format.CSV, ".jsonl": Format.JSONL, ".json": Format.JSONL}.get(
        suffix, Format.TABLE
    )


def _check_output(output: Path, inputs: Iterable[Path]) -> None:
    if not output.parent.is_dir():
        raise ReviewbotError(f"The folder {output.parent} does not exist. Choose another --output.")
    if output.exists() and any(map(output.samefile, inputs)):
        raise ReviewbotError(
            f"{output} is also an input, and would be lost. Choose another --output."
        )
