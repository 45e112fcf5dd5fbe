"""`reviewbot sync`."""

from reviewbot.database import Database
from reviewbot.reviews import Store
from reviewbot_cli.commands.import_ import summary
from reviewbot_cli.options import App
from reviewbot_cli.terminal import say

LAST_WEEK = (
    "Play lists only reviews with text that changed in the last week. "
    "Import the Console's exports for older ones."
)


def sync(app: App = None) -> None:
    """Fetch the app's reviews and replies from Google Play and the App Store."""
    from reviewbot.publishing.sync import sync

    with Database() as database:
        for client, outcomes in sync(database, database.choose_app(app)):
            say(f"{client.name}, {client.app}: {summary(outcomes)}.")
            if client.store is Store.PLAY:
                say(LAST_WEEK if outcomes else f"The key works. {LAST_WEEK}")
