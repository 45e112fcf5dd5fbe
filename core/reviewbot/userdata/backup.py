"""Everything that the user made, in one file. The pairing token and store keys stay out."""

import re
import shutil
import tempfile
from pathlib import Path

from reviewbot.database import FILE as DATABASE
from reviewbot.database import Database, DatabaseError, Unavailable
from reviewbot.database.snapshots import new_snapshot, prune
from reviewbot.errors import ReviewbotError
from reviewbot.userdata.archive import pack, unpack

MADE = re.compile(
    r"store\.sqlite|settings\.toml|profiles/[\w-]+\.toml|models/[\w-]+/(?:\d+/)?\w+\.\w+", re.ASCII
)
LARGEST = 50_000_000_000


def back_up(database: Database, target: Path) -> None:
    home = database.home
    found = {path.relative_to(home).as_posix(): path for path in home.rglob("*")}
    with tempfile.TemporaryDirectory(dir=home, prefix="unfinished-") as scratch:
        database.copy_to(copy := Path(scratch, DATABASE))
        made = {name: path for name, path in found.items() if MADE.fullmatch(name)}
        pack(target, "backup", made | {DATABASE: copy})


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
            raise ReviewbotError(f"{source.name} has no database.")
        with Database(new) as restored:  # which upgrades an older one, and refuses a newer
            try:
                restored.check()
            except DatabaseError as error:
                raise ReviewbotError(f"The database in {source.name} is damaged.") from error
            kept = _set_aside(home)
            restored.overwrite(home)
        for name in ("models", "profiles", "settings.toml") if whole else ():
            if (home / name).exists():
                (home / name).rename(Path(scratch, name))
            if (new / name).exists():
                (new / name).rename(home / name)
    prune(home)
    return kept


def _set_aside(home: Path) -> Path:
    kept = new_snapshot(home, "restore", ".zip")
    try:
        with Database(home) as database:
            back_up(database, kept)
            return kept
    except Unavailable:  # busy or full, but not damaged
        raise
    except DatabaseError:  # a damaged database is the very reason to restore
        kept = kept.with_suffix(".damaged")
        kept.mkdir()
        for path in home.glob(f"{DATABASE}*"):
            path.rename(kept / path.name)
        for name in ("models", "profiles"):
            if (home / name).exists():
                shutil.copytree(home / name, kept / name)
        (home / DATABASE).touch(mode=0o600)
        return kept
