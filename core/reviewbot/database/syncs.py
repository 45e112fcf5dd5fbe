"""How far each app's reviews were read from a store, so that the next sync can stop there."""

import sqlite3
from typing import NamedTuple

from reviewbot.reviews import Store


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
