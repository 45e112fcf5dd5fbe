"""Imports all of a command's files or none, lists past imports, and undoes one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewbot.database import Database
from reviewbot.database.merging import Outcome
from reviewbot.database.ratings import add_ratings
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, now

REVIEWS_BY_IMPORT = """
    SELECT import, app, count(*) FROM reviews JOIN
        (SELECT import, review FROM versions UNION SELECT import, review FROM replies)
    ON review = key GROUP BY import, app"""
RATINGS_BY_IMPORT = "SELECT import, app, count(*) FROM ratings GROUP BY import, app"


@dataclass(frozen=True)
class Import:
    number: int
    at: int
    what: str
    reviews: Mapping[str, int]  # that it added or changed, by app
    ratings: Mapping[str, int]  # with no text, that it added


@dataclass(frozen=True)
class Outcomes:
    """What became of each file's reviews, and of its ratings with no text."""

    reviews: list[Counter[Outcome]]
    ratings: list[Counter[Outcome]]
    number: int | None  # None if nothing changed


def run_import(
    database: Database,
    what: str,
    files: Iterable[Iterable[Review]],
    ratings: Iterable[Iterable[Review]] = (),
) -> Outcomes:
    """Add each file's reviews and ratings, and record the import if it changed anything."""
    with database.transaction():
        number = database.connection.execute(
            "INSERT INTO imports VALUES (NULL, ?, ?)", (now(), what)
        ).lastrowid
        of_reviews = [database.add(rows, number) for rows in files]
        of_ratings = [add_ratings(database, rows, number) for rows in ratings]
        total = sum((*of_reviews, *of_ratings), Counter[Outcome]())
        if not (total[Outcome.ADDED] or total[Outcome.UPDATED]):
            database.connection.execute("DELETE FROM imports WHERE key = ?", (number,))
            number = None
    return Outcomes(of_reviews, of_ratings, number)


def imports(database: Database) -> list[Import]:
    """Return the imports that can be undone, oldest first."""
    reviews, ratings = _counts(database, REVIEWS_BY_IMPORT), _counts(database, RATINGS_BY_IMPORT)
    rows = database.connection.execute("SELECT key, at, what FROM imports ORDER BY key")
    return [
        Import(number, at, what, reviews[number], ratings[number])
        for number, at, what in rows
        if reviews[number] or ratings[number]
    ]


def find_import(database: Database, number: int | None) -> Import:
    """Return the import with this number, or with None the latest."""
    found = [each for each in imports(database) if number in (None, each.number)]
    if not found:
        raise ReviewbotError("There is no such import to undo. See `reviewbot import --list`.")
    return found[-1]


def undo(database: Database, undone: Import) -> None:
    """Remove what the import added, except a version that a reply from elsewhere answers."""
    database.snapshot("undo")
    connection, number = database.connection, (undone.number,)
    with database.transaction():
        before = {app: _replies(database, app) for app in {*undone.reviews, *undone.ratings}}
        connection.execute("DELETE FROM replies WHERE import = ?", number)
        connection.execute(
            "DELETE FROM versions WHERE import = ? AND key NOT IN (SELECT answered FROM replies)",
            number,
        )
        connection.execute("DELETE FROM reviews WHERE key NOT IN (SELECT review FROM versions)")
        connection.execute("DELETE FROM ratings WHERE import = ?", number)
        connection.execute("DELETE FROM imports WHERE key = ?", number)
        database.revise(undone.reviews)
        for app, replies in before.items():
            database.profiles.unlearn(app, replies, _replies(database, app))
            connection.execute(
                """DELETE FROM apps WHERE app = ? AND NOT ? AND app NOT IN
                   (SELECT app FROM reviews UNION SELECT app FROM ratings
                    UNION SELECT app FROM answers UNION SELECT app FROM issues
                    UNION SELECT app FROM articles)""",
                (app, database.profiles.is_set(app)),
            )


def _counts(database: Database, query: str) -> dict[int, dict[str, int]]:
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for number, app, count in database.connection.execute(query):
        counts[number][app] = count
    return counts


def _replies(database: Database, app: str) -> str:
    return "\n".join(pair.reply.text for pair in database.history(app).recent().pairs)
