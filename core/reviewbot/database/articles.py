"""The help articles of each app, by the file or folder that they were read from."""

import sqlite3
from collections.abc import Sequence

from reviewbot.database.queries import ADD_APP
from reviewbot.profile import Article
from reviewbot.reviews import now


class Articles:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def of(self, app: str) -> list[Article]:
        query = "SELECT body FROM articles WHERE app = ? ORDER BY key"
        return [
            Article.model_validate_json(body) for (body,) in self.connection.execute(query, (app,))
        ]

    def revision(self, app: str) -> tuple[int, int]:
        """Return a value that changes with the app's articles, and is quick to read."""
        query = "SELECT count(*), total(stamp) FROM articles WHERE app = ?"
        count, total = self.connection.execute(query, (app,)).fetchone()
        return count, int(total)

    def added_at(self, app: str, path: str) -> int:
        query = "SELECT min(at) FROM articles WHERE app = ? AND path = ?"
        return int(self.connection.execute(query, (app, path)).fetchone()[0] or now())

    def replace(self, app: str, path: str, articles: Sequence[Article]) -> None:
        """Put these in place of all that came from one file."""
        self.connection.execute(ADD_APP, (app,))
        at = self.added_at(app, path)
        self.connection.execute("DELETE FROM articles WHERE app = ? AND path = ?", (app, path))
        self.connection.executemany(
            "INSERT INTO articles VALUES (NULL, ?, ?, ?, random() % 1000000000, ?)",
            [(app, path, at, article.model_dump_json()) for article in articles],
        )
