"""An import as a whole: all of its files or none, and the way back."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, now
from reviewbot.storage.merging import Outcome
from reviewbot.store import Store


@dataclass(frozen=True)
class Import:
    number: int
    at: int
    what: str
    reviews: Mapping[str, int]  # that it added or changed, by app


def run_import(
    store: Store, what: str, files: Iterable[Iterable[Review]]
) -> list[Counter[Outcome]]:
    with store.writing():
        number = store.db.execute(
            "INSERT INTO imports VALUES (NULL, ?, ?)", (now(), what)
        ).lastrowid
        outcomes = [store.merge(rows, number) for rows in files]
        if not any(each[Outcome.ADDED] or each[Outcome.UPDATED] for each in outcomes):
            store.db.execute("DELETE FROM imports WHERE key = ?", (number,))
    return outcomes


def imports(store: Store) -> list[Import]:
    """Those that can be undone, oldest first."""
    query = """
        SELECT import, app, count(*) FROM reviews JOIN
            (SELECT import, review FROM versions UNION SELECT import, review FROM replies)
        ON review = key GROUP BY import, app"""
    counts: dict[int, dict[str, int]] = {}
    for number, app, count in store.db.execute(query):
        counts.setdefault(number, {})[app] = count
    rows = store.db.execute("SELECT key, at, what FROM imports ORDER BY key")
    return [
        Import(number, at, what, counts[number]) for number, at, what in rows if number in counts
    ]


def find_import(store: Store, number: int | None) -> Import:
    """With no number, the latest."""
    found = [each for each in imports(store) if number in (None, each.number)]
    if not found:
        raise ReviewbotError("There is no such import to undo. See `reviewbot import --list`.")
    return found[-1]


def undo(store: Store, undone: Import) -> None:
    """A version that a reply from elsewhere answers stays, with its review."""
    store.snapshot("undo")
    db, number = store.db, (undone.number,)
    with store.writing():
        before = {app: _replies(store, app) for app in undone.reviews}
        db.execute("DELETE FROM replies WHERE import = ?", number)
        db.execute(
            "DELETE FROM versions WHERE import = ? AND key NOT IN (SELECT answered FROM replies)",
            number,
        )
        db.execute("DELETE FROM reviews WHERE key NOT IN (SELECT review FROM versions)")
        db.execute("DELETE FROM imports WHERE key = ?", number)
        store.revise(undone.reviews)
        for app, replies in before.items():
            store.profiles.unlearn(app, replies, _replies(store, app))
            db.execute(
                """DELETE FROM apps WHERE app = ? AND NOT ? AND app NOT IN
                   (SELECT app FROM reviews UNION SELECT app FROM answers)""",
                (app, store.profiles.is_set(app)),
            )


def _replies(store: Store, app: str) -> str:
    return "\n".join(pair.reply.text for pair in store.history(app).recent().pairs)
