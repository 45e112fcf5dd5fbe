"""Opens the database, and creates or upgrades its schema.

A released migration never changes. A new one goes at the end.
"""

import sqlite3
from contextlib import nullcontext, suppress
from pathlib import Path

from reviewbot.database.profiles import HEADING, Profiles
from reviewbot.database.snapshots import (
    FILE,
    RESTORING,
    TIMEOUT,
    database_lock,
    finish_restore,
    snapshot,
)
from reviewbot.errors import ReviewbotError
from reviewbot.files import write_toml
from reviewbot.profile import Profile

CREATED = "database-created"  # an empty file, made once the database has its tables
SIGNS_OF_USE = (CREATED, "models", "profiles", "snapshots")  # older homes have only the folders
SMALLEST = 512  # bytes in a database with one page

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

MIGRATION_2 = """
DELETE FROM vectors;
ALTER TABLE apps DROP COLUMN name;
ALTER TABLE apps DROP COLUMN category;
ALTER TABLE reviews ADD COLUMN thumbs_up INTEGER;
CREATE TABLE imports (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    what TEXT NOT NULL
);
ALTER TABLE review_ids ADD COLUMN import INTEGER;
ALTER TABLE versions ADD COLUMN import INTEGER;
ALTER TABLE replies ADD COLUMN import INTEGER;
CREATE INDEX replies_by_version ON replies (answered);
CREATE TABLE erased (digest TEXT PRIMARY KEY);
CREATE TABLE calls (app TEXT NOT NULL, kind TEXT NOT NULL, at INTEGER NOT NULL);
CREATE INDEX calls_by_time ON calls (app, kind, at);
CREATE TABLE uses (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    outcome TEXT NOT NULL
);
CREATE TABLE decisions (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    reply TEXT,
    text TEXT
);
CREATE TABLE answers (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    examples TEXT NOT NULL,
    text TEXT NOT NULL,
    versions TEXT NOT NULL,
    until TEXT
);
CREATE TABLE retired (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    text TEXT NOT NULL,
    UNIQUE (app, text)
);
CREATE TABLE former (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    field TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (app, field, name, value)
)
"""

# Schema 2 kept decisions that had been used or overtaken, and hid them. They must not come back.
MIGRATION_3 = """
CREATE TABLE ratings (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    digest TEXT NOT NULL,
    store TEXT NOT NULL,
    at INTEGER,
    rating INTEGER NOT NULL,
    app_version TEXT NOT NULL,
    language TEXT NOT NULL,
    import INTEGER,
    PRIMARY KEY (app, digest)
);
CREATE TABLE written_files (sha256 TEXT PRIMARY KEY);
CREATE TABLE analyses (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    inputs TEXT NOT NULL,
    flags TEXT NOT NULL,
    helpfulness REAL NOT NULL,
    subject TEXT NOT NULL,
    language TEXT NOT NULL
);
ALTER TABLE decisions ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE decisions ADD COLUMN held TEXT NOT NULL DEFAULT '';
ALTER TABLE decisions ADD COLUMN accepted TEXT NOT NULL DEFAULT '';
UPDATE decisions SET origin = 'inbox';
DELETE FROM decisions
WHERE fingerprint IS NOT (SELECT fingerprint FROM versions WHERE review = decisions.review
                          ORDER BY at DESC, key DESC)
   OR reply IS NOT (SELECT text FROM replies WHERE review = decisions.review
                    ORDER BY at DESC, key DESC);
CREATE TABLE deleted_replies (reply INTEGER PRIMARY KEY REFERENCES replies ON DELETE CASCADE);
CREATE TABLE syncs (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    store TEXT NOT NULL,
    newest_id TEXT NOT NULL,
    newest_at INTEGER NOT NULL,
    read_all_at INTEGER NOT NULL,
    PRIMARY KEY (app, store)
);
CREATE TABLE sends (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    text TEXT NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL,
    at INTEGER NOT NULL,
    note TEXT NOT NULL
);
CREATE INDEX sends_by_review ON sends (review)
"""

