"""What a report needs of each review's past, and the ratings that have no text."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from reviewbot.reviews import Review, Store

FIRST_VERSION = "(SELECT key FROM versions WHERE review = r.key ORDER BY at NULLS LAST, key)"
FIRST_REPLY = "(SELECT key FROM replies WHERE review = r.key ORDER BY at NULLS LAST, key)"

# A reply answered the last version before it. Where a date has no time, that may be the same day's.
TIMELINES = f"""
    SELECT r.key, f.at, f.rating,
           (SELECT count(DISTINCT fingerprint) > 1 FROM versions WHERE review = r.key),
           a.key IS NOT NULL, a.at,
           (SELECT max(at) FROM versions WHERE review = r.key
            AND at < a.at + iif(a.at % 86400000, 1, 86400000)),
           ifnull(u.outcome, '')
    FROM reviews r JOIN versions f ON f.key = {FIRST_VERSION}
    LEFT JOIN replies a ON a.key = {FIRST_REPLY}
    LEFT JOIN uses u ON u.review = r.key
    WHERE r.app = ?"""


class Timeline(NamedTuple):
    first_at: int | None
    first_rating: int
    edited: bool  # two versions of it were seen
    replied: bool
    replied_at: int | None  # of its first reply
    answered_at: int | None  # the date of the version which that answered, if it was seen
    outcome: str  # what became of its drafts, or ""


def timelines(connection: sqlite3.Connection, app: str) -> dict[int | None, Timeline]:
    """Return them by the review's key."""
    return {key: Timeline(*rest) for key, *rest in connection.execute(TIMELINES, (app,))}


def bare_ratings(connection: sqlite3.Connection, app: str) -> Iterator[Review]:
    query = "SELECT rating, at, language, app_version, store FROM ratings WHERE app = ?"
    for rating, at, language, version, store in connection.execute(query, (app,)):
        yield Review("", rating, app, at=at, language=language, version=version, store=Store(store))
