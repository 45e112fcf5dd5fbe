"""Remembers the checksums of the files that commands wrote outside the home."""

from contextlib import closing, suppress
from pathlib import Path

from reviewbot.database import FILE, Database, Unavailable
from reviewbot.database.snapshots import open_immutable

PATIENCE = 2000  # milliseconds; a long import must not hold up a finished file


def was_written(home: Path, sha256: str) -> bool:
    query = "SELECT 1 FROM written_files WHERE sha256 = ?"
    with suppress(Unavailable, OSError), Database(home) as database:
        return database.connection.execute(query, (sha256,)).fetchone() is not None
    # A full or read-only home opens only in this way.
    with suppress(Unavailable), closing(open_immutable(home / FILE)) as connection:
        return connection.execute(query, (sha256,)).fetchone() is not None
    return False


def record_written(home: Path, sha256: str) -> None:
    """Record it if the home can be written. If not, the user is asked the next time."""
    with suppress(Unavailable, OSError), Database(home) as database:
        database.connection.execute(f"PRAGMA busy_timeout = {PATIENCE}")
        database.connection.execute("INSERT OR IGNORE INTO written_files VALUES (?)", (sha256,))
