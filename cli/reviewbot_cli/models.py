"""`reviewbot models`."""

from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from reviewbot import settings
from reviewbot.models import versions
from reviewbot.models.records import Record
from reviewbot.reviews import day_of
from reviewbot.store import Store
from reviewbot_cli.inputs import App
from reviewbot_cli.terminal import count, say, screen

SCORES = {"chrf": "chrF", "bleu": "BLEU", "relevance": "Relevance", "saved": "Saved"}

models = typer.Typer(help="List an app's model versions, roll back, or export one to share.")


@models.callback(invoke_without_command=True)
def by_default(context: typer.Context, app: App = None) -> None:
    context.obj = app
    if not context.invoked_subcommand:
        list_(context)


@models.command("list")
def list_(context: typer.Context, app: App = None) -> None:
    """Each version, with its scores on the replies that were then the newest."""
    with Store(settings.home()) as store:
        found = versions.every(store.home, store.known_app(app or context.obj))
    table = Table("Version", "Trained", "Replies", *SCORES.values(), "", box=box.SIMPLE_HEAD)
    for number, folder in found.items():
        record = Record.of(folder)
        scores = ("-" if (s := record.scores.get(name)) is None else f"{s:.1f}" for name in SCORES)
        notes = [f"copy of {record.copy_of}"] * bool(record.copy_of) + ["in service"] * (
            number == max(found)
        )
        table.add_row(
            str(number),
            str(day_of(record.at)),
            str(record.replies or "-"),
            *scores,
            ", ".join(notes),
        )
    screen.print(table if found else "No model is trained yet. Run: reviewbot finetune FILE")


@models.command()
def rollback(
    context: typer.Context,
    version: Annotated[int | None, typer.Argument(help="By default, the one before.")] = None,
    app: App = None,
) -> None:
    """Put an earlier version back in service. None is deleted."""
    with Store(settings.home()) as store:
        app = store.known_app(app or context.obj)
        old = versions.roll_back(store.home, app, version)
        say(f"Version {old} is in service again, as version {versions.number(store.home, app)}.")


@models.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The zip to write.", dir_okay=False)],
    app: App = None,
) -> None:
    """Write the model in service, with the history and rules that it needs, for `download`."""
    from reviewbot.sharing import export_bundle
    from reviewbot.storage.archives import checksum

    with Store(settings.home()) as store:
        replies = export_bundle(store, store.known_app(app or context.obj), file)
    say(
        f"Wrote {file}. It holds {count(replies, 'past reply', 'past replies')} and their reviews, "
        "with any names in them, so share it only with your team. Your sign-off is left out.\n"
        f"SHA-256: {checksum(file)}"
    )
