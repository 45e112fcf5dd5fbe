"""A reply that a person approved, and digests of what they saw when they did."""

from dataclasses import dataclass

from reviewbot.database.merging import store_id
from reviewbot.reviews import HTML_TAG, Decision, Review, digest, normalised
from reviewbot.spreadsheets import CONTROLS

MARK = 10  # hexadecimal digits


def review_mark(review: Review) -> str:
    """Return a digest that is the same after a sheet has dropped the control characters."""
    return digest(review.rating, normalised(CONTROLS.sub(" ", review.text)))[:MARK]


def reply_mark(text: str) -> str:
    """Return a digest that is the same without HTML, which Play strips, or other line breaks."""
    return digest(normalised(HTML_TAG.sub("", text)))[:MARK]


def earlier_mark(review: Review) -> str:
    return reply_mark(review.earlier.reply) if review.earlier else ""


@dataclass(frozen=True)
class Approved:
    review: Review
    text: str
    seen: str  # the review's mark
    replaces: str = ""  # the mark of the earlier reply that was shown with it
    decision: Decision | None = None  # None for one from a sheet

    @classmethod
    def of(cls, decision: Decision) -> "Approved":
        review, earlier = decision.review, decision.replaces
        replaces = reply_mark(earlier) if earlier else ""
        return cls(review, decision.text or "", review_mark(review), replaces, decision)

    @property
    def id(self) -> str:
        return store_id(self.review)
