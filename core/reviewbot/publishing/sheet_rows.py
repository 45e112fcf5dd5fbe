"""The rows of a drafts sheet, as `draft` writes them and as they come back from a spreadsheet.

Two columns are there for checking. `seal` has checksums of a row's review and drafts, which show
cells that were moved or changed. `encoding_check` has a few letters and an emoji, which show what
an encoding did to the file, and so to the text that a person typed into it.
"""

import re
import unicodedata
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reviewbot.errors import ReviewbotError
from reviewbot.publishing.approvals import MARK, earlier_mark, reply_mark, review_mark
from reviewbot.reviews import Review, Store, digest, normalised
from reviewbot.sources import dates
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import Source
from reviewbot.sources.tables import read_rows
from reviewbot.spreadsheets import CONTROLS, date_cell

if TYPE_CHECKING:
    from reviewbot.drafting.draft import Draft
    from reviewbot.triage.analysis import Analysis, Triaged

DRAFTS = ("draft_1", "draft_2", "draft_3")
HEADER = (
    *("id", "app", "store", "date", "version", "language", "subject", "author", "rating", "text"),
    *("flags", "approved"),
    *(f"{part}_{n}" for n in (1, 2, 3) for part in ("draft", "checks", "confidence", "source")),
    *("helpfulness", "earlier_reply", "encoding_check", "seal"),
)
REQUIRED = ("id", "app", "rating", "text", "approved", "draft_1", "seal")
OPTIONAL = ("draft_2", "draft_3", "author", "store", "date", "encoding_check")
PARTS = {name: (name.replace("_", ""),) for name in (*REQUIRED, *OPTIONAL)}
CHOICES = {"approved": ("yes", "1", "2", "3", "no")}

PROBE = "[éśЖΩ🙂]"  # no code page has all of these, and nearly every one has some
ACCENTED_NAME = "+"  # follows the probe if the author's name has more than ASCII


def outline(*parts: object) -> str:
    """Return a checksum of the ASCII letters and digits, which every encoding keeps."""
    return digest(*(re.sub("[^A-Za-z0-9]", "", str(part)) for part in parts))[:MARK]


def row_outline(review: Review) -> str:
    return outline(review.app, review.id.lstrip("0"), review.rating, review.text)


@dataclass(frozen=True)
class Checksums:
    """The checksums in a row's last column."""

    review: str
    row: str
    replaces: str
    drafts: tuple[tuple[str, str], ...]  # each one's mark and outline

    @classmethod
    def of(cls, review: Review, drafts: Sequence[str]) -> "Checksums":
        return cls(
            review_mark(review),
            row_outline(review),
            earlier_mark(review),
            tuple((reply_mark(CONTROLS.sub(" ", text)), outline(text)) for text in drafts),
        )

    @classmethod
    def parse(cls, cell: str) -> "Checksums | None":
        if not re.fullmatch(r"s(?::[0-9a-f]*){3}(?:(?::[0-9a-f]+){2})*", cell):
            return None
        _, review, row, replaces, *rest = cell.split(":")
        return cls(review, row, replaces, tuple(zip(rest[::2], rest[1::2], strict=True)))

    def __str__(self) -> str:
        drafts = (mark for draft in self.drafts for mark in draft)
        return ":".join(["s", self.review, self.row, self.replaces, *drafts])


def drafts_table(
    drafted: Iterable[tuple["Analysis | Triaged", Sequence["Draft"]]],
) -> Iterator[list[str]]:
    """Yield the header, then a row for each review."""
    yield list(HEADER)
    for analysis, drafts in drafted:
        review = analysis.review
        cells = {name: getattr(review, name) for name in ("id", "app", "store", "version")} | {
            "date": date_cell(review.at),
            "language": analysis.language,
            "subject": analysis.subject,
            "author": review.author,
            "rating": review.rating or "",
            "text": review.text,
            "flags": " ".join(analysis.flags),
            "helpfulness": analysis.helpfulness,
            "earlier_reply": review.earlier.reply if review.earlier else "",
            "encoding_check": PROBE if review.author.isascii() else PROBE + ACCENTED_NAME,
            "seal": Checksums.of(review, [draft.text for draft in drafts]),
        }
        for number, draft in enumerate(drafts, 1):
            cells[f"draft_{number}"] = draft.text
            cells[f"checks_{number}"] = " ".join(draft.checks)
            cells[f"confidence_{number}"] = draft.confidence
            cells[f"source_{number}"] = (
                f"{draft.source}: {draft.origin}" if draft.origin else draft.source
            )
        yield [str(cells.get(name, "")) for name in HEADER]


