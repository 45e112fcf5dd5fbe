"""The arguments that several commands share, and the reading of their files."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import sources
from reviewbot.sources.reviews import Reading, ReviewFile, read_source
from reviewbot_cli.terminal import count, say

Files = Annotated[
    list[Path] | None,
    typer.Argument(help="Exports or tables of reviews, or a folder or zip.", show_default=False),
]
App = Annotated[
    str | None, typer.Option("--app", help="The app, where a file names none.", show_default=False)
]
Encoding = Annotated[str, typer.Option(help="For a file that is neither UTF-8 nor UTF-16.")]
ColumnNames = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="PART=NAME", help="Such as text=Feedback. Repeat for more."),
]
Port = Annotated[int, typer.Option(min=1024, max=65535, help="The server's port on 127.0.0.1.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]

DAY = ["%Y-%m-%d"]
SKIPS_SHOWN = 10


def read_files(
    database: Database,
    paths: Sequence[Path] | None,
    app: str | None,
    encoding: str = "utf-8",
    columns: Sequence[str] | None = None,
    with_replies: bool = False,
) -> list[ReviewFile]:
    """Reads every file before any is used, so that one bad file leaves nothing half done."""
    named = Columns.parse(columns or ())
    reading = Reading(encoding, named, with_replies, cache(lambda: database.choose_app(app)))
    files = [read_source(source, reading) for path in paths or () for source in sources(path)]
    for file in files:
        for line, reason in list(file.reasons.items())[:SKIPS_SHOWN]:
            say(f"{file.name}, line {line} skipped: {reason}.", "yellow")
        if (more := file.skipped - SKIPS_SHOWN) > 0:
            say(f"{file.name}: {count(more, 'more row')} skipped.", "yellow")
    return files
