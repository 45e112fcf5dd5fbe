"""`reviewbot export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.timelines import timelines
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Store
from reviewbot.spreadsheets import date_cell, write_sheet
from reviewbot_cli.options import App, Yes
from reviewbot_cli.output import OutputFile
from reviewbot_cli.terminal import progress_bars, say

HEADER = (
    *("id", "app", "store", "author", "rating", "text", "date", "language", "version"),
    *("thumbs_up", "reply", "reply_date"),
    *("topic", "subject", "flags", "helpfulness", "earlier_rating"),
)


def export(
    file: Annotated[Path, typer.Argument(help="A .csv or .xlsx file.", dir_okay=False)],
    app: App = None,
    store: Annotated[Store | None, typer.Option(help="Only this store.")] = None,
    yes: Yes = False,
) -> None:
    """Write the app's reviews and replies as a table that `import` reads back."""
    suffix = file.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise ReviewbotError("Give a name that ends in .csv or .xlsx.")
    with Database() as database:
        app = database.known_app(app)
        with OutputFile(file, "export", yes).writing() as filled:
            write_sheet(_rows(database, app, store), filled, workbook=suffix == ".xlsx")
    say(f"Wrote {file}")


def _rows(database: Database, app: str, store: Store | None) -> Iterator[list[str]]:
    from reviewbot.assistant import Assistant  # slow to import
    from reviewbot.reporting.catalogue import Catalogue

    with progress_bars() as progress:
        catalogue = Catalogue(Assistant(database), app, lambda every: every, progress)
    latest = {review.key: review for review in catalogue.reviews}
    pasts = timelines(database.connection, app)
    yield list(HEADER)
    for review in database.everything(app):
        if store not in (None, review.store):
            continue
        reply = review.reply or Reply("")
        cells = (
            *(review.id, app, review.store, review.author, review.rating, review.text),
            *(date_cell(review.at), review.language, review.version, review.thumbs_up),
            *(reply.text, date_cell(reply.at)),
        )
        found: tuple[object, ...] = (None,) * 5
        now, past = latest[review.key], pasts[review.key]
        if (review.text, review.rating) == (now.text, now.rating):  # not the row before its edit
            summary, topic = catalogue.summaries[review.key], catalogue.topic_of(review)
            about = summary.subject, " ".join(summary.flags), summary.helpfulness
            found = (topic and topic.name, *about, past.first_rating if past.edited else None)
        yield ["" if cell is None else str(cell) for cell in (*cells, *found)]
