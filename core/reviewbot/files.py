"""Names and writes the files in reviewbot's folder."""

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


Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], values: Any, where: object) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        field, reason = ".".join(map(str, problem["loc"])), problem["msg"]
        raise ReviewbotError(
            f"In {where}, `{field}` is wrong: {reason.removeprefix('Value error, ')}."
        ) from error


def read_toml(model: type[Model], path: Path) -> Model:
    with _readable(path):  # tomllib is much faster than tomlkit, and each request reads a profile
        return checked(model, tomllib.loads(_text(path, "")), path)


def write_toml(values: BaseModel, path: Path, heading: str) -> None:
    import tomlkit

    with _readable(path):
        document = tomlkit.parse(_text(path, heading))
    for field, value in values.model_dump().items():
        value = list(value) if isinstance(value, tuple) else value
        if value is None:
            document.pop(field, None)
        elif document.get(field) != value:
            document[field] = value
    write_whole(path, document.as_string().encode())


def _text(path: Path, otherwise: str) -> str:
    return path.read_text(encoding="utf-8-sig") if path.exists() else otherwise


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ReviewbotError(f"{path} is not valid TOML in UTF-8: {error}.") from error