MIGRATION_4 = """
ALTER TABLE retired ADD COLUMN reach TEXT NOT NULL DEFAULT 'words';
CREATE TABLE kept (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    text TEXT NOT NULL,
    wording TEXT NOT NULL,
    UNIQUE (app, text)
);
CREATE TABLE issues (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (app, name)
);
CREATE TABLE statements (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    inherited TEXT NOT NULL,
    UNIQUE (app, source, text)
);
CREATE TABLE articles (
    key INTEGER PRIMARY KEY,
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    path TEXT NOT NULL,
    at INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX articles_by_path ON articles (app, path);
CREATE TABLE follow_ups (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    reply TEXT NOT NULL,
    issue TEXT NOT NULL
)
"""

MIGRATION_5 = """
DELETE FROM analyses;
ALTER TABLE analyses ADD COLUMN gist BLOB NOT NULL DEFAULT x'';
CREATE TABLE topics (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    name TEXT NOT NULL,
    merged_into INTEGER REFERENCES topics ON DELETE SET NULL,
    renamed INTEGER NOT NULL
);
CREATE TABLE topic_reviews (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    topic INTEGER REFERENCES topics ON DELETE CASCADE,
    text TEXT NOT NULL
);
CREATE INDEX reviews_by_topic ON topic_reviews (topic);
CREATE TABLE alerts (
    app TEXT PRIMARY KEY REFERENCES apps ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE last_syncs (
    app TEXT NOT NULL REFERENCES apps ON DELETE CASCADE,
    store TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (app, store)
)
"""

# The index spares a list the reading of each review's gist.
MIGRATION_6 = """
CREATE TABLE unfinished (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    text TEXT NOT NULL
);
CREATE INDEX analyses_in_brief ON analyses (review, flags, helpfulness, subject, language)
"""

MIGRATIONS = (MIGRATION_1, MIGRATION_2, MIGRATION_3, MIGRATION_4, MIGRATION_5, MIGRATION_6)


class EmptiedDatabase(ReviewbotError):
    """The database had contents once, and its file has been cut to nothing."""


def connect(home: Path) -> sqlite3.Connection:
    """Open the home's database. Finish a restore first, and create or upgrade it if need be."""
    path = home / FILE
    ready = not (home / RESTORING).exists() and _has_pages(path)
    with nullcontext() if ready else database_lock(home):
        if not ready:
            finish_restore(home)
            _prepare_file(path)
        connection = sqlite3.connect(path, timeout=TIMEOUT, isolation_level=None)
        try:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA cache_size = -100000")  # 100 MB, for a large import
            migrate(connection, home)
        except BaseException:
            connection.close()
            raise
    with suppress(OSError):  # it is there already, or the home is read-only
        (home / CREATED).touch(mode=0o600, exist_ok=False)
    return connection


def refuse_if_emptied(home: Path) -> None:
    """Tell a file that lost its contents, which SQLite opens as new, from a first run's."""
    path = home / FILE
    used = any((home / name).exists() for name in SIGNS_OF_USE)
    if used and path.exists() and not _has_pages(path):
        raise EmptiedDatabase(
            f"The database {path} is empty, but it was in use before. Restore a backup or a "
            "snapshot: reviewbot backup --restore FILE. To start with no data, delete that file."
        )


def _has_pages(path: Path) -> bool:
    return path.exists() and path.stat().st_size >= SMALLEST


def _prepare_file(path: Path) -> None:
    refuse_if_emptied(path.parent)
    if not path.exists():
        (path.parent / CREATED).unlink(missing_ok=True)
        path.touch(mode=0o600)


def migrate(connection: sqlite3.Connection, home: Path) -> None:
    version = schema_version(connection)
    if version == len(MIGRATIONS):
        return
    if version:
        snapshot(connection, home, "upgrade")
    connection.execute("PRAGMA journal_mode = WAL")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another command may have migrated meanwhile.
        for script in MIGRATIONS[schema_version(connection) :]:
            if script is MIGRATION_2:
                _move_profiles_to_files(connection, home)
            _run(connection, script)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def create_tables(connection: sqlite3.Connection) -> None:
    """Set up a scratch database, which has no folder."""
    for script in MIGRATIONS:
        _run(connection, script)


def _run(connection: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit
        connection.execute(statement)


def _move_profiles_to_files(connection: sqlite3.Connection, home: Path) -> None:
    query = "SELECT app, name, category FROM apps WHERE name || category != ''"
    for app, name, category in connection.execute(query).fetchall():
        profile = Profile(name=name, category=category)
        write_toml(profile, Profiles(connection, home).path(app), HEADING)


def schema_version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise ReviewbotError("The database was written by a newer reviewbot. Upgrade to open it.")
    return version