def is_drafts_sheet(path: Path) -> bool:
    """Tell whether a file has a table of drafts, in any encoding and whatever was added to it."""
    try:
        # The header is ASCII, and this encoding reads any bytes.
        rows = read_rows(
            Source.of(path), ("approved", "draft_1"), "iso-8859-15", Columns(usual=PARTS)
        )
        list(rows)
    except ReviewbotError:
        with path.open("rb") as file:  # such as one with an unclosed quotation mark
            header = file.readline(1000)
        return b"approved" in header and b"draft_1" in header
    return True


class SavedAs(Enum):
    UNICODE = auto()  # a workbook, or CSV with a byte order mark
    UNMARKED = auto()  # UTF-8 with no such mark, which Excel opens and saves as a code page
    CODE_PAGE = auto()

    @classmethod
    def of(cls, path: Path, encoding: str) -> "SavedAs":
        with path.open("rb") as file:
            marked = file.read(3).startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE))
        if marked or path.suffix.lower() == ".xlsx":
            return cls.UNICODE
        return cls.UNMARKED if "utf" in encoding.lower() else cls.CODE_PAGE


@dataclass(frozen=True)
class SheetRow:
    line: int
    review: Review
    approved: str
    drafts: tuple[str, ...]
    checksums: Checksums | None
    probe: str  # what is left of PROBE; empty in a sheet from an older version
    saved_as: SavedAs

    def is_unedited(self, text: str) -> bool:
        return (
            self.checksums is not None
            and (reply_mark(text), outline(text)) in self.checksums.drafts
        )

    def foreign_marks(self) -> Iterator[tuple[int, str]]:
        """Yield the column and the mark of each draft that was not written for this row."""
        own = {mark for mark, _ in self.checksums.drafts} if self.checksums else set()
        for column, text in enumerate(self.drafts):
            if text and (mark := reply_mark(text)) not in own:
                yield column, mark


def sheet_rows(path: Path, encoding: str) -> list[SheetRow]:
    columns = Columns(usual=PARTS)
    columns.advice = (
        "Publish a sheet that `reviewbot draft --output` wrote, with all its columns. "
        "The last one, `seal`, ties each reply to its review."
    )
    rows = list(read_rows(Source.of(path), REQUIRED, encoding, columns))
    days = [row.cells.get("date", "") for row in rows]
    saved_as = SavedAs.of(path, encoding)
    found = []
    for row, at in zip(rows, _times(days), strict=True):
        cells = {part: row.cells.get(part, "").replace("\r\n", "\n") for part in PARTS}
        stars = re.match(r"\d", cells["rating"])
        review = Review(
            cells["text"],
            int(stars[0]) if stars else None,
            cells["app"],
            cells["id"],
            cells["author"],
            at,
            store=Store.APP_STORE if cells["store"].lower() == Store.APP_STORE else Store.PLAY,
        )
        approved = re.sub(r"[.,]0+$|\ufe0f", "", normalised(cells["approved"]))
        drafts = tuple(cells[name] for name in DRAFTS)
        checksums = None if row.overflows else Checksums.parse(cells["seal"])
        probe = cells["encoding_check"]
        found.append(SheetRow(row.line, review, approved, drafts, checksums, probe, saved_as))
    return list(map(_composed, found))


def _times(cells: Sequence[str]) -> Iterator[int | None]:
    """Read a column of dates. Yield None for one that is unreadable or ambiguous."""
    try:
        orders = [dates.order_of(cells)[0]]
    except ValueError:
        orders = [dates.Order.DAY_FIRST, dates.Order.MONTH_FIRST]
    for cell in cells:
        times = {_time(cell, order) for order in orders}
        yield times.pop() if len(times) == 1 else None


def _time(cell: str, order: dates.Order) -> int | None:
    try:
        return dates.milliseconds(cell, lambda: order)
    except (ValueError, OverflowError):
        return None


def _composed(row: SheetRow) -> SheetRow:
    """Join letters and their accents again, since some programs save them apart."""
    compose = partial(unicodedata.normalize, "NFC")
    review = row.review
    if row.checksums and row_outline(review) != row.checksums.row:
        review = replace(review, text=compose(review.text), app=compose(review.app))
    return replace(
        row,
        review=replace(review, author=compose(review.author)),
        drafts=tuple(text if row.is_unedited(text) else compose(text) for text in row.drafts),
        probe=compose(row.probe),
    )
