"""A reply that a person approved, and what they saw when they did."""

import re
from dataclasses import dataclass

from reviewbot.reviews import Review, digest, normalised
from reviewbot.spreadsheets import CONTROLS
from reviewbot.storage.merging import store_id
from reviewbot.store import Store

MARK = 10  # hexadecimal digits


def review_mark(review: Review) -> str:
    """The same after a sheet has dropped the control characters."""
    return digest(review.rating, normalised(CONTROLS.sub(" ", review.text)))[:MARK]


def reply_mark(text: str) -> str:
    """The same after Play has stripped any HTML, and a spreadsheet changed the line breaks."""
    return digest(normalised(re.sub(r"<[^<>]*>", "", text)))[:MARK]


def earlier_mark(review: Review) -> str:
    return reply_mark(review.earlier.reply) if review.earlier else ""


@dataclass(frozen=True)
class Approved:
    review: Review
    text: str
    seen: str  # the review's mark
    replaces: str = ""  # the mark of the earlier reply that was on show

    @property
    def id(self) -> str:
        return store_id(self.review)


def from_inbox(store: Store, app: str) -> list[Approved]:
    return [
        Approved(
            review,
            decision.text,
            review_mark(review),
            earlier_mark(review),
        )
        for decision in store.queue.decisions(app)
        if decision.text is not None and (review := decision.review)
    ]
