"""The arguments that several commands share, and the reading of their files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, Store
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import sources
from reviewbot.sources.reviews import Reading, ReviewFile, read_source
from reviewbot_cli.terminal import count, say

if TYPE_CHECKING:
    from reviewbot.inbox import Inbox

Files = Annotated[
    list[Path] | None,
    typer.Argument(help="Exports or tables of reviews, or a folder or zip.", show_default=False),
]
App = Annotated[
    str | None, typer.Option("--app", help="The app, where a file names none.", show_default=False)
]
FileStore = Annotated[
    Store | None,
    typer.Option("--store", help="The store, where a file names none.", show_default=False),
]
Encoding = Annotated[str, typer.Option(help="For a file that is neither UTF-8 nor UTF-16.")]
ColumnNames = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="PART=NAME", help="Such as text=Feedback. Repeat for more."),
]
Port = Annotated[int, typer.Option(min=1024, max=65535, help="The server's port on 127.0.0.1.")]
Ids = Annotated[list[str] | None, typer.Option("--id", help="A review's id. Repeat for more.")]
ReplaceFile = Annotated[bool, typer.Option("--yes", help="Replace that file without asking.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]

DAY = ["%Y-%m-%d"]
PROBLEMS_SHOWN = 10  # skipped rows, and as many warnings


def review_numbers(
    inbox: "Inbox", app: str, numbers: Sequence[int] | None, ids: Sequence[str] | None
) -> list[int]:
    """Return the keys of stored reviews that are named by number or by id."""
    keys = list(numbers or ())
    for each in ids or ():
        if not (key := inbox.key_of(Review("", None, app, each))):
            raise ReviewbotError(f"{app} has no review with the id {each}.")
        keys.append(key)
    return keys


def read_files(
    database: Database,
    paths: Sequence[Path] | None,
    app: str | None,
    encoding: str = "utf-8",
    columns: Sequence[str] | None = None,
    with_replies: bool = False,
    store: Store | None = None,
) -> list[ReviewFile]:
    """Read every file before any is used, so that one bad file leaves nothing half done."""
    reading = Reading(
        encoding,
        Columns.parse(columns or ()),
        with_replies,
        store,
        default_app=lambda: database.choose_app(app),
        app_with_id=database.app_for,
        app_with_name=lambda name: "" if app else _app_with_name(database, name),
    )
    files = [read_source(source, reading) for path in paths or () for source in sources(path)]
    _show_problems(files)
    found = [pair for file in files for pair in file.counts]
    if found and app and {app, *database.app_names().containing(app)}.isdisjoint(dict(found)):
        say(f"--app {app} was not used, because every row names another app.", "yellow")
    if found and store and store not in {name for _, name in found}:
        say(f"--store {store} was not used, because every row is from the other store.", "yellow")
    return files


def _app_with_name(database: Database, name: str) -> str:
    """Return the one app that has this name, else "". With no apps yet, the name makes one."""
    if not (apps := database.apps()):
        return name
    found = [
        app
        for app in apps
        if name.casefold() in (app.casefold(), database.profiles.get(app).name.casefold())
    ]
    return found[0] if len(found) == 1 else ""


def _show_problems(files: Sequence[ReviewFile]) -> None:
    skips = [
        f"{file.name}, line {line} skipped: {reason}."
        for file in files
        for line, reason in file.reasons.items()
    ]
    warnings = [warning for file in files for warning in _warnings(file)]
    for message in (*skips[:PROBLEMS_SHOWN], *warnings[:PROBLEMS_SHOWN]):
        say(message, "yellow")
    if (more := sum(file.skipped for file in files) - PROBLEMS_SHOWN) > 0:
        say(f"{count(more, 'more row')} skipped.", "yellow")
    if (more := len(warnings) - PROBLEMS_SHOWN) > 0:
        say(f"{count(more, 'more warning')}. Import fewer files at once to see them.", "yellow")


def _warnings(file: ReviewFile) -> Iterator[str]:
    for sheet in file.layout.unread_sheets:
        yield f'{file.name}: the sheet "{sheet}" was not read, as it lacks a needed column.'
    for warning, (line, times) in file.warnings.items():
        where = f"{file.name}, line {line}" if line else file.name
        others = f" and {times - 1:,} more" if times > 1 else ""
        yield f"{where}{others}: {warning}."
