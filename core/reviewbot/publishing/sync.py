"""Connects an app to its stores, and fetches its reviews from them."""

from collections import Counter

from reviewbot.database import DEFAULT_APP, Database
from reviewbot.database.apps import app_store_id_of, package_of
from reviewbot.database.merging import Outcome, store_id
from reviewbot.database.syncs import (
    PLAY_LISTS,
    Bookmark,
    bookmark,
    play_deadline,
    set_bookmark,
    set_last_sync,
)
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.profile import Profile
from reviewbot.publishing.app_store import AppStore
from reviewbot.publishing.client import StoreClient
from reviewbot.publishing.play import Play, review_link
from reviewbot.reviews import DAY, Review, Store, day_of, now
from reviewbot.settings import Settings

CONSOLE, CONNECT = "https://play.google.com/console", "https://appstoreconnect.apple.com/apps"
LAST_WEEK = (
    "Google Play lists only reviews with text that changed in the last week. "
    "Import the Console's exports for older ones."
)
READ_ALL_EVERY = 7 * DAY  # to find replies and edits among the App Store's older reviews


def sync(inbox: Inbox, app: str, store: Store, full: bool = False) -> Counter[Outcome]:
    """Fetch what is new. Play lists only a week; the App Store is read back to the last sync."""
    connection, client = inbox.database.connection, connect(inbox.database, app, store)
    last = bookmark(connection, app, store) if store is Store.APP_STORE and not full else None
    if last and now() - last.read_all_at > READ_ALL_EVERY:
        last = None
    outcomes, newest = Counter[Outcome](), None
    for page in client.pages():
        outcomes += inbox.record_listed(page)
        reviews = [each.review for each in page]
        newest = newest or next(iter(reviews), None)
        if last and any(
            r.id == last.newest_id or (r.at or now()) < last.newest_at for r in reviews
        ):
            break
    if newest:  # only now, so that a sync that was cut short leaves no gap
        read_all_at = last.read_all_at if last else now()
        set_bookmark(connection, app, store, Bookmark(newest.id, newest.at or 0, read_all_at))
    set_last_sync(connection, app, store)
    return outcomes


def gap(database: Database, app: str, store: Store) -> str:
    """Before a sync, say which days it can no longer fetch, or return ""."""
    deadline = play_deadline(database.connection, app) if store is Store.PLAY else None
    if not deadline or deadline >= now():
        return ""
    first, last = day_of(deadline - PLAY_LISTS), day_of(now() - PLAY_LISTS)
    return f"Reviews from {first} to {last} may be missing. {LAST_WEEK}"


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
    """List the stores for which the app has both a key and an id."""
    settings = Settings.of(database.home)
    ready = {
        Store.PLAY: settings.play_key and _package(database, app),
        Store.APP_STORE: settings.app_store_key and _apple_id(database, app),
    }
    return [store for store in Store if ready[store]]


def link_to(database: Database, review: Review) -> str:
    """Return the store's page on which a person can answer the review, or the nearest to it."""
    if review.store is Store.PLAY:
        return review_link(known) if (known := store_id(review)) else CONSOLE
    number = _apple_id(database, review.app)
    return f"{CONNECT}/{number}/distribution/ratings/ios" if number else CONNECT


def likeliest(database: Database, app: str) -> Store:
    """Guess the store of an app that is set up for none. Connecting then says what is missing."""
    apple = _apple_id(database, app) or Settings.of(database.home).app_store_key
    return Store.APP_STORE if apple else Store.PLAY


def _apple_id(database: Database, app: str) -> str:
    return app_store_id_of(app, _profile(database, app))


def _package(database: Database, app: str) -> str:
    return package_of(app, _profile(database, app))


def _profile(database: Database, app: str) -> Profile:
    """Read what was set before the first app came, until a review shows that its name is right."""
    return database.profiles.get(DEFAULT_APP if database.has_early_settings() else app)
