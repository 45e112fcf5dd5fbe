"""Where an app's model versions lie. A version never changes, and the highest is in service."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewbot.merging import digest


def _folder(home: Path, app: str) -> Path:
    # An app's id comes from a file, so it is never used as a path.
    return home / "models" / f"{re.sub(r'[^A-Za-z0-9]+', '-', app)[:40]}-{digest(app)[:8]}"


def latest(home: Path, app: str) -> Path | None:
    versions = [path for path in _folder(home, app).glob("*") if path.name.isdigit()]
    return max(versions, key=lambda path: int(path.name), default=None)


def number(home: Path, app: str) -> int | None:
    folder = latest(home, app)
    return int(folder.name) if folder else None


@contextmanager
def new_version(home: Path, app: str) -> Iterator[Path]:
    """A folder to fill. It becomes the latest version in one rename, or not at all."""
    folder = _folder(home, app)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix="unfinished-") as scratch:
        filled = Path(scratch, "bundle")
        filled.mkdir()
        yield filled
        filled.rename(folder / str((number(home, app) or 0) + 1))
