"""Copies of the database, taken before anything that cannot be undone."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from reviewbot.files import replacing

KEPT = 5


def copy_database(connection: sqlite3.Connection, path: Path) -> None:
    with replacing(path) as filled, closing(sqlite3.connect(filled)) as copy:
        connection.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, with none beside it


def snapshots(home: Path) -> list[Path]:
    """Oldest first."""
    return sorted((home / "snapshots").glob("[0-9]*"))


def new_snapshot(home: Path, reason: str, suffix: str) -> Path:
    path = home / "snapshots" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{reason}{suffix}"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    return path


def prune(home: Path) -> None:
    for old in snapshots(home)[:-KEPT]:
        if old.is_file():
            old.unlink()


def snapshot(connection: sqlite3.Connection, home: Path, reason: str) -> Path:
    copy_database(connection, path := new_snapshot(home, reason, ".sqlite"))
    prune(home)
    return path
