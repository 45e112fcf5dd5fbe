"""Which stores an app can reach with the keys in the settings."""

from reviewbot.errors import ReviewbotError
from reviewbot.markets.app_store import AppStore
from reviewbot.markets.market import Market
from reviewbot.markets.play import Play
from reviewbot.preferences import Preferences
from reviewbot.reviews import Marketplace
from reviewbot.store import Store


def connect(store: Store, app: str, marketplace: Marketplace) -> Market:
    preferences = Preferences.of(store.home)
    if marketplace is Marketplace.PLAY:
        if not preferences.play_key:
            raise ReviewbotError(
                "Google Play needs a service account's key: reviewbot settings --play-key FILE"
            )
        if not (package := _package(store, app)):
            raise ReviewbotError(f"Give {app} its package name: reviewbot app --package NAME")
        return Play(store, app, preferences, package)
    if not preferences.app_store_key:
        raise ReviewbotError("The App Store needs a key: reviewbot settings --app-store-key FILE")
    if not (apple_id := _apple_id(store, app)):
        raise ReviewbotError(f"Give {app} its number: reviewbot app --app-store-id NUMBER")
    return AppStore(store, app, preferences, apple_id)


def marketplaces(store: Store, app: str) -> list[Marketplace]:
    """Those that it is set up for."""
    preferences = Preferences.of(store.home)
    found = [Marketplace.PLAY] * bool(preferences.play_key and _package(store, app))
    return found + [Marketplace.APP_STORE] * bool(
        preferences.app_store_key and _apple_id(store, app)
    )


def likeliest(store: Store, app: str) -> Marketplace:
    """For an app that is set up for none. Connecting to it says what is missing."""
    apple = _apple_id(store, app) or Preferences.of(store.home).app_store_key
    return Marketplace.APP_STORE if apple else Marketplace.PLAY


def _apple_id(store: Store, app: str) -> str:
    return app if app.isdecimal() else store.profiles.get(store.stand_in(app)).app_store_id


def _package(store: Store, app: str) -> str:
    return store.profiles.get(store.stand_in(app)).package or app * ("." in app)
