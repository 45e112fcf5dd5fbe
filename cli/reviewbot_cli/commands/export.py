"""`reviewbot export`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.files import replacing
from reviewbot.spreadsheets import write_sheet
from reviewbot_cli.options import App, Yes
from reviewbot_cli.terminal import confirm, say

HEADER = (
    *("id", "app", "store", "author", "rating", "text", "date", "language", "version"),
    *("thumbs_up", "reply", "reply_date"),
)


def export(
    file: Annotated[Path, typer.Argument(help="A .csv or .xlsx file.", dir_okay=False)],
    app: App = None,
    yes: Yes = False,
) -> None:
    """Write the app's reviews and replies as a table that `import` reads back."""
    if file.suffix.lower() not in (".csv", ".xlsx") or not file.parent.is_dir():
        raise ReviewbotError("Give a name that ends in .csv or .xlsx, in a folder that exists.")
    if file.exists():
        confirm(f"Replace {file}?", yes)
    with Database() as database, replacing(file) as filled:
        write_sheet(
            _rows(database, database.known_app(app)), filled, file.suffix.lower() == ".xlsx"
        )
    say(f"Wrote {file}")


def _rows(database: Database, app: str) -> Iterator[list[str]]:
    yield list(HEADER)
    for r in database.everything(app):
        said = (r.reply.text, _time(r.reply.at)) if r.reply else (None, None)
        cells = (r.id, app, r.store, r.author, r.rating, r.text, _time(r.at), r.language)
        yield [
            "" if cell is None else str(cell) for cell in (*cells, r.version, r.thumbs_up, *said)
        ]


def _time(at: int | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at / 1000, UTC).isoformat()
