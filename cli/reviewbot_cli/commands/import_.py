"""`reviewbot import`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.imports import Import, find_import, imports, run_import, undo
from reviewbot.database.merging import Outcome, summary
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Store, day_of
from reviewbot.sources.reviews import ReviewFile
from reviewbot_cli.commands.app import join_apps
from reviewbot_cli.options import App, ColumnNames, Encoding, Files, FileStore, Yes, read_files
from reviewbot_cli.terminal import confirm, count, plain, say, screen

FILES_LISTED = 10  # more than these get one line for all
NAMES_LISTED = 40  # unused columns


def import_(
    files: Files = None,
    app: App = None,
    store: FileStore = None,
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
            join_apps(database)
            add_files(database, read_files(database, files, app, encoding, columns, store=store))


def add_files(database: Database, files: Sequence[ReviewFile]) -> None:
    """Import the files, and say how they were read and where their rows went."""
    what = ", ".join(dict.fromkeys(file.path.name for file in files))[:200]
    known = database.apps()
    outcomes = run_import(database, what, (f.reviews for f in files), (f.ratings for f in files))
    _show_columns(files)
    if len(files) > FILES_LISTED:
        none = Counter[Outcome]()
        _show_outcomes(files, sum(outcomes.reviews, none), sum(outcomes.ratings, none))
    else:
        for file, reviews, ratings in zip(files, outcomes.reviews, outcomes.ratings, strict=True):
            _show_outcomes([file], reviews, ratings)
    _show_apps(files, known)


def _show_columns(files: Sequence[ReviewFile]) -> None:
    """Describe the columns once for all the files that have the same ones."""
    groups = defaultdict(list)
    for file in files:
        parts = file.layout.parts().items()
        used = ", ".join(f"{part}={' or '.join(map(_short, names))}" for part, names in parts)
        if used:
            groups[used, ", ".join(map(_short, file.layout.unused()[:NAMES_LISTED]))].append(file)
    for (used, unused), group in groups.items():
        if (more := len(group[0].layout.unused()) - NAMES_LISTED) > 0:
            unused += f" and {more:,} more"
        say(f"Columns of {_names(group)}\n  Used: {used}\n  Unused: {unused or 'none'}")
        if not any(counts["replies"] for file in group for counts in file.counts.values()):
            advice = " If a column has them, name it with --column reply=NAME." if unused else ""
            say(f"  No replies were found.{advice}", "yellow")


def _show_outcomes(
    files: Sequence[ReviewFile], reviews: Counter[Outcome], ratings: Counter[Outcome]
) -> None:
    line = f"{_names(files)}: {summary(reviews)}, {sum(f.skipped for f in files):,} skipped."
    if ratings:
        new = ratings[Outcome.ADDED]
        line += f" Also {count(ratings.total(), 'rating')} with no text ({new:,} new)."
    say(line)


def _show_apps(files: Sequence[ReviewFile], known: Sequence[str]) -> None:
    totals: dict[tuple[str, Store], Counter[str]] = defaultdict(Counter)
    for file in files:
        for app_and_store, counts in file.counts.items():
            totals[app_and_store] += counts
    for (app, store), counts in sorted(totals.items()):
        found = [count(counts["reviews"], "review"), count(counts["replies"], "reply", "replies")]
        if counts["ratings"]:
            found.append(f"{count(counts['ratings'], 'rating')} with no text")
        say(f"{'App' if app in known else 'New app'} {app}, {store.label}: {', '.join(found)}.")
    if assumed := [file for file in files if file.store_assumed]:
        say(
            f"Google Play is assumed for {_names(assumed)}. If that is wrong, run "
            "`reviewbot import --undo`, and import again with --store app_store."
        )


def _names(files: Sequence[ReviewFile]) -> str:
    first, *others = files
    return f"{first.name} and {count(len(others), 'more file')}" if others else first.name


def _short(name: str) -> str:
    return " ".join(name.split())[:60]


def _described(found: Import) -> str:
    parts = [f"{count(number, 'review')} of {app}" for app, number in found.reviews.items()]
    parts += [f"{count(n, 'rating')} with no text of {app}" for app, n in found.ratings.items()]
    return f"{found.number} ({day_of(found.at)}, {found.what}): {', '.join(parts)}"
