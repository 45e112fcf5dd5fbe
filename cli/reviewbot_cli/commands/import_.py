"""`reviewbot import`."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.imports import Import, find_import, imports, run_import, undo
from reviewbot.database.merging import Outcome
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import day_of
from reviewbot.sources.reviews import ReviewFile
from reviewbot_cli.options import App, ColumnNames, Encoding, Files, Yes, read_files
from reviewbot_cli.terminal import confirm, count, plain, say, screen


def import_(
    files: Files = None,
    app: App = None,
    columns: ColumnNames = None,
    encoding: Encoding = "utf-8",
    listing: Annotated[bool, typer.Option("--list", help="List the past imports.")] = False,
    undoing: Annotated[bool, typer.Option("--undo", help="Take the latest one back.")] = False,
    number: Annotated[int | None, typer.Option(help="With --undo: this one instead.")] = None,
    yes: Yes = False,
) -> None:
    """Add reviews and replies from files. Repeating it changes nothing."""
    if bool(files) + listing + undoing != 1:
        raise ReviewbotError("Give either files to import, or --list, or --undo.")
    with Database() as database:
        if listing:
            for each in imports(database):
                screen.print(plain(_described(each)), soft_wrap=True)
        elif undoing:
            found = find_import(database, number)
            confirm(f"Take back import {_described(found)}?", yes)
            undo(database, found)
            say("Undone. If you have fine-tuned since, do so again.")
        else:
            add_files(database, read_files(database, files, app, encoding, columns))


def add_files(database: Database, files: Sequence[ReviewFile]) -> None:
    what = ", ".join(dict.fromkeys(file.path.name for file in files))[:200]
    for file, outcomes in zip(
        files, run_import(database, what, (f.reviews for f in files)), strict=True
    ):
        parts = [summary(outcomes), f"{file.skipped:,} skipped"]
        if file.ratings_alone:
            parts.append(f"{count(file.ratings_alone, 'rating')} with no text left out")
        say(f"{file.name}: {', '.join(parts)}.")


def summary(outcomes: Counter[Outcome]) -> str:
    shown = (each for each in Outcome if outcomes[each] or each is not Outcome.ERASED)
    return ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in shown)


def _described(found: Import) -> str:
    parts = (f"{count(number, 'review')} of {app}" for app, number in found.reviews.items())
    return f"{found.number} ({day_of(found.at)}, {found.what}): {', '.join(parts)}"
