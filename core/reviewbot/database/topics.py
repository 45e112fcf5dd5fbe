"""Each app's topics, the reviews in them, and its latest alerts."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reviewbot.alerts import FEWEST, Alert
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import DAY, normalised


class Topic(NamedTuple):
    key: int
    name: str
    merged_into: int | None  # it keeps its own reviews, so that the merge can be undone
    renamed: bool


class Placed(NamedTuple):
    topic: int | None  # None if it was like no topic
    text: str  # a digest, by which an edit is known


class Topics:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def of(self, app: str) -> dict[int, Topic]:
        query = "SELECT key, name, merged_into, renamed FROM topics WHERE app = ? ORDER BY key"
        return {row[0]: Topic(*row) for row in self.connection.execute(query, (app,))}

    def get(self, app: str, name: str) -> Topic:
        """Find a topic by its name, else by its number."""
        topics = self.of(app).values()
        found = [each for each in topics if normalised(each.name) == normalised(name)]
        if found := found or [each for each in topics if str(each.key) == name]:
            return found[0]
        raise ReviewbotError(f'{app} has no topic "{name}". See `reviewbot topics list`.')

    def add(self, app: str, name: str) -> int:
        query = "INSERT INTO topics VALUES (NULL, ?, ?, NULL, 0)"
        return self.connection.execute(query, (app, name)).lastrowid or 0

    def rename(self, key: int, name: str) -> None:
        self.connection.execute(
            "UPDATE topics SET name = ?, renamed = 1 WHERE key = ?", (name, key)
        )

    def merge(self, key: int, into: int | None) -> None:
        query = "UPDATE topics SET merged_into = ?2 WHERE key = ?1 OR (merged_into = ?1 AND ?2)"
        self.connection.execute(query, (key, into))

    def remove(self, keys: Iterable[int]) -> None:
        """Their reviews are placed again."""
        self.connection.executemany("DELETE FROM topics WHERE key = ?", [(key,) for key in keys])

    def placed(self, app: str) -> dict[int | None, Placed]:
        """Return them by the review's key."""
        query = """SELECT review, topic, text FROM topic_reviews JOIN reviews ON key = review
                   WHERE app = ?"""
        return {key: Placed(*rest) for key, *rest in self.connection.execute(query, (app,))}

    def place(self, reviews: Mapping[int | None, Placed]) -> None:
        # The review may have been erased meanwhile.
        query = "REPLACE INTO topic_reviews SELECT key, ?, ? FROM reviews WHERE key = ?"
        self.connection.executemany(query, [(*placed, key) for key, placed in reviews.items()])

    def alerts(self, app: str) -> list[Alert]:
        """Return those of the last check."""
        found = self.connection.execute("SELECT body FROM alerts WHERE app = ?", (app,)).fetchone()
        return [Alert.model_validate_json(line) for line in (found or [""])[0].split("\n") if line]

    def unchecked(self, app: str) -> bool:
        """Tell whether its reviews have changed since that check, and are enough for an alert."""
        query = """
            SELECT 1 FROM apps LEFT JOIN alerts USING (app)
            WHERE app = ?1 AND apps.revision IS NOT alerts.revision AND (body != '' OR (
                SELECT count(*) >= ?2 AND max(at) - min(at) >= ?3 FROM (
                    SELECT at FROM versions v JOIN reviews r ON r.key = review
                    WHERE app = ?1 AND at IS NOT NULL)))"""
        return self.connection.execute(query, (app, FEWEST, 3 * DAY)).fetchone() is not None

    def keep_alerts(self, app: str, revision: int, alerts: Sequence[Alert]) -> None:
        body = "\n".join(alert.model_dump_json() for alert in alerts)
        query = "REPLACE INTO alerts SELECT app, ?, ? FROM apps WHERE app = ?"
        self.connection.execute(query, (revision, body, app))

    def forget_alerts(self, app: str) -> None:
        self.connection.execute("DELETE FROM alerts WHERE app = ?", (app,))
