"""Keeps what was computed: each app's loaded values in memory, and vectors in the database."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

import numpy as np

from reviewbot.database import Database
from reviewbot.models.arrays import Floats

APPS_IN_MEMORY = 3

Value = TypeVar("Value")


class AppCache(Generic[Value]):
    """An LRU cache with one value for each app, built again when its `state` changes."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[object, Value]] = OrderedDict()

    def get(self, app: str, state: object, build: Callable[[Value | None], Value]) -> Value:
        """`build` is given the outdated value, if there is one."""
        entry = self._entries.pop(app, None)
        if entry is None or entry[0] != state:
            entry = state, build(entry[1] if entry else None)
        self._entries[app] = entry
        if len(self._entries) > APPS_IN_MEMORY:
            self._entries.popitem(last=False)
        return entry[1]


def kept_vectors(
    database: Database,
    inputs: Mapping[str, Value],
    compute: Callable[[list[Value]], Iterable[Floats]],
) -> dict[str, Floats]:
    """Return a vector for each key, and compute only those that the database lacks."""
    kept = database.vectors(inputs)
    if new := [key for key in inputs if key not in kept]:
        rows = (row.astype("<f2") for row in compute([inputs[key] for key in new]))
        fresh = {key: row.tobytes() for key, row in zip(new, rows, strict=True)}
        database.keep_vectors(fresh)
        kept |= fresh
    return {key: np.frombuffer(row, "<f2").astype(np.float32) for key, row in kept.items()}
