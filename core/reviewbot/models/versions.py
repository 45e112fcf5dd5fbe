"""The folders of an app's model versions. A version never changes, and the highest is active."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from reviewbot.errors import ReviewbotError
from reviewbot.files import slug, write_whole


class Record(BaseModel, frozen=True, defer_build=True):
    at: int = 0
    replies: int | None = None  # that the app had when it was trained
    scores: dict[str, float | None] = {}
    copy_of: int | None = None  # for a version made by rolling back

    @classmethod
    def of(cls, folder: Path) -> "Record":
        with suppress(OSError, ValueError):
            return cls.model_validate_json((folder / "record.json").read_bytes())
        return cls(at=int(folder.stat().st_mtime) * 1000)

    def save(self, folder: Path) -> None:
        write_whole(folder / "record.json", self.model_dump_json(indent=1).encode())


def folder_of(home: Path, app: str) -> Path:
    return home / "models" / slug(app)


def every(home: Path, app: str) -> dict[int, Path]:
    """Return each version's folder by its number, oldest first."""
    found = (path for path in folder_of(home, app).glob("*") if path.name.isdecimal())
    return dict(sorted((int(path.name), path) for path in found))


def latest(home: Path, app: str) -> Path | None:
    return next(reversed(every(home, app).values()), None)


def ranker_path(home: Path, app: str) -> Path:
    """Return the path of the HSAPA weights that are adapted to the app."""
    return folder_of(home, app) / "hsapa.safetensors"


def number(home: Path, app: str) -> int | None:
    folder = latest(home, app)
    return int(folder.name) if folder else None


@contextmanager
def new_version(home: Path, app: str) -> Iterator[Path]:
    """Yield a folder to fill. It becomes the latest version in one rename, or not at all."""
    from filelock import FileLock  # slow to import

    folder = folder_of(home, app)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix="unfinished-") as scratch:
        filled = Path(scratch, "bundle")
        filled.mkdir()
        yield filled
        # Another command may be finishing a version too.
        with FileLock(home / "models.lock"):
            filled.rename(folder / str((number(home, app) or 0) + 1))


def roll_back(home: Path, app: str, wanted: int | None) -> int:
    """Make a copy of a version active: by default, the one trained before the active one."""
    found = every(home, app)
    origins = {n: Record.of(path).copy_of or n for n, path in found.items()}
    if wanted is None:
        active = next(reversed(origins.values()), 0)
        wanted = max((n for n in found if n == origins[n] < active), default=None)
    if wanted not in found:
        raise ReviewbotError(f"{app} has no such version to go back to. See `reviewbot models`.")
    with new_version(home, app) as folder:
        shutil.copytree(found[wanted], folder, dirs_exist_ok=True)
        Record.of(found[wanted]).model_copy(update={"copy_of": origins[wanted]}).save(folder)
    return wanted
