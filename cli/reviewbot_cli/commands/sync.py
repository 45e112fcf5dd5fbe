"""`reviewbot sync`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.syncs import PLAY_LISTS, play_deadline
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Store, day_of, now
from reviewbot_cli.commands.app import join_apps
from reviewbot_cli.commands.import_ import summary
from reviewbot_cli.notices import check_alerts
from reviewbot_cli.options import App
from reviewbot_cli.terminal import say

LAST_WEEK = (
    "Google Play lists only reviews with text that changed in the last week. "
    "Import the Console's exports for older ones."
)


def sync(
    app: App = None,
    store: Annotated[Store | None, typer.Option(help="Only this store.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Read the App Store's whole history again.")
    ] = False,
) -> None:
    """Fetch the reviews and replies of every app from Google Play and the App Store."""
    from reviewbot.inbox import Inbox
    from reviewbot.publishing.sync import likeliest, stores, sync

    failed = played = False
    with Database() as database:
        join_apps(database)
        apps = (not app and database.apps()) or [database.choose_app(app)]
        ready = [(name, each) for name in apps for each in stores(database, name)]
        ready = [(name, each) for name, each in ready if store in (None, each)]
        for name, each in ready or [(name, store or likeliest(database, name)) for name in apps]:
            deadline = play_deadline(database.connection, name) if each is Store.PLAY else None
            try:
                outcomes = sync(Inbox(database), name, each, full)
            except ReviewbotError as error:
                say(f"Error: {each.label}, {name}: {error}", "red")
                failed = True
                continue
            nothing = "The key works, but no review is listed"
            say(f"{each.label}, {name}: {summary(outcomes) if outcomes else nothing}.")
            played |= each is Store.PLAY and not deadline
            if deadline and deadline < now():
                first, last = day_of(deadline - PLAY_LISTS), day_of(now() - PLAY_LISTS)
                say(f"Reviews from {first} to {last} may be missing. {LAST_WEEK}", "yellow")
        check_alerts(database, apps)
    if played:
        say(LAST_WEEK)
    if failed:
        raise typer.Exit(1)
