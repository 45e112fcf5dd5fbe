"""Saved answers ("for reviews like this, say this"), and the sentences retired or kept."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from reviewbot.database import statements
from reviewbot.database.queries import ADD_APP
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer, Reach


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
        self._record(app, answer.number)
        like = "\n".join(" ".join(example.split()) for example in answer.like)
        until = answer.until and answer.until.isoformat()
        row = (answer.number, app, like, answer.text, "\n".join(answer.versions), until)
        return int(
            self.connection.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid
            or 0
        )

    def remove(self, app: str, number: int) -> None:
        self._record(app, number)
        self.connection.execute("DELETE FROM answers WHERE app = ? AND key = ?", (app, number))

    def _record(self, app: str, number: int | None) -> None:
        for old in self.of(app) if number else ():
            if old.number == number:
                statements.record(self.connection, app, old.label, old.text)

    def retired(self, app: str) -> dict[str, Reach]:
        query = "SELECT text, reach FROM retired WHERE app = ? ORDER BY rowid"
        return {text: Reach(reach) for text, reach in self.connection.execute(query, (app,))}

    def retire(self, app: str, text: str, reach: Reach = Reach.WORDS) -> None:
        self.connection.execute(ADD_APP, (app,))
        self.connection.execute("REPLACE INTO retired VALUES (?, ?, ?)", (app, text, reach))

    def unretire(self, app: str, text: str) -> None:
        self.connection.execute("DELETE FROM retired WHERE app = ? AND text = ?", (app, text))

    def kept(self, app: str) -> dict[str, str]:
        query = "SELECT text, wording FROM kept WHERE app = ? ORDER BY rowid"
        return dict(self.connection.execute(query, (app,)))

    def keep(self, app: str, text: str, wording: str) -> None:
        self.connection.execute(ADD_APP, (app,))
        self.connection.execute("REPLACE INTO kept VALUES (?, ?, ?)", (app, text, wording))

    def unkeep(self, app: str, text: str) -> None:
        self.connection.execute("DELETE FROM kept WHERE app = ? AND text = ?", (app, text))
