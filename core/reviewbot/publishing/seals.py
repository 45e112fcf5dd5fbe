"""A sheet's `seal` cell, by which `publish` sees what a spreadsheet did to the row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.publishing.approved import MARK, earlier_mark, reply_mark, review_mark
from reviewbot.reviews import Review, digest


def outline(*parts: object) -> str:
    """What survives a legacy code page, which turns all else into question marks."""
    return digest(*(re.sub("[^A-Za-z0-9]", "", str(part)) for part in parts))[:MARK]


def row_outline(review: Review) -> str:
    return outline(review.app, review.id.lstrip("0"), review.rating, review.text)


@dataclass(frozen=True)
class Seal:
    review: str
    row: str
    replaces: str
    drafts: tuple[tuple[str, str], ...]  # each one's mark and outline

    @classmethod
    def of(cls, review: Review, drafts: Sequence[str]) -> "Seal":
        return cls(
            review_mark(review),
            row_outline(review),
            earlier_mark(review),
            tuple((reply_mark(text), outline(text)) for text in drafts),
        )

    @classmethod
    def parse(cls, cell: str) -> "Seal | None":
        if not re.fullmatch(r"s(?::[0-9a-f]*){3}(?:(?::[0-9a-f]+){2})*", cell):
            return None
        _, review, row, replaces, *rest = cell.split(":")
        return cls(review, row, replaces, tuple(zip(rest[::2], rest[1::2], strict=True)))

    def __str__(self) -> str:
        drafts = (mark for draft in self.drafts for mark in draft)
        return ":".join(["s", self.review, self.row, self.replaces, *drafts])
