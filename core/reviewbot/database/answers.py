"""Saved answers ("for reviews like this, say this"), and the replies that were retired."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from reviewbot.database.queries import ADD_APP
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer


class Answers:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def of(self, app: str) -> list[Answer]:
        query = (
            "SELECT examples, text, versions, until, key FROM answers WHERE app = ? ORDER BY key"
        )
        return [
            Answer(
                tuple(like.splitlines()),
                text,
                tuple(versions.splitlines()),
                until and date.fromisoformat(until),
                number,
            )
            for like, text, versions, until, number in self.connection.execute(query, (app,))
        ]

    def get(self, app: str, number: int) -> Answer:
        for answer in self.of(app):
            if answer.number == number:
                return answer
        raise ReviewbotError(f"{app} has no saved answer {number}. See `reviewbot answers list`.")

    def unknown(self, app: str, answers: Sequence[Answer]) -> list[Answer]:
        """Return those that are not saved yet, without any numbers that they had elsewhere."""
        known = {replace(answer, number=None) for answer in self.of(app)}
        unnumbered = (replace(answer, number=None) for answer in answers)
        return [answer for answer in unnumbered if answer not in known]

    def save(self, app: str, answer: Answer) -> int:
        """Add the answer or, if it has a number, replace that one. Return its number."""
        self.connection.execute(ADD_APP, (app,))
        like = "\n".join(" ".join(example.split()) for example in answer.like)
        until = answer.until and answer.until.isoformat()
        row = (answer.number, app, like, answer.text, "\n".join(answer.versions), until)
        return int(
            self.connection.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid
            or 0
        )

    def remove(self, app: str, number: int) -> None:
        self.connection.execute("DELETE FROM answers WHERE app = ? AND key = ?", (app, number))

    def retired(self, app: str) -> list[str]:
        query = "SELECT text FROM retired WHERE app = ? ORDER BY rowid"
        return [text for (text,) in self.connection.execute(query, (app,))]

    def retire(self, app: str, text: str) -> None:
        self.connection.execute(ADD_APP, (app,))
        self.connection.execute("INSERT OR IGNORE INTO retired VALUES (?, ?)", (app, text))

    def unretire(self, app: str, text: str) -> None:
        self.connection.execute("DELETE FROM retired WHERE app = ? AND text = ?", (app, text))
