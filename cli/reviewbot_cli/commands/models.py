"""`reviewbot models`."""

from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from reviewbot.database import Database
from reviewbot.models import versions
from reviewbot.models.versions import Record
from reviewbot.reviews import day_of
from reviewbot_cli.commands.evaluate import SCORES, score_cells
from reviewbot_cli.options import App, Yes
from reviewbot_cli.output import OutputFile
from reviewbot_cli.terminal import count, say, screen

models = typer.Typer(help="List an app's model versions, roll back, or export one to share.")


@models.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, app: App = None) -> None:
    context.obj = app
    if not context.invoked_subcommand:
        list_(context)


@models.command("list")
def list_(context: typer.Context, app: App = None) -> None:
    """List each version, with its scores on the replies that were then the newest."""
    with Database() as database:
        found = versions.every(database.home, database.known_app(app or context.obj))
    table = Table("Version", "Trained", "Replies", *SCORES.values(), "", box=box.SIMPLE_HEAD)
    for number, folder in found.items():
        record = Record.of(folder)
        notes = [f"copy of {record.copy_of}"] if record.copy_of else []
        if number == max(found):
            notes.append("active")
        table.add_row(
            str(number),
            str(day_of(record.at)),
            str(record.replies or "-"),
            *score_cells(record.scores),
            ", ".join(notes),
        )
    screen.print(table if found else "No model is trained yet. Run: reviewbot finetune FILE")


@models.command()
def rollback(
    context: typer.Context,
    version: Annotated[int | None, typer.Argument(help="By default, the one before.")] = None,
    app: App = None,
) -> None:
    """Make an earlier version active again. None is deleted."""
    with Database() as database:
        app = database.known_app(app or context.obj)
        old = versions.roll_back(database.home, app, version)
        say(f"Version {old} is active again, as version {versions.number(database.home, app)}.")


@models.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The zip to write.", dir_okay=False)],
    app: App = None,
    yes: Yes = False,
) -> None:
    """Write the active model, with the history and rules that it needs, for `download`."""
    from reviewbot.userdata.archive import checksum
    from reviewbot.userdata.sharing import export_bundle

    with Database() as database:
        app = database.known_app(app or context.obj)
        with OutputFile(file, "bundle", yes).writing() as filled:
            replies = export_bundle(database, app, filled)
            sha256 = checksum(filled)
    say(
        f"Wrote {file}. It holds {count(replies, 'past reply', 'past replies')} and their reviews, "
        "with any names in them, so share it only with your team. Your sign-off is left out.\n"
        f"SHA-256: {sha256}"
    )
