"""`reviewbot status`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from reviewbot import settings
from reviewbot.models import versions
from reviewbot.store import Store
from reviewbot_cli.terminal import plain


def status(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show each app's reviews, replies and model."""
    home = settings.home()
    with Store(home) as store:
        apps = [
            asdict(tally)
            | store.profiles.get(tally.app).model_dump(include={"name", "category"})
            | {"model": versions.number(home, tally.app)}
            for tally in store.tallies()
        ]
    if as_json:
        print(json.dumps({"home": str(home), "apps": apps}))
        return
    table = Table("App", "Reviews", "Replies", "Model", box=None, pad_edge=False)
    for app in apps:
        model = f"version {app['model']}" if app["model"] else "not trained"
        table.add_row(plain(app["app"]), f"{app['reviews']:,}", f"{app['replies']:,}", model)
    console = Console()
    console.print(table if apps else "The store is empty. Start with: reviewbot finetune FILE")
    console.print(plain(f"Kept in {home}", "dim"), soft_wrap=True)
