"""TOML files that people edit by hand, read into models. Their comments survive a change."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from reviewbot.errors import ReviewbotError
from reviewbot.files import write_whole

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


def read_document(model: type[Model], path: Path) -> Model:
    with _readable(path):  # tomllib is much faster than tomlkit, and each request reads a profile
        return checked(model, tomllib.loads(_text(path, "")), path)


def write_document(values: BaseModel, path: Path, heading: str) -> None:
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
