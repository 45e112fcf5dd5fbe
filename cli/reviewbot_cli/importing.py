"""`reviewbot import`."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import day_of
from reviewbot.sources.files import ReviewFile
from reviewbot.storage.imports import Import, find_import, imports, run_import, undo
from reviewbot.storage.merging import Outcome
from reviewbot.store import Store
from reviewbot_cli.inputs import App, ColumnNames, Encoding, Files, Yes, read_files
from reviewbot_cli.prompts import confirm
from reviewbot_cli.terminal import count, plain, say, screen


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
    """Add reviews and replies to the store. Repeating it changes nothing."""
    if bool(files) + listing + undoing != 1:
        raise ReviewbotError("Give either files to import, or --list, or --undo.")
    with Store(settings.home()) as store:
        if listing:
            for each in imports(store):
                screen.print(plain(_described(each)), soft_wrap=True)
        elif undoing:
            found = find_import(store, number)
            confirm(f"Take back import {_described(found)}?", yes)
            undo(store, found)
            say("Undone. If you have fine-tuned since, do so again.")
        else:
            add_files(store, read_files(store, files, app, encoding, columns))


def add_files(store: Store, files: Sequence[ReviewFile]) -> None:
    what = ", ".join(dict.fromkeys(file.path.name for file in files))[:200]
    for file, outcomes in zip(
        files, run_import(store, what, (f.reviews for f in files)), strict=True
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
