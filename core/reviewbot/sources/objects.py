"""JSON and JSON Lines files as numbered, flat objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits
from reviewbot.sources.decoding import lines_of
from reviewbot.sources.payloads import play_cells
from reviewbot.sources.places import Source

SPACE = re.compile(r"\s*")


def objects(source: Source, encoding: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Numbered by line in JSON Lines, and by place in a list."""
    number = 0
    whole = source.suffix == ".json" or next(lines_of(source, encoding), "").strip() == "["
    try:
        if whole:
            limits.require_size(source.name, source.size, limits.WHOLE_FILE)
            text = "".join(lines_of(source, encoding, limits.WHOLE_FILE))
            for value in _values(text):
                for flat in _flat(value):
                    number += 1
                    yield number, flat
        else:
            for number, line in enumerate(lines_of(source, encoding), 1):
                for flat in _flat(json.loads(line) if line.strip() else []):
                    yield number, flat
    except json.JSONDecodeError as error:
        where = error.lineno if whole else number
        raise ReviewbotError(
            f"{source.name} is not valid JSON at line {where}: {error.msg}."
        ) from error
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise ReviewbotError(f"{source.name} holds something other than reviews.") from error


def _values(text: str) -> Iterator[Any]:
    """Saved pages of an API, and JSON Lines under another name, follow one another."""
    decoder, place = json.JSONDecoder(), 0
    while (space := SPACE.match(text, place)) and space.end() < len(text):
        value, place = decoder.raw_decode(text, space.end())
        yield value


def _flat(value: Any) -> Iterator[dict[str, object]]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    elif "comments" in value.keys() and "reviewId" in value:  # noqa: SIM118 (it must be an object)
        yield play_cells(value)
    elif isinstance(inner := value.get("reviews", value.get("data")), list):
        yield from _flat(inner)
    elif value.keys() - {"tokenPagination", "pageInfo"}:
        yield value
