"""Takes copies of the database, and puts a restored copy and its files in place."""

import shutil
import sqlite3
from contextlib import AbstractContextManager, closing
from datetime import UTC, datetime
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.files import replacing, scratch_folder

FILE = "store.sqlite"
JOURNALS = ("-wal", "-journal")  # what SQLite adds to the name, for files that also hold data
TIMEOUT = 60  # seconds to wait while another command writes
KEPT = 5  # snapshots
RESTORING = "restoring"  # the folder with the parts of a restore that are not yet in place


def snapshots(home: Path) -> list[Path]:
    """List the snapshots, oldest first."""
    return sorted((home / "snapshots").glob("[0-9]*"))


def snapshot(connection: sqlite3.Connection, home: Path, reason: str) -> Path:
    copy_database(connection, path := new_snapshot(home, reason, ".sqlite"))
    prune(home)
    return path


def new_snapshot(home: Path, reason: str, suffix: str) -> Path:
    """Choose the path for a new snapshot."""
    path = home / "snapshots" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{reason}{suffix}"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    return path


def prune(home: Path) -> None:
    for old in snapshots(home)[:-KEPT]:
        if old.is_file():
            old.unlink()


def copy_database(connection: sqlite3.Connection, path: Path) -> None:
    with replacing(path) as filled, closing(sqlite3.connect(filled)) as copy:
        connection.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, with none beside it


def copy_without_opening(home: Path, path: Path) -> None:
    """Copy the database of a full or read-only home, where SQLite cannot make its lock file."""

    def state() -> dict[str, tuple[int, int]]:
        files = {ending: home / f"{FILE}{ending}" for ending in ("", *JOURNALS)}
        found = {ending: file.stat() for ending, file in files.items() if file.exists()}
        return {ending: (stat.st_size, stat.st_mtime_ns) for ending, stat in found.items()}

    if "" not in (before := state()):
        raise ReviewbotError(f"{home} has no database, and none can be made there.")
    with scratch_folder(path.parent) as scratch:
        for ending in before:
            shutil.copyfile(home / f"{FILE}{ending}", scratch / f"{FILE}{ending}")
        if state() != before:
            raise ReviewbotError("Another command is changing the database. Try again after it.")
        with closing(sqlite3.connect(scratch / FILE)) as connection:
            copy_database(connection, path)


def open_immutable(path: Path) -> sqlite3.Connection:
    """Open a database for reading, without its journal and without making any file."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)


def check_database(connection: sqlite3.Connection) -> None:
    """Raise DatabaseError if any table or index is damaged."""
    if (found := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(found.splitlines()[-1])
    # SQLite does not look inside a long text, so a damaged one shows only when it is decoded.
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    connection.text_factory = bytes.decode
    try:
        for (table,) in tables:
            for _ in connection.execute(f'SELECT * FROM "{table}"'):
                pass
    except UnicodeDecodeError as error:
        raise sqlite3.DatabaseError(f"a text in the table {table} is unreadable") from error
    finally:
        connection.text_factory = str


def check_copy(path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection:
        check_database(connection)


def database_lock(home: Path) -> AbstractContextManager[object]:
    """Return the lock that a command holds while it creates or replaces the database."""
    from filelock import FileLock  # slow to import

    return FileLock(home / "database.lock", mode=0o600)


def put_in_place(home: Path, restored: Path) -> None:
    """Replace parts of the home with those in a folder inside it, which has a database.

    The first rename commits the restore. After a kill, the next command finishes it.
    """
    with database_lock(home):
        finish_restore(home)
        pending = restored.rename(home / RESTORING)
        try:
            _replace_database(home)
        except sqlite3.OperationalError:  # such as a full disk; nothing has changed yet
            pending.rename(restored)
            raise
        finish_restore(home)


def finish_restore(home: Path) -> None:
    """Finish the restore that was begun, if any. Each step can be repeated. Needs the lock."""
    if not (pending := home / RESTORING).exists():
        return
    try:
        _replace_database(home)
        with scratch_folder(home) as discarded:
            for part in sorted(pending.iterdir()):
                if (home / part.name).exists():
                    (home / part.name).rename(discarded / part.name)
                part.rename(home / part.name)
        pending.rmdir()
    except (OSError, sqlite3.OperationalError) as error:
        raise ReviewbotError(
            f"A restore into {home} could not be finished: {error}. Check for a full or "
            "read-only disk. The next command will finish it."
        ) from error


def _replace_database(home: Path) -> None:
    if not (restored := home / RESTORING / FILE).exists():
        return
    try:
        # Through SQLite, so that a running server sees the new contents.
        with (
            closing(open_immutable(restored)) as new,
            closing(sqlite3.connect(home / FILE, timeout=TIMEOUT)) as live,
        ):
            new.backup(live)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # the old file is too damaged to open
        for ending in (*JOURNALS, "-shm"):
            (home / f"{FILE}{ending}").unlink(missing_ok=True)
        restored.replace(home / FILE)
    restored.unlink(missing_ok=True)
