"""What the models found in each review, kept so that all of them can be ranked and counted."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from reviewbot.reviews import Flag


class Summary(NamedTuple):
    inputs: str  # a digest of the review and the models, by which an outdated row is known
    flags: tuple[Flag, ...]
    helpfulness: float
    subject: str
    language: str
    gist: bytes  # its problem, as 16-bit floats; empty if it states none


def summaries(connection: sqlite3.Connection, apps: Iterable[str]) -> dict[int | None, Summary]:
    """Return them by the review's key."""
    query = """SELECT review, inputs, flags, helpfulness, subject, language, gist
               FROM analyses JOIN reviews ON key = review WHERE app = ?"""
    return {
        key: Summary(inputs, cast(tuple[Flag, ...], tuple(flags.split())), *rest)
        for app in apps
        for key, inputs, flags, *rest in connection.execute(query, (app,))
    }


def keep_summaries(
    connection: sqlite3.Connection, found: Sequence[tuple[int | None, Summary]]
) -> None:
    # The review may have been erased meanwhile.
    query = "REPLACE INTO analyses SELECT key, ?, ?, ?, ?, ?, ? FROM reviews WHERE key = ?"
    rows = [(each.inputs, " ".join(each.flags), *each[2:], key) for key, each in found]
    connection.executemany(query, rows)
