"""The store's schema. A released migration never changes; a new one goes at the end."""

import sqlite3

from reviewbot.errors import ReviewbotError

MIGRATION_1 = """
CREATE TABLE apps (
    app TEXT PRIMARY KEY,
    name TEXT NOT NULL DEFAULT '',
    category TEXT NOT NULL DEFAULT '',
    revision INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE reviews (
    key INTEGER PRIMARY KEY,
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    marketplace TEXT NOT NULL,
    author TEXT NOT NULL
);
CREATE INDEX reviews_by_app ON reviews (app);
CREATE TABLE review_ids (
    app TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    PRIMARY KEY (app, id)
);
CREATE INDEX ids_by_review ON review_ids (review);
CREATE TABLE versions (
    key INTEGER PRIMARY KEY,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    at INTEGER,
    rating INTEGER NOT NULL,
    text TEXT NOT NULL,
    language TEXT NOT NULL,
    app_version TEXT NOT NULL,
    fingerprint TEXT NOT NULL
);
CREATE INDEX versions_by_review ON versions (review);
CREATE INDEX versions_by_fingerprint ON versions (fingerprint, at);
CREATE TABLE replies (
    key INTEGER PRIMARY KEY,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    at INTEGER,
    text TEXT NOT NULL,
    answered INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE
);
CREATE INDEX replies_by_review ON replies (review);
CREATE TABLE vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL)
"""

MIGRATIONS = (MIGRATION_1,)


def migrate(db: sqlite3.Connection) -> None:
    if _version(db) == len(MIGRATIONS):
        return
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another command may have migrated meanwhile.
        for script in MIGRATIONS[_version(db) :]:
            for statement in script.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise ReviewbotError("The store was written by a newer reviewbot. Upgrade to open it.")
    return version
