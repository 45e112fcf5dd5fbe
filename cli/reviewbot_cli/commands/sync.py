"""`reviewbot sync`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.merging import summary
from reviewbot.database.syncs import play_deadline
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Store
from reviewbot_cli.commands.app import join_apps
from reviewbot_cli.notices import check_alerts
from reviewbot_cli.options import App
from reviewbot_cli.terminal import say


def sync(
    app: App = None,
    store: Annotated[Store | None, typer.Option(help="Only this store.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Read the App Store's whole history again.")
    ] = False,
) -> None:
    """Fetch the reviews and replies of every app from Google Play and the App Store."""
    from reviewbot.inbox import Inbox
    from reviewbot.publishing.sync import LAST_WEEK, gap, likeliest, stores, sync

    failed = played = False
    with Database() as database:
        join_apps(database)
        apps = (not app and database.apps()) or [database.choose_app(app)]
        ready = [(name, each) for name in apps for each in stores(database, name)]
        ready = [(name, each) for name, each in ready if store in (None, each)]
        for name, each in ready or [(name, store or likeliest(database, name)) for name in apps]:
            first, missing = not play_deadline(database.connection, name), gap(database, name, each)
            try:
                outcomes = sync(Inbox(database), name, each, full)
            except ReviewbotError as error:
                say(f"Error: {each.label}, {name}: {error}", "red")
                failed = True
                continue
            nothing = "The key works, but no review is listed"
            say(f"{each.label}, {name}: {summary(outcomes) if outcomes else nothing}.")
            played |= each is Store.PLAY and first
            if missing:
                say(missing, "yellow")
        check_alerts(database, apps)
    if played:
        say(LAST_WEEK)
    if failed:
        raise typer.Exit(1)
