"""Backs up all that the user made into one file, and restores it. Keys and the token stay out."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from reviewbot.database import FILE, Database, DatabaseError, Unavailable
from reviewbot.database.migrations import EmptiedDatabase, refuse_if_emptied
from reviewbot.database.snapshots import (
    check_copy,
    copy_without_opening,
    new_snapshot,
    prune,
    put_in_place,
)
from reviewbot.errors import ReviewbotError
from reviewbot.files import scratch_folder, write_whole
from reviewbot.settings import HEADING
from reviewbot.sources.files import Source
from reviewbot.userdata.archive import pack, unpack

FOLDERS = ("models", "profiles")
SETTINGS = "settings.toml"
PATTERNS = (SETTINGS, "profiles/*", "models/*/*", "models/*/*/*")
MEMBERS = re.compile(
    r"store\.sqlite|settings\.toml|profiles/[\w-]+\.toml|models/[\w-]+/(?:\d+/)?\w+\.\w+", re.ASCII
)
LARGEST = 50_000_000_000  # bytes, unpacked


def back_up(home: Path, target: Path) -> None:
    """Write a checked backup, or raise DatabaseError. It needs no free space in the home."""
    with scratch_folder(target.parent) as scratch:
        try:
            with Database(home) as database:
                database.copy_to(scratch / FILE)
        except (Unavailable, OSError):
            refuse_if_emptied(home)
            copy_without_opening(home, scratch / FILE)
        check_copy(scratch / FILE)
        paths = (path for pattern in PATTERNS for path in sorted(home.glob(pattern)))
        named = {path.relative_to(home).as_posix(): path for path in paths}
        members = {name: path for name, path in named.items() if MEMBERS.fullmatch(name)}
        pack(target, "backup", members | {FILE: scratch / FILE})


def restore(home: Path, source: Path) -> Path:
    """Restore a backup or a snapshot of the database. Return where the earlier state is kept."""
    with scratch_folder(home) as scratch:
        (unpacked := scratch / "unpacked").mkdir(mode=0o700)
        _unpack(Source.of(source).path, unpacked)
        try:
            check_copy(unpacked / FILE)
        except DatabaseError as error:
            raise ReviewbotError(f"The database in {source.name} is damaged: {error}.") from error
        with Database(unpacked) as restored:  # which upgrades an older one, and refuses a newer
            if source.resolve().is_relative_to(home.resolve()):  # so it has no erased review
                with suppress(DatabaseError, EmptiedDatabase), Database(home) as present:
                    restored.keep_erased(present)
            restored.prepare_to_replace()
        (parts := scratch / "parts").mkdir(mode=0o700)
        for name in (FILE, SETTINGS, *FOLDERS) if _is_backup(source) else (FILE,):
            (unpacked / name).rename(parts / name)
        kept = _set_aside(home)
        put_in_place(home, parts)
    prune(home)
    return kept


def _is_backup(source: Path) -> bool:
    return source.suffix != ".sqlite"


def _unpack(source: Path, folder: Path) -> None:
    if _is_backup(source):
        unpack(source, "backup", MEMBERS, LARGEST, folder)
        # What the backup lacks must replace the home's too.
        for name in FOLDERS:
            (folder / name).mkdir(mode=0o700, exist_ok=True)
        if not (folder / SETTINGS).exists():
            write_whole(folder / SETTINGS, HEADING.encode())
    else:
        shutil.copyfile(source, folder / FILE)
    if not (folder / FILE).exists() or not (folder / FILE).stat().st_size:
        raise ReviewbotError(f"{source.name} has no database.")
    (folder / FILE).chmod(0o600)


def _set_aside(home: Path) -> Path:
    """Keep the present state as a backup or, if its database is damaged, as plain files."""
    kept = new_snapshot(home, "restore", ".zip")
    try:
        back_up(home, kept)
        return kept
    except Unavailable:  # busy or full, but not damaged
        raise
    except (DatabaseError, EmptiedDatabase):
        with scratch_folder(kept.parent) as scratch:
            (copy := scratch / "copy").mkdir(mode=0o700)
            for path in (*home.glob(f"{FILE}*"), *home.glob(SETTINGS)):
                shutil.copy(path, copy)
            for name in FOLDERS:
                if (home / name).exists():
                    shutil.copytree(home / name, copy / name)
            return copy.rename(kept.with_suffix(".damaged"))
