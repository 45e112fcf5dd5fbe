"""Everything that the user made, in one file. The pairing token and store keys stay out."""

import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.storage.archives import pack, unpack
from reviewbot.storage.snapshots import copy_database, new_snapshot, prune
from reviewbot.store import Store

DATABASE = "store.sqlite"
MADE = re.compile(
    r"store\.sqlite|settings\.toml|profiles/[\w-]+\.toml|models/[\w-]+/(?:\d+/)?\w+\.\w+", re.ASCII
)
LARGEST = 50_000_000_000


def back_up(store: Store, target: Path) -> None:
    home = store.home
    found = {path.relative_to(home).as_posix(): path for path in home.rglob("*")}
    with tempfile.TemporaryDirectory(dir=home, prefix="unfinished-") as scratch:
        copy_database(store.db, database := Path(scratch, DATABASE))
        made = {name: path for name, path in found.items() if MADE.fullmatch(name)}
        pack(target, "backup", made | {DATABASE: database})


def restore(home: Path, source: Path) -> Path:
    """Takes a backup, or a snapshot of the database. Returns where the state before it is kept."""
    with tempfile.TemporaryDirectory(dir=home, prefix="unfinished-") as scratch:
        new, whole = Path(scratch, "new"), source.suffix != ".sqlite"
        new.mkdir()
        if whole:
            unpack(source, "backup", MADE, LARGEST, new)
        else:
            shutil.copyfile(source, new / DATABASE)
        if not (new / DATABASE).exists() or not (new / DATABASE).stat().st_size:
            raise ReviewbotError(f"{source.name} holds no store.")
        with Store(new) as restored:  # which upgrades an older one, and refuses a newer
            if restored.db.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise ReviewbotError(f"The store in {source.name} is damaged.")
            kept, revision = _set_aside(home)
            # A running server tells by the revision that its apps have changed.
            restored.db.execute("UPDATE apps SET revision = revision + 1 + ?", (revision,))
            with closing(sqlite3.connect(home / DATABASE, timeout=60)) as live:
                restored.db.backup(live)
        for name in ("models", "profiles", "settings.toml") if whole else ():
            if (home / name).exists():
                (home / name).rename(Path(scratch, name))
            if (new / name).exists():
                (new / name).rename(home / name)
    prune(home)
    return kept


def _set_aside(home: Path) -> tuple[Path, int]:
    kept = new_snapshot(home, "restore", ".zip")
    try:
        with Store(home) as store:
            back_up(store, kept)
            return kept, max(map(store.revision, store.apps()), default=0)
    except sqlite3.OperationalError:  # busy or full, but not damaged
        raise
    except sqlite3.DatabaseError:  # a damaged store is the very reason to restore
        kept = kept.with_suffix(".damaged")
        kept.mkdir()
        for path in home.glob(f"{DATABASE}*"):
            path.rename(kept / path.name)
        for name in ("models", "profiles"):
            if (home / name).exists():
                shutil.copytree(home / name, kept / name)
        (home / DATABASE).touch(mode=0o600)
        return kept, 0
