"""The reviews that await a reply, and what the developer has decided about each."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Pair, Reply, Review, edited_since
from reviewbot.storage.merging import fingerprint
from reviewbot.storage.queries import COLUMNS, ONE_OPEN, OPEN, review_of
from reviewbot.storage.uses import record_use


@dataclass(frozen=True)
class Decision:
    review: Review
    text: str | None  # the approved reply; None if it needs none


class Queue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def waiting(self, app: str) -> list[Review]:
        """Those with no decision yet, newest first."""
        return [review for review, decided, _ in self._open(OPEN, app) if not decided]

    def find(self, app: str, key: int, text: str) -> Review:
        """The open review that a client shows with this text."""
        for review, _, _ in self._open(ONE_OPEN, app, key):
            if review.text == text:
                return review
        raise ReviewbotError("That review has changed or been answered. Refresh the list.")

    def decisions(self, app: str) -> list[Decision]:
        return [
            Decision(review, text) for review, decided, text in self._open(OPEN, app) if decided
        ]

    def _open(self, query: str, *values: object) -> Iterator[tuple[Review, bool, str | None]]:
        for row in self.db.execute(query, values):
            review = review_of(row)
            reply, replied_at, text, rating, at, decided, approved = row[COLUMNS:]
            if reply is not None:
                answered = Pair(Review(text, rating, at=at), Reply(reply, replied_at))
                review = replace(review, earlier=edited_since(answered, review))
                if not review.earlier:
                    continue
            yield review, decided, approved

    def decide(self, decision: Decision, offered: Sequence[str] = ()) -> None:
        review = decision.review
        if decision.text:
            record_use(self.db, review.key, decision.text, offered)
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
        self.db.execute("DELETE FROM uses WHERE review = ?", (review.key,))
