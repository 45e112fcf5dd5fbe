"""Which stores an app can reach with the keys in the settings."""

from collections import Counter
from collections.abc import Iterator

from reviewbot.database import DEFAULT_APP, Database
from reviewbot.database.merging import Outcome
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Profile
from reviewbot.publishing.app_store import AppStore
from reviewbot.publishing.client import StoreClient
from reviewbot.publishing.play import Play
from reviewbot.reviews import Store
from reviewbot.settings import Settings


def sync(database: Database, app: str) -> Iterator[tuple[StoreClient, Counter[Outcome]]]:
    """Fetch the app's reviews from each store that is set up, and yield what came of each."""
    for store in stores(database, app) or [likeliest(database, app)]:
        client, outcomes = connect(database, app, store), Counter[Outcome]()
        for page in client.pages():
            outcomes += database.add([review for review in page if review.text])
        yield client, outcomes


def connect(database: Database, app: str, store: Store) -> StoreClient:
    settings = Settings.of(database.home)
    if store is Store.PLAY:
        if not settings.play_key:
            raise ReviewbotError(
                "Google Play needs a service account's key: reviewbot settings --play-key FILE"
            )
        if not (package := _package(database, app)):
            raise ReviewbotError(f"Give {app} its package name: reviewbot app --package NAME")
        return Play(database, app, settings, package)
    if not settings.app_store_key:
        raise ReviewbotError("The App Store needs a key: reviewbot settings --app-store-key FILE")
    if not (apple_id := _apple_id(database, app)):
        raise ReviewbotError(f"Give {app} its number: reviewbot app --app-store-id NUMBER")
    return AppStore(database, app, settings, apple_id)


def stores(database: Database, app: str) -> list[Store]:
    """Those that it is set up for."""
    settings = Settings.of(database.home)
    found = [Store.PLAY] * bool(settings.play_key and _package(database, app))
    return found + [Store.APP_STORE] * bool(settings.app_store_key and _apple_id(database, app))


def likeliest(database: Database, app: str) -> Store:
    """For an app that is set up for none. Connecting to it says what is missing."""
    apple = _apple_id(database, app) or Settings.of(database.home).app_store_key
    return Store.APP_STORE if apple else Store.PLAY


def _apple_id(database: Database, app: str) -> str:
    return app if app.isdecimal() else _profile(database, app).app_store_id


def _package(database: Database, app: str) -> str:
    return _profile(database, app).package or app * ("." in app)


def _profile(database: Database, app: str) -> Profile:
    """Read what was set before the first app came, until a review shows that its name is right."""
    return database.profiles.get(DEFAULT_APP if database.has_early_settings() else app)
