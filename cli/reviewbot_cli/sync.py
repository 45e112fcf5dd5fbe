"""`reviewbot sync`."""

from collections import Counter

from reviewbot import settings
from reviewbot.reviews import Marketplace
from reviewbot.storage.merging import Outcome
from reviewbot.store import Store
from reviewbot_cli.importing import summary
from reviewbot_cli.inputs import App
from reviewbot_cli.terminal import say


def sync(app: App = None) -> None:
    """Fetch the app's reviews and replies from Google Play and the App Store."""
    from reviewbot.markets.connecting import connect, likeliest, marketplaces

    with Store(settings.home()) as store:
        app = store.choose_app(app)
        for marketplace in marketplaces(store, app) or [likeliest(store, app)]:
            market, outcomes = connect(store, app, marketplace), Counter[Outcome]()
            for page in market.pages():
                outcomes += store.add([review for review in page if review.text])
            say(f"{market.name}, {app}: {summary(outcomes)}.")
            if marketplace is Marketplace.PLAY:
                say(
                    "The key works. "
                    * (not outcomes)
                    + "Play lists only reviews with text that changed in the last week. "
                    "Import the Console's exports for older ones."
                )
