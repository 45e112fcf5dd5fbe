"""A zip that lists each of its files with a checksum. Backups and shared bundles are such."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from re import Pattern

from reviewbot.errors import ReviewbotError
from reviewbot.files import replacing
from reviewbot.sources.files import Source, opened_zip

INDEX = "reviewbot.json"
FORMAT = 1


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pack(target: Path, kind: str, files: Mapping[str, Path]) -> None:
    if not target.parent.is_dir():
        raise ReviewbotError(f"The folder {target.parent} does not exist.")
    index = {"kind": kind, "format": FORMAT, "sha256": {n: checksum(p) for n, p in files.items()}}
    with replacing(target) as filled, zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(INDEX, json.dumps(index, indent=1))
        for name, path in files.items():
            archive.write(path, name)


def unpack(source: Path, kind: str, allowed: Pattern[str], limit: int, folder: Path) -> None:
    """Writes only plain files whose whole names are `allowed`, and checks each."""
    with opened_zip(Source.of(source).path, limit) as archive:
        try:
            index = json.loads(archive.read(INDEX))
            stated, newer, sums = index["kind"], index["format"] > FORMAT, dict(index["sha256"])
        except (LookupError, TypeError, ValueError) as error:
            raise ReviewbotError(f"{source.name} is not a reviewbot {kind}.") from error
        if stated != kind or newer:
            problem = "from a newer reviewbot" if newer else f"not a reviewbot {kind}"
            raise ReviewbotError(f"{source.name} is {problem}.")
        names = set(archive.namelist()) - {INDEX}
        if odd := [name for name in names if not allowed.fullmatch(name)]:
            raise ReviewbotError(f"{source.name} holds {odd[0]!r}, which no {kind} has.")
        for name in names | sums.keys():
            if name in names:
                (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with archive.open(name) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
            if name not in names or checksum(folder / name) != sums.get(name):
                raise ReviewbotError(f"{source.name} is damaged: {name} fails its checksum.")
