"""The known issues of each app."""

import sqlite3

from reviewbot.database import statements
from reviewbot.database.queries import ADD_APP
from reviewbot.errors import ReviewbotError
from reviewbot.issues import Issue
from reviewbot.reviews import normalised


class Issues:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def of(self, app: str) -> list[Issue]:
        query = "SELECT body FROM issues WHERE app = ? ORDER BY rowid"
        return [
            Issue.model_validate_json(body) for (body,) in self.connection.execute(query, (app,))
        ]

    def find(self, app: str, name: str) -> Issue | None:
        return next(
            (each for each in self.of(app) if normalised(each.name) == normalised(name)), None
        )

    def get(self, app: str, name: str) -> Issue:
        if issue := self.find(app, name):
            return issue
        names = ", ".join(each.name for each in self.of(app)) or "none"
        raise ReviewbotError(f'{app} has no known issue "{name}". It has: {names}.')

    def save(self, app: str, issue: Issue) -> None:
        """Add the issue, or replace the one with its name."""
        self.connection.execute(ADD_APP, (app,))
        self._record(app, issue.name)
        self.connection.execute(
            "INSERT INTO issues VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body",
            (app, normalised(issue.name), issue.model_dump_json()),
        )

    def remove(self, app: str, name: str) -> None:
        self._record(app, name)
        query = "DELETE FROM issues WHERE app = ? AND name = ?"
        self.connection.execute(query, (app, normalised(name)))

    def _record(self, app: str, name: str) -> None:
        if old := self.find(app, name):
            for text in (text for texts in old.replies.values() for text in texts):
                statements.record(self.connection, app, old.label, text)
