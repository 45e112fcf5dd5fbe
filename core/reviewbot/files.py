"""Writes files so that a crash leaves them whole, and reads and writes TOML."""

import os
import re
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import digest

UNFINISHED = "unfinished-"  # starts the name of whatever a killed command may leave behind
FITTED = "fitted"  # the folder of what was computed from each history

Model = TypeVar("Model", bound=BaseModel)


def slug(app: str) -> str:
    """Make a safe file name from an app's id, which may hold any characters."""
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', app)[:40]}-{digest(app)[:8]}"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a private folder in `parent`, and delete it afterwards."""
    with tempfile.TemporaryDirectory(dir=parent, prefix=UNFINISHED) as folder:
        yield Path(folder)


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """Yield a file to fill. It takes the place of `path` in one rename, or not at all."""
    with scratch_folder(path.parent) as scratch:
        filled = scratch / path.name
        filled.touch(mode=mode)
        yield filled
        flush_to_disk(filled)  # or a power cut could leave an empty file in its place
        filled.replace(path)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as filled:
        filled.write_bytes(content)


def checked(model: type[Model], values: Any, where: object) -> Model:
    """Validate the values, and name the first wrong field in the error."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        field, reason = ".".join(map(str, problem["loc"])), problem["msg"]
        raise ReviewbotError(
            f"In {where}, `{field}` is wrong: {reason.removeprefix('Value error, ')}."
        ) from error


def read_toml(model: type[Model], path: Path) -> Model:
    with _toml_errors(path):
        # tomllib is much faster than tomlkit, and each request reads a profile.
        return checked(model, tomllib.loads(_text_or(path, "")), path)


def write_toml(values: BaseModel, path: Path, heading: str) -> None:
    """Update the file and keep its comments. A new one starts with `heading`."""
    import tomlkit

    with _toml_errors(path):
        document = tomlkit.parse(_text_or(path, heading))
    for field, value in values.model_dump().items():
        value = list(value) if isinstance(value, tuple) else value
        if value is None:
            document.pop(field, None)
        elif document.get(field) != value:
            document[field] = value
    write_whole(path, document.as_string().encode())


def _text_or(path: Path, default: str) -> str:
    return path.read_text(encoding="utf-8-sig") if path.exists() else default


@contextmanager
def _toml_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ReviewbotError(f"{path} is not valid TOML in UTF-8: {error}.") from error
