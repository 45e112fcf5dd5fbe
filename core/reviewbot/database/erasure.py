"""The SQL for erasing reviews, or a whole app."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from reviewbot.database import queries
from reviewbot.database.merging import tombstone
from reviewbot.reviews import Review, normalised


def find_reviews(
    connection: sqlite3.Connection, app: str, id: str, author: str, text: str
) -> list[Review]:
    """Find the reviews that match all that is given, in any of their versions."""
    connection.create_function("normalised", 1, normalised, deterministic=True)
    query = f"""
        SELECT {queries.REVIEW} FROM reviews r JOIN versions v ON v.key = {queries.LATEST_VERSION}
        WHERE app = :app
          AND (:id = '' OR r.key IN (SELECT review FROM review_ids WHERE app = :app AND id = :id))
          AND (:author = '' OR normalised(author) = :author)
          AND (:text = '' OR EXISTS
               (SELECT 1 FROM versions WHERE review = r.key AND instr(normalised(text), :text)))"""
    values = {"app": app, "id": id, "author": normalised(author), "text": normalised(text)}
    return list(map(queries.review_of, connection.execute(query, values)))


class Rows:
    """The rows of some reviews or, if `reviews` is None, of the whole app."""

    def __init__(
        self, connection: sqlite3.Connection, app: str, reviews: Sequence[Review] | None
    ) -> None:
        self.connection, self.app, self.whole_app = connection, app, reviews is None
        self.keys = ",".join(str(review.key) for review in reviews or ())

    def have_replies(self) -> bool:
        query = f"SELECT 1 FROM replies WHERE review IN ({self.keys})"
        return self.connection.execute(query).fetchone() is not None

    def are_in(self, snapshot: Path) -> bool:
        query = f"SELECT fingerprint FROM versions WHERE review IN ({self.keys})"
        fingerprints = self.connection.execute(query).fetchall()
        with closing(sqlite3.connect(snapshot)) as copy:
            if self.whole_app:
                return bool(
                    copy.execute("SELECT 1 FROM apps WHERE app = ?", (self.app,)).fetchone()
                )
            query = "SELECT 1 FROM versions WHERE fingerprint = ?"
            return any(copy.execute(query, each).fetchone() for each in fingerprints)

    def overwrite_deleted_text(self) -> None:
        self.connection.execute("PRAGMA secure_delete = ON")

    def delete(self) -> None:
        execute = self.connection.execute
        execute("DELETE FROM vectors")  # they are not kept by review, and are made again
        if self.whole_app:
            execute("DELETE FROM calls WHERE app = ?", (self.app,))
            execute("DELETE FROM apps WHERE app = ?", (self.app,))
            execute(
                """DELETE FROM imports WHERE key NOT IN (SELECT ifnull(import, 0) FROM versions
                   UNION SELECT ifnull(import, 0) FROM replies)"""
            )
        else:
            ids = execute(f"SELECT id FROM review_ids WHERE review IN ({self.keys})")
            tombstones = [(tombstone(self.app, found),) for (found,) in ids]
            self.connection.executemany("INSERT OR IGNORE INTO erased VALUES (?)", tombstones)
            execute(f"DELETE FROM reviews WHERE key IN ({self.keys})")

    def rewrite_file(self) -> bool:
        """Return False if another command keeps the write-ahead log from being emptied."""
        self.connection.execute("VACUUM")
        return not self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
