"""The zip format of backups and shared bundles, which lists each file with its checksum."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from re import Pattern

from reviewbot.errors import ReviewbotError
from reviewbot.files import flush_to_disk, replacing
from reviewbot.sources.files import Source, opened_zip, zip_errors

INDEX = "reviewbot.json"
FORMAT = 1


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pack(target: Path, kind: str, files: Mapping[str, Path]) -> None:
    """Write the zip, and read it back before it takes the place of `target`."""
    sums = {name: checksum(path) for name, path in files.items()}
    index = {"kind": kind, "format": FORMAT, "sha256": sums}
    with replacing(target) as filled:
        with zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(INDEX, json.dumps(index, indent=1))
            for name, path in files.items():
                archive.write(path, name)
        with zip_errors(f"The new {kind}"), zipfile.ZipFile(filled) as archive:
            for name, expected in sums.items():
                if _packed_checksum(archive, name) != expected:
                    raise ReviewbotError(f"{name} changed while it was packed. Try again.")


def _packed_checksum(archive: zipfile.ZipFile, name: str) -> str:
    found = hashlib.sha256()
    with archive.open(name) as file:
        while block := file.read(1 << 20):
            found.update(block)
    return found.hexdigest()


def unpack(source: Path, kind: str, allowed: Pattern[str], limit: int, folder: Path) -> None:
    """Unpack and check each file. Refuse a zip with any name that is not `allowed`."""
    with opened_zip(Source.of(source).path, limit) as archive:
        try:
            index = json.loads(archive.read(INDEX))
            found, newer, sums = index["kind"], index["format"] > FORMAT, dict(index["sha256"])
        except (LookupError, TypeError, ValueError) as error:
            raise ReviewbotError(f"{source.name} is not a reviewbot {kind}.") from error
        if found != kind or newer:
            problem = "from a newer reviewbot" if newer else f"not a reviewbot {kind}"
            raise ReviewbotError(f"{source.name} is {problem}.")
        names = set(archive.namelist()) - {INDEX}
        if unknown := [name for name in names if not allowed.fullmatch(name)]:
            raise ReviewbotError(f"{source.name} holds {unknown[0]!r}, which no {kind} has.")
        for name in names | sums.keys():
            if name in names:
                (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with archive.open(name) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
                flush_to_disk(folder / name)
            if name not in names or checksum(folder / name) != sums.get(name):
                raise ReviewbotError(f"{source.name} is damaged: {name} fails its checksum.")
