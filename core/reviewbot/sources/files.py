"""Reads reviews from Play Console exports and from a developer's own tables."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote
from xml.sax.saxutils import unescape

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Review
from reviewbot.sources import dates
from reviewbot.sources.table import Row, read_rows

MAX_CELL = 10_000  # the stores allow reviews and replies of up to about 6,000
ID_IN_LINK = re.compile(r"reviewid=([^&#]+)", re.IGNORECASE)
STARS = re.compile(
    r"([1-5])(?:[.,]0+)?(?:e\+?0+)?\s*(?:/\s*5|stars?|★)?|([★⭐]{1,5})☆*", re.IGNORECASE
)
EMPTY_CELLS = {"nan", "null", "none", "n/a", "#n/a", "na", "-", "\\n"}


@dataclass(frozen=True)
class ReviewFile:
    path: Path
    reviews: list[Review] = field(default_factory=list)
    ratings_alone: list[int] = field(default_factory=list)  # line numbers
    skipped: dict[int, str] = field(default_factory=dict)  # line number to reason


def read_file(path: Path, *, with_replies: bool = False, encoding: str = "utf-8") -> ReviewFile:
    required = ("text", "rating", "reply") if with_replies else ("text", "rating")
    rows = read_rows(path, required, encoding)
    try:
        days_lead = dates.day_first(_cell(row, p) for row in rows for p in ("at", "replied_at"))
    except ValueError as error:
        raise ReviewbotError(f"In {path.name}, {error}. Write dates as 2024-12-31.") from error
    file = ReviewFile(path)
    for row in rows:
        try:
            review = _review(row, days_lead)
        except ValueError as error:
            file.skipped[row.line] = str(error)
            continue
        if review.text:
            file.reviews.append(review)
        else:
            file.ratings_alone.append(row.line)
    if file.skipped and not file.reviews:
        line, reason = next(iter(file.skipped.items()))
        raise ReviewbotError(f"No row of {path.name} could be read. Mend line {line}: {reason}.")
    return file


def _review(row: Row, days_lead: bool) -> Review:
    if row.overflows:
        raise ValueError("it has more cells than the header; text with a comma needs quotes")
    if max(map(len, row.cells.values()), default=0) > MAX_CELL:
        raise ValueError(f"a cell has over {MAX_CELL:,} characters")
    stars = STARS.fullmatch(_cell(row, "rating").replace("\ufe0f", ""))
    if not stars:
        raise ValueError(f"the rating {row.cells.get('rating', '')[:20]!r} is not 1 to 5")
    linked = ID_IN_LINK.search(_cell(row, "link"))
    reply = _prose(row, "reply") if _cell(row, "reply") else ""
    return Review(
        text="\n".join(filter(None, (_prose(row, "title"), _prose(row, "text")))),
        rating=int(stars[1]) if stars[1] else len(stars[2]),
        app=_cell(row, "app"),
        id=row.cells.get("id") or (unquote(linked[1]) if linked else ""),
        author=_prose(row, "author"),
        at=_date(row, "at", days_lead),
        language=_cell(row, "language"),
        version=_cell(row, "version"),
        reply=Reply(reply, _date(row, "replied_at", days_lead)) if reply else None,
    )


def _cell(row: Row, part: str) -> str:
    value = unicodedata.normalize("NFKC", row.cells.get(part, ""))
    return "" if value.casefold() in EMPTY_CELLS else value


def _prose(row: Row, part: str) -> str:
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", row.cells.get(part, "")))
    text = text.replace("\xa0", " ")
    # Not html.unescape, which turns "&region=" in a link into "®ion=".
    return unescape(text, {"&quot;": '"', "&#39;": "'"})


def _date(row: Row, part: str, days_lead: bool) -> int | None:
    try:
        return dates.milliseconds(_cell(row, part), days_lead)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{row.cells[part][:40]!r} is not a date") from error
