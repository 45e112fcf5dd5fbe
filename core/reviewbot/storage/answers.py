"""Saved answers ("for reviews like this, say this"), and the replies that were retired."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fnmatch import fnmatchcase

from reviewbot.errors import ReviewbotError


def in_versions(version: str, wanted: Sequence[str]) -> bool:
    """Version 4.2 includes 4.2.1 and "4.2 (310)", but not 4.20. Naming none includes all."""
    return not wanted or any(
        fnmatchcase(version, each) or fnmatchcase(version, f"{each}[. -]*") for each in wanted
    )


@dataclass(frozen=True)
class Answer:
    like: tuple[str, ...]  # examples of the reviews that it is for
    text: str
    versions: tuple[str, ...] = ()
    until: date | None = None  # its last day
    number: int | None = None

    def expired(self, today: date) -> bool:
        return self.until is not None and today > self.until

    def covers(self, version: str) -> bool:
        return in_versions(version, self.versions)


class Answers:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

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
            for like, text, versions, until, number in self.db.execute(query, (app,))
        ]

    def get(self, app: str, number: int) -> Answer:
        for answer in self.of(app):
            if answer.number == number:
                return answer
        raise ReviewbotError(f"{app} has no saved answer {number}. See `reviewbot answers list`.")

    def unknown(self, app: str, answers: Sequence[Answer]) -> list[Answer]:
        """Those that are not saved yet, without any numbers that they had elsewhere."""
        known = {replace(answer, number=None) for answer in self.of(app)}
        unnumbered = (replace(answer, number=None) for answer in answers)
        return [answer for answer in unnumbered if answer not in known]

    def save(self, app: str, answer: Answer) -> int:
        """Adds it or, if it has a number, replaces that one."""
        self.db.execute("INSERT OR IGNORE INTO apps (app) VALUES (?)", (app,))
        like = "\n".join(" ".join(example.split()) for example in answer.like)
        until = answer.until and answer.until.isoformat()
        row = (answer.number, app, like, answer.text, "\n".join(answer.versions), until)
        return int(
            self.db.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid or 0
        )

    def remove(self, app: str, number: int) -> None:
        self.db.execute("DELETE FROM answers WHERE app = ? AND key = ?", (app, number))

    def retire(self, app: str, text: str) -> None:
        self.db.execute("INSERT OR IGNORE INTO apps (app) VALUES (?)", (app,))
        self.db.execute("INSERT OR IGNORE INTO retired VALUES (?, ?)", (app, text))

    def restore(self, app: str, text: str) -> None:
        self.db.execute("DELETE FROM retired WHERE app = ? AND text = ?", (app, text))
