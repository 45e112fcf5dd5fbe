"""How far each app's reviews were read from a store, and when."""

import sqlite3
from typing import NamedTuple

from reviewbot.reviews import DAY, Store, now

PLAY_LISTS = 7 * DAY


class Bookmark(NamedTuple):
    newest_id: str
    newest_at: int
    read_all_at: int  # when the whole history was last read


def bookmark(connection: sqlite3.Connection, app: str, store: Store) -> Bookmark | None:
    query = "SELECT newest_id, newest_at, read_all_at FROM syncs WHERE app = ? AND store = ?"
    found = connection.execute(query, (app, store)).fetchone()
    return Bookmark(*found) if found else None


def set_bookmark(connection: sqlite3.Connection, app: str, store: Store, new: Bookmark) -> None:
    query = "REPLACE INTO syncs SELECT app, ?, ?, ?, ? FROM apps WHERE app = ?"
    connection.execute(query, (store, *new, app))


def last_sync(connection: sqlite3.Connection, app: str, store: Store) -> int | None:
    query = "SELECT max(at) FROM last_syncs WHERE app = ? AND store = ?"
    at: int | None = connection.execute(query, (app, store)).fetchone()[0]
    return at


def set_last_sync(connection: sqlite3.Connection, app: str, store: Store) -> None:
    query = "REPLACE INTO last_syncs SELECT app, ?, ? FROM apps WHERE app = ?"
    connection.execute(query, (store, now(), app))


def play_deadline(connection: sqlite3.Connection, app: str) -> int | None:
    """Return the time from which a sync would miss reviews, if the app was ever synced."""
    last = last_sync(connection, app, Store.PLAY)
    return last and last + PLAY_LISTS
