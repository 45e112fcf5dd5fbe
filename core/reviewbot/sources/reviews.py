"""Holds a file's reviews on disk, so that a million take no more memory than a thousand."""

import html
import pickle
import re
import tempfile
import unicodedata
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Review, Store
from reviewbot.sources import dates, limits
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import Source
from reviewbot.sources.tables import Row, read_rows

CHUNK = 1000


class Spool:
    def __init__(self, reviews: Iterable[Review]) -> None:
        self.file = tempfile.SpooledTemporaryFile(200_000)  # noqa: SIM115 (it closes with the spool)
        weakref.finalize(self, self.file.close)
        self.starts: list[int] = []
        self.count, rest = 0, iter(reviews)
        while chunk := list(islice(rest, CHUNK)):
            self.starts.append(self.file.tell())
            self.count += len(chunk)
            pickle.dump(chunk, self.file)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Review]:
        for start in self.starts:
            self.file.seek(start)
            yield from pickle.load(self.file)


ID_IN_LINK = re.compile(r"reviewid=([^&#]+)", re.IGNORECASE)
STARS = re.compile(
    r"([1-5])(?:[.,]0+)?(?:e\+?0+)?\s*(?:/\s*5|stars?|★)?|([★⭐]{1,5})☆*", re.IGNORECASE
)
COUNT = re.compile(r"([0-9]{1,9})(?:[.,]00?)?")
EMPTY_CELLS = {"nan", "null", "none", "n/a", "#n/a", "na", "-", "\\n"}


REASONS_KEPT = 100


@dataclass
class ReviewFile:
    name: str
    path: Path
    reviews: Spool = field(default_factory=lambda: Spool(()))
    apps: set[str] = field(default_factory=set)
    ratings_alone: int = 0
    skipped: int = 0
    reasons: dict[int, str] = field(default_factory=dict)  # by line, for the first ones skipped


@dataclass(frozen=True)
class Reading:
    """How to read a command's files."""

    encoding: str = "utf-8"
    columns: Columns = field(default_factory=Columns)
    with_replies: bool = False
    app: Callable[[], str] = str  # for a row that names none


def read_file(path: Path, reading: Reading | None = None) -> ReviewFile:
    return read_source(Source.of(path), reading or Reading())


def read_source(source: Source, reading: Reading) -> ReviewFile:
    file = ReviewFile(source.name, source.path)
    required = ("text", "rating", "reply") if reading.with_replies else ("text", "rating")
    rows = partial(read_rows, source, required, reading.encoding, reading.columns)

    @cache
    def days_lead() -> bool:
        try:
            return dates.day_first(_cell(row, p) for row in rows() for p in ("at", "replied_at"))
        except ValueError as error:
            raise ReviewbotError(f"In {file.name}, {error}. Write dates as 2024-12-31.") from error

    def reviews() -> Iterator[Review]:
        for row in rows():
            try:
                review = review_in(row, days_lead)
            except ValueError as error:
                file.skipped += 1
                if file.skipped <= REASONS_KEPT:
                    file.reasons[row.line] = str(error)
                continue
            if review.text:
                review = review if review.app else replace(review, app=reading.app())
                file.apps.add(review.app)
                yield review
            else:
                file.ratings_alone += 1

    file.reviews = Spool(reviews())
    if file.skipped and not file.reviews:
        line, reason = next(iter(file.reasons.items()))
        raise ReviewbotError(f"No row of {file.name} could be read. Mend line {line}: {reason}.")
    return file


def review_in(row: Row, days_lead: Callable[[], bool] = bool) -> Review:
    """Raises ValueError with the reason, if the row is not a review."""
    if row.overflows:
        raise ValueError(
            "it has more cells than the header; text with a comma needs quotes"
            if row.cells
            else "a value is a list or an object"
        )
    if max(map(len, row.cells.values()), default=0) > limits.CELL:
        raise ValueError(f"a cell has over {limits.CELL:,} characters")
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
        store=_marketplace(row),
        reply=Reply(reply, _date(row, "replied_at", days_lead)) if reply else None,
        thumbs_up=int(votes[1]) if (votes := COUNT.fullmatch(_cell(row, "thumbs_up"))) else None,
    )


def _marketplace(row: Row) -> Store:
    """Only Apple's ids for apps are numbers."""
    named = re.search(r"app.?store|apple|ios|itunes", _cell(row, "store"), re.IGNORECASE)
    return Store.APP_STORE if named or _cell(row, "app").isdigit() else Store.PLAY


def _cell(row: Row, part: str) -> str:
    value = unicodedata.normalize("NFKC", row.cells.get(part, ""))
    return "" if value.casefold() in EMPTY_CELLS else value


def _prose(row: Row, part: str) -> str:
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", row.cells.get(part, "")))
    text = text.replace("\xa0", " ")
    # Only these, or "&region=" in a link would turn into "®ion=".
    return re.sub("&(?:lt|gt|amp|quot|#39);", lambda found: html.unescape(found[0]), text)


def _date(row: Row, part: str, days_lead: Callable[[], bool]) -> int | None:
    try:
        return dates.milliseconds(_cell(row, part), days_lead)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{row.cells[part][:40]!r} is not a date") from error
