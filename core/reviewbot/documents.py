"""TOML files that people edit by hand, read into models. Their comments survive a change."""

from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from pydantic import BaseModel, ValidationError
from tomlkit.exceptions import TOMLKitError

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
    return checked(model, _parsed(path, "").unwrap(), path)


def write_document(values: BaseModel, path: Path, heading: str) -> None:
    document = _parsed(path, heading)
    for field, value in values.model_dump().items():
        value = list(value) if isinstance(value, tuple) else value
        if value is None:
            document.pop(field, None)
        elif document.get(field) != value:
            document[field] = value
    write_whole(path, document.as_string().encode())


def _parsed(path: Path, otherwise: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else otherwise)
    except (TOMLKitError, UnicodeError) as error:
        raise ReviewbotError(f"{path} is not valid TOML in UTF-8: {error}.") from error
