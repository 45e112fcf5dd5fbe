"""`reviewbot status`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer
from rich.table import Column, Table

from reviewbot.database import AppCounts, Database
from reviewbot.database.ratings import count_ratings
from reviewbot.models import versions
from reviewbot.models.versions import Record
from reviewbot.settings import home_folder
from reviewbot_cli.notices import remind, show_alerts
from reviewbot_cli.terminal import count, plain, screen

HEADER = ("Reviews", "Replies", "Ratings only", "Model", "Drafts as is", "Edited", "Ignored")
# A fine-tune is worth its time from this many new replies, or a quarter more than it last had.
NEW_REPLIES = range(20, 200)


def status(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show each app's reviews, replies, ratings and model, and what became of its drafts."""
    home = home_folder()
    with Database(home) as database:
        apps = [_app(database, counts) for counts in database.counts()]
        show_alerts(database, database.apps())
        remind(database, database.apps())
    if as_json:
        print(json.dumps({"home": str(home), "apps": apps}))
        return
    table = Table(Column("App", no_wrap=True), *HEADER, box=None, padding=(0, 1, 0, 0))
    for app in apps:
        model = f"version {app['model']}" if app["model"] else "not trained"
        uses = map(str, app["drafts"].values())
        numbers = (f"{app[name]:,}" for name in ("reviews", "replies", "ratings_without_text"))
        table.add_row(plain(app["app"]), *numbers, model, *uses)
        for store, reviews in app["reviews_by_store"].items():
            table.add_row(f"  {store.label}", f"{reviews:,}", style="dim")
    screen.print(table if apps else "There are no reviews yet. Start with: reviewbot setup")
    for app in apps:
        if app["finetune_due"]:
            new = count(app["new_replies"], "reply", "replies")
            screen.print(
                plain(f"{new} are new to the model. Run: reviewbot finetune --app {app['app']}")
            )
    screen.print(plain(f"Kept in {home}", "dim"), soft_wrap=True)


def _app(database: Database, counts: AppCounts) -> dict[str, Any]:
    from reviewbot.inbox import Inbox  # slow to import

    model = versions.latest(database.home, counts.app)
    known = Record.of(model).replies if model else 0
    new = 0 if known is None else max(0, counts.replies - known)
    return {
        **asdict(counts),
        "reviews_by_store": database.reviews_by_store(counts.app),
        "ratings_without_text": count_ratings(database, counts.app),
        **database.profiles.get(counts.app).model_dump(include={"name", "category"}),
        "model": int(model.name) if model else None,
        "drafts": Inbox(database).outcomes(counts.app),
        "alerts": [each.model_dump(mode="json") for each in database.topics.alerts(counts.app)],
        "new_replies": new,
        "finetune_due": new >= min(NEW_REPLIES.stop, max(NEW_REPLIES.start, (known or 0) // 4)),
    }
