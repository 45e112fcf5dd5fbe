"""The reviews that await a reply, and what the developer has decided about each."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviewbot.reviews import Pair, Reply, Review, edited_since
from reviewbot.storage.merging import fingerprint
from reviewbot.storage.queries import COLUMNS, OPEN, review_of


@dataclass(frozen=True)
class Decision:
    review: Review
    text: str | None  # the approved reply; None if it needs none


class Queue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def waiting(self, app: str) -> list[Review]:
        """Those with no decision yet, newest first."""
        return [review for review, decided, _ in self._open(app) if not decided]

    def decisions(self, app: str) -> list[Decision]:
        return [Decision(review, text) for review, decided, text in self._open(app) if decided]

    def _open(self, app: str) -> Iterator[tuple[Review, bool, str | None]]:
        for row in self.db.execute(OPEN, (app,)):
            review = review_of(row)
            reply, replied_at, text, rating, at, decided, approved = row[COLUMNS:]
            if reply is not None:
                answered = Pair(Review(text, rating, at=at), Reply(reply, replied_at))
                review = replace(review, earlier=edited_since(answered, review))
                if not review.earlier:
                    continue
            yield review, decided, approved

    def decide(self, decision: Decision) -> None:
        review = decision.review
        self.db.execute(
            "REPLACE INTO decisions VALUES (?, ?, ?, ?)",
            (
                review.key,
                fingerprint(review),
                review.earlier and review.earlier.reply,
                decision.text,
            ),
        )

    def reopen(self, review: Review) -> None:
        self.db.execute("DELETE FROM decisions WHERE review = ?", (review.key,))
