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


class Brief(NamedTuple):
    """What a list shows of a summary. It may be outdated until the review is analysed again."""

    flags: tuple[Flag, ...]
    helpfulness: float
    subject: str
    language: str


_IN_BRIEF = "FROM analyses INDEXED BY analyses_in_brief JOIN reviews ON key = review WHERE app = ?"


def briefs(connection: sqlite3.Connection, app: str) -> dict[int | None, Brief]:
    query = f"SELECT review, flags, helpfulness, subject, language {_IN_BRIEF}"
    return {
        key: Brief(cast(tuple[Flag, ...], tuple(flags.split())), *rest)
        for key, flags, *rest in connection.execute(query, (app,))
    }


def briefs_revision(connection: sqlite3.Connection) -> tuple[float, ...]:
    """Return a value that changes with any review's analysis or topic, and is quick to read."""
    query = """SELECT count(*), total(helpfulness), total(length(flags)),
                      (SELECT total(topic * review) FROM topic_reviews)
               FROM analyses INDEXED BY analyses_in_brief"""
    return tuple(connection.execute(query).fetchone())


def gists(connection: sqlite3.Connection, app: str) -> dict[int, bytes]:
    query = "SELECT review, gist FROM analyses JOIN reviews ON key = review WHERE app = ?"
    return {key: gist for key, gist in connection.execute(query, (app,)) if gist}


def keep_summaries(
    connection: sqlite3.Connection, found: Sequence[tuple[int | None, Summary]]
) -> None:
    # The review may have been erased meanwhile.
    query = "REPLACE INTO analyses SELECT key, ?, ?, ?, ?, ?, ? FROM reviews WHERE key = ?"
    rows = [(each.inputs, " ".join(each.flags), *each[2:], key) for key, each in found]
    connection.executemany(query, rows)
