"""`reviewbot status`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer
from rich.table import Table

from reviewbot import settings
from reviewbot.models import versions
from reviewbot.models.records import Record
from reviewbot.storage.uses import uses_of
from reviewbot.store import Store, Tally
from reviewbot_cli.terminal import count, plain, screen

# A fine-tune is worth its time from this many new replies, or a quarter more than it last had.
NEW_REPLIES = range(20, 200)


def status(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show each app's reviews, replies and model, and what became of its drafts."""
    home = settings.home()
    with Store(home) as store:
        apps = [_app(store, tally) for tally in store.tallies()]
    if as_json:
        print(json.dumps({"home": str(home), "apps": apps}))
        return
    names = ("App", "Reviews", "Replies", "Model", "Drafts as they were", "Edited", "Ignored")
    table = Table(*names, box=None, pad_edge=False)
    for app in apps:
        model = f"version {app['model']}" if app["model"] else "not trained"
        uses = map(str, app["drafts"].values())
        table.add_row(plain(app["app"]), f"{app['reviews']:,}", f"{app['replies']:,}", model, *uses)
    screen.print(table if apps else "The store is empty. Start with: reviewbot setup")
    for app in apps:
        if app["finetune_due"]:
            new = count(app["new_replies"], "reply", "replies")
            screen.print(
                plain(f"{new} are new to the model. Run: reviewbot finetune --app {app['app']}")
            )
    screen.print(plain(f"Kept in {home}", "dim"), soft_wrap=True)


def _app(store: Store, tally: Tally) -> dict[str, Any]:
    model = versions.latest(store.home, tally.app)
    known = Record.of(model).replies if model else 0
    new = 0 if known is None else max(0, tally.replies - known)
    return {
        **asdict(tally),
        **store.profiles.get(tally.app).model_dump(include={"name", "category"}),
        "model": int(model.name) if model else None,
        "drafts": uses_of(store.db, tally.app),
        "new_replies": new,
        "finetune_due": new >= min(NEW_REPLIES.stop, max(NEW_REPLIES.start, (known or 0) // 4)),
    }
