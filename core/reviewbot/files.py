"""Names and writes the files in reviewbot's folder."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewbot.reviews import digest


def slug(app: str) -> str:
    """An app's id comes from a file, so it is never used as a path."""
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', app)[:40]}-{digest(app)[:8]}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A private file to fill. It takes the place of `path` in one rename, or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="unfinished-") as scratch:
        filled = Path(scratch, path.name)
        filled.touch(mode=0o600)
        yield filled
        with filled.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file in its place
        filled.replace(path)


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as filled:
        filled.write_bytes(content)
