"""An import as a whole: all of its files or none, and the way back."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewbot.database import Database
from reviewbot.database.merging import Outcome
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, now


@dataclass(frozen=True)
class Import:
    number: int
    at: int
    what: str
    reviews: Mapping[str, int]  # that it added or changed, by app


def run_import(
    database: Database, what: str, files: Iterable[Iterable[Review]]
) -> list[Counter[Outcome]]:
    with database.transaction():
        number = database.connection.execute(
            "INSERT INTO imports VALUES (NULL, ?, ?)", (now(), what)
        ).lastrowid
        outcomes = [database.add(rows, number) for rows in files]
        if not any(each[Outcome.ADDED] or each[Outcome.UPDATED] for each in outcomes):
            database.connection.execute("DELETE FROM imports WHERE key = ?", (number,))
    return outcomes


def imports(database: Database) -> list[Import]:
    """Those that can be undone, oldest first."""
    query = """
        SELECT import, app, count(*) FROM reviews JOIN
            (SELECT import, review FROM versions UNION SELECT import, review FROM replies)
        ON review = key GROUP BY import, app"""
    counts: dict[int, dict[str, int]] = {}
    for number, app, count in database.connection.execute(query):
        counts.setdefault(number, {})[app] = count
    rows = database.connection.execute("SELECT key, at, what FROM imports ORDER BY key")
    return [
        Import(number, at, what, counts[number]) for number, at, what in rows if number in counts
    ]


def find_import(database: Database, number: int | None) -> Import:
    """With no number, the latest."""
    found = [each for each in imports(database) if number in (None, each.number)]
    if not found:
        raise ReviewbotError("There is no such import to undo. See `reviewbot import --list`.")
    return found[-1]


def undo(database: Database, undone: Import) -> None:
    """A version that a reply from elsewhere answers stays, with its review."""
    database.snapshot("undo")
    connection, number = database.connection, (undone.number,)
    with database.transaction():
        before = {app: _replies(database, app) for app in undone.reviews}
        connection.execute("DELETE FROM replies WHERE import = ?", number)
        connection.execute(
            "DELETE FROM versions WHERE import = ? AND key NOT IN (SELECT answered FROM replies)",
            number,
        )
        connection.execute("DELETE FROM reviews WHERE key NOT IN (SELECT review FROM versions)")
        connection.execute("DELETE FROM imports WHERE key = ?", number)
        database.revise(undone.reviews)
        for app, replies in before.items():
            database.profiles.unlearn(app, replies, _replies(database, app))
            connection.execute(
                """DELETE FROM apps WHERE app = ? AND NOT ? AND app NOT IN
                   (SELECT app FROM reviews UNION SELECT app FROM answers)""",
                (app, database.profiles.is_set(app)),
            )


def _replies(database: Database, app: str) -> str:
    return "\n".join(pair.reply.text for pair in database.history(app).recent().pairs)
