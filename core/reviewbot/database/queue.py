"""The SQL behind `Inbox`: which reviews are open, and what was decided about each."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from reviewbot.database.merging import Merge, fingerprint
from reviewbot.database.migrations import create_tables
from reviewbot.database.queries import ADD_APP, COLUMNS, ONE_OPEN, OPEN, review_of
from reviewbot.reviews import Pair, Reply, Review, edited_since


class Queue:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def open(self, app: str, key: int | None = None) -> Iterator[tuple[Review, bool, str | None]]:
        """Yield each review that is unanswered or was edited since, or only the one with `key`.

        It comes with whether it is decided, and the approved reply.
        """
        query, values = (OPEN, (app,)) if key is None else (ONE_OPEN, (app, key))
        for row in self.connection.execute(query, values).fetchall():
            review = review_of(row)
            reply, replied_at, text, rating, at, decided, approved = row[COLUMNS:]
            if reply is not None:
                answered = Pair(Review(text, rating, at=at), Reply(reply, replied_at))
                review = replace(review, earlier=edited_since(answered, review))
                if not review.earlier:
                    continue
            yield review, decided, approved

    def decide(self, review: Review, text: str | None) -> None:
        row = (review.key, fingerprint(review), review.earlier and review.earlier.reply, text)
        self.connection.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, '', '')", row)

    def reopen(self, review: Review) -> None:
        self.connection.execute("DELETE FROM decisions WHERE review = ?", (review.key,))
        self.connection.execute("DELETE FROM uses WHERE review = ?", (review.key,))

    def set_outcome(self, key: int, outcome: str) -> None:
        self.connection.execute("REPLACE INTO uses VALUES (?, ?)", (key, outcome))

    def outcomes(self, app: str) -> dict[str, int]:
        query = """SELECT outcome, count(*) FROM uses JOIN reviews ON key = review
                   WHERE app = ? GROUP BY outcome"""
        return dict(self.connection.execute(query, (app,)))


def waiting_among(rows: Iterable[Review]) -> list[Review]:
    """Put the rows in a database in memory, and return the open ones as their file gave them."""
    with closing(sqlite3.connect(":memory:")) as connection:
        create_tables(connection)
        merge, by_key, apps = Merge(connection, (), None), defaultdict(list), set()
        for row in rows:
            apps.add(row.app)
            connection.execute(ADD_APP, (row.app,))
            by_key[merge.merge(row)[0]].append(row)
        found = {review.key: review for app in apps for review, *_ in Queue(connection).open(app)}
    return [
        replace(found[key], id=versions[-1].id, key=None)
        for key, versions in by_key.items()
        if key in found
    ]
