"""Reads the approved rows of a sheet of drafts, and catches the damage that spreadsheets do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.publishing.approvals import MARK, Approved, earlier_mark, reply_mark, review_mark
from reviewbot.reviews import Review, Store, digest, normalised
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import Source
from reviewbot.sources.tables import read_rows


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


DRAFTS = ("draft_1", "draft_2", "draft_3")
NEEDED = ("id", "app", "rating", "text", "approved", "draft_1", "seal")
PARTS = {name: (name.replace("_", ""),) for name in (*NEEDED, *DRAFTS, "author", "store")}
YES = {"yes", "y", "x", "ok", "true", "approved", "approve", "✓", "✔", "✅"}
NO = {"", "no", "n", "false", "0", "-"}
LOST_SIGN = re.compile(r"\?\?|\w\?\w|[.!,] ?\?|\ufffd")


@dataclass(frozen=True)
class SheetRow:
    line: int
    review: Review
    approved: str
    drafts: tuple[str, ...]
    seal: Seal | None

    def places(self) -> Iterator[tuple[int, str, bool]]:
        """Each draft's column and mark, and whether it was written for this row."""
        own = {mark for mark, _ in self.seal.drafts} if self.seal else set()
        for column, text in enumerate(self.drafts):
            if text:
                yield column, (mark := reply_mark(text)), mark in own

    def lost_signs(self) -> bool:
        """Whether some text is as it was but for its emoji or letters, and has a ? instead."""
        if not self.seal:
            return False
        changed = [
            text
            for text, (mark, rough) in zip(self.drafts, self.seal.drafts, strict=False)
            if outline(text) == rough and reply_mark(text) != mark
        ]
        if (
            row_outline(self.review) == self.seal.row
            and review_mark(self.review) != self.seal.review
        ):
            changed.append(self.review.text)
        return any(re.search(r"\?(?!$)|\W\?", text) for text in changed)


def sheet_rows(path: Path, encoding: str) -> list[SheetRow]:
    columns = Columns(usual=PARTS)
    columns.advice = "Publish a sheet that `reviewbot draft --output` wrote, with all its columns."
    rows = []
    for row in read_rows(Source.of(path), NEEDED, encoding, columns):
        cells = dict.fromkeys(PARTS, "") | {
            k: v.replace("\r\n", "\n") for k, v in row.cells.items()
        }
        stars = re.match(r"\d", cells["rating"])
        review = Review(
            cells["text"],
            int(stars[0]) if stars else None,
            cells["app"],
            cells["id"],
            cells["author"],
        )
        if cells["store"] == Store.APP_STORE:
            review = replace(review, store=Store.APP_STORE)
        approved = re.sub(r"[.,]0+$|\ufe0f", "", normalised(cells["approved"]))
        seal = None if row.overflows else Seal.parse(cells["seal"])
        rows.append(
            SheetRow(row.line, review, approved, tuple(cells[name] for name in DRAFTS), seal)
        )
    return rows


def worked_on(path: Path) -> bool:
    """Whether it is a sheet of drafts with someone's edits or approvals."""
    try:
        rows = sheet_rows(path, "utf-8")
    except ReviewbotError:  # such as one that Excel saved in a legacy code page
        with path.open("rb") as file:
            return b"approved" in file.readline(1000)
    return any(row.approved or not all(own for *_, own in row.places()) for row in rows)


class Sheet:
    def __init__(self, rows: Sequence[SheetRow]) -> None:
        self.rows = rows
        self.written = {mark for row in rows if row.seal for mark, _ in row.seal.drafts}
        self.damaged = any(row.lost_signs() for row in rows)
        self.names = {row.review.author.split()[0] for row in rows if row.review.author.strip()}
        moved = [
            c for row in rows for c, mark, own in row.places() if mark in self.written and not own
        ]
        # One stray draft may have been pasted. Two in a column were sorted, edited ones with them.
        self.sorted = {column for column in moved if moved.count(column) > 1}

    def approved(self) -> tuple[list[Approved], list[str]]:
        """What may be sent, and why each other approved row may not."""
        found, problems = [], []
        for row in self.rows:
            try:
                if row.approved not in NO:
                    found.append(self._approval(row))
            except ReviewbotError as error:
                problems.append(f"Line {row.line}: {error}.")
        return found, problems

    def _approval(self, row: SheetRow) -> Approved:
        if row.approved not in {*YES, "1", "2", "3"}:
            raise ReviewbotError(f"`approved` is {row.approved[:20]!r}; write yes, 1, 2 or 3")
        column = 0 if row.approved in YES else int(row.approved) - 1
        text, seal = row.drafts[column], row.seal
        if not seal or row_outline(row.review) != seal.row:
            raise ReviewbotError("the review no longer matches its id; a cell was changed or moved")
        if review_mark(row.review) != seal.review and "?" not in row.review.text:
            raise ReviewbotError("the review no longer matches its id; its text was changed")
        if reply_mark(text) not in {mark for mark, _ in seal.drafts} and text:
            self._check_edited(row, column)
        return Approved(row.review, text, seal.review, seal.replaces)

    def _check_edited(self, row: SheetRow, column: int) -> None:
        text = row.drafts[column]
        if column in self.sorted or reply_mark(text) in self.written:
            raise ReviewbotError(
                "the reply was written for another row; was one column sorted alone?"
            )
        called = set(re.findall(r"(?:^\W*\w+,? |, )(\w+)[,!.]", text)) & self.names
        if strangers := called - {*row.review.author.split()}:
            raise ReviewbotError(
                f"the reply greets {min(strangers)}, who wrote another row's review"
            )
        if LOST_SIGN.search(re.sub(r"\S+/\S+", " ", text)) or (self.damaged and "?" in text):
            raise ReviewbotError(
                "emoji or letters seem to have turned into ?; mend them, and save it as xlsx"
            )
