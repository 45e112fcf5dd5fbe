"""Keeps each app's fitted pipeline on disk, so that a command need not read the history again.

The file is a pickle, so it never leaves reviewbot's folder: no backup or bundle has it.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import _lru_cache_wrapper, cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reviewbot.drafting.pipeline import Pipeline
from reviewbot.files import FITTED, replacing, slug
from reviewbot.reviews import digest

LIBRARIES = ("numpy", "py3langid", "regex", "scikit-learn", "scipy", "simplemma")


def load(home: Path, app: str, made_by: object) -> tuple[object, Pipeline] | None:
    """Return it with the state that it was fitted for. It has no TRRGen and no classifier."""
    # A damaged pickle can raise anything, and is only a cache.
    with suppress(Exception), _path(home, app).open("rb") as file:
        if file.readline(100) == _heading(made_by):
            state, pipeline = pickle.load(file)
            return state, pipeline
    return None


def save(home: Path, app: str, made_by: object, state: object, pipeline: Pipeline) -> None:
    path = _path(home, app)
    with suppress(OSError):  # a full disk must not stop drafting
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with replacing(path) as filled, filled.open("wb") as file:
            file.write(_heading(made_by))
            _Pickler(file, pickle.HIGHEST_PROTOCOL).dump((state, pipeline))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Keep a method's cache as an empty one."""
        if isinstance(value, _lru_cache_wrapper):
            return _cached, (value.__wrapped__, value.cache_parameters()["maxsize"])
        return NotImplemented


def _cached(method: Callable[..., object], size: int | None) -> object:
    return lru_cache(size)(method)


def _path(home: Path, app: str) -> Path:
    return home / FITTED / slug(app)


def _heading(made_by: object) -> bytes:
    return f"{digest(_code(), made_by)}\n".encode()


@cache
def _code() -> str:
    """Return a digest that changes with any file of this library, or one that it fits with."""
    own = (p for p in sorted(Path(__file__).parent.rglob("*.*")) if p.suffix != ".pyc")
    return digest([(p.name, p.stat().st_mtime_ns) for p in own], *map(version, LIBRARIES))
