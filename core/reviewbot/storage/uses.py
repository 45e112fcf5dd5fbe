"""What became of the drafts for each reply that was approved or published. No draft is kept."""

import sqlite3
from collections.abc import Sequence

OUTCOMES = ("as_is", "edited", "ignored")
EDITED_FROM = 0.4  # the share of a draft that must remain


def record_use(
    db: sqlite3.Connection, review: int | None, text: str, offered: Sequence[str]
) -> None:
    from rapidfuzz.distance import Levenshtein  # slow to import

    if not offered or review is None:
        return
    kept = max(Levenshtein.normalized_similarity(text.split(), draft.split()) for draft in offered)
    outcome = "as_is" if kept == 1 else "edited" if kept >= EDITED_FROM else "ignored"
    db.execute("REPLACE INTO uses VALUES (?, ?)", (review, outcome))


def uses_of(db: sqlite3.Connection, app: str) -> dict[str, int]:
    query = """SELECT outcome, count(*) FROM uses JOIN reviews ON key = review
               WHERE app = ? GROUP BY outcome"""
    return dict.fromkeys(OUTCOMES, 0) | dict(db.execute(query, (app,)))
