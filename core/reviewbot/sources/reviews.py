"""Turns a file's rows into reviews and ratings, and records what it could not read."""

import html
import pickle
import re
import tempfile
import unicodedata
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Review, Store
from reviewbot.sources import dates, limits
from reviewbot.sources.cells import NULLS, SPREADSHEET_ERROR, stars_in, store_in, value_of
from reviewbot.sources.columns import Columns, Layout
from reviewbot.sources.files import Source
from reviewbot.sources.objects import NESTED
from reviewbot.sources.tables import Row, read_rows

CHUNK = 1000  # reviews that a spool holds in memory
REASONS_KEPT = 100
ID_IN_LINK = re.compile(r"reviewid=([^&#]+)", re.IGNORECASE)
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)  # a spreadsheet's, which many share
APPLE_ID = re.compile(r"(?:id(?=\d{6}))?(\d+)(?:\.0)?")
COUNT = re.compile(r"([0-9]{1,9})(?:[.,]00?)?")
FLAG = re.compile(r"true|false|yes|no|[\d.]+", re.IGNORECASE)  # "was it answered?"
# Only these, or "&region=" in a link would turn into "®ion=".
ENTITY = re.compile("&(?:lt|gt|amp|quot|#39);")
ESSENTIAL = ("text", "rating", "app")  # a row is skipped if one of these cannot be read


class Spool:
    """Holds reviews on disk, so that a million take no more memory than a thousand."""

    def __init__(self) -> None:
        self.file = tempfile.SpooledTemporaryFile(200_000)  # noqa: SIM115 (it closes with the spool)
        weakref.finalize(self, self.file.close)
        self.starts: list[int] = []
        self.last: list[Review] = []

    def append(self, review: Review) -> None:
        self.last.append(review)
        if len(self.last) == CHUNK:
            self.starts.append(self.file.seek(0, 2))
            pickle.dump(self.last, self.file)
            self.last = []

    def __len__(self) -> int:
        return len(self.starts) * CHUNK + len(self.last)

    def __iter__(self) -> Iterator[Review]:
        for start in self.starts:
            self.file.seek(start)
            yield from pickle.load(self.file)
        yield from self.last


@dataclass
class ReviewFile:
    name: str
    path: Path
    reviews: Spool = field(default_factory=Spool)
    ratings: Spool = field(default_factory=Spool)  # the rows with no text
    layout: Layout = field(default_factory=Layout)
    # For each app and store, how many "reviews", "replies" and "ratings" it has.
    counts: dict[tuple[str, Store], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    store_assumed: bool = False  # for some row
    skipped: int = 0
    reasons: dict[int, str] = field(default_factory=dict)  # by line, for the first ones skipped
    # For rows that were read in part, the first line and the count of each warning.
    warnings: dict[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def apps(self) -> set[str]:
        """Return the apps that have a review with text."""
        return {app for (app, _), found in self.counts.items() if found["reviews"]}

    def add(self, review: Review) -> None:
        counts = self.counts[review.app, review.store]
        if review.text:
            self.reviews.append(review)
            counts["reviews"] += 1
            if review.reply:
                counts["replies"] += 1
        else:
            self.ratings.append(review)
            counts["ratings"] += 1

    def skip(self, line: int, reason: str) -> None:
        self.skipped += 1
        if self.skipped <= REASONS_KEPT:
            self.reasons[line] = reason

    def warn(self, line: int, warning: str) -> None:
        first, times = self.warnings.get(warning, (line, 0))
        self.warnings[warning] = first, times + 1


@dataclass(frozen=True)
class Reading:
    """How to read a command's files."""

    encoding: str = "utf-8"
    columns: Columns = field(default_factory=Columns)
    with_replies: bool = False
    store: Store | None = None  # for a row that names none
    default_app: Callable[[], str] = str  # likewise
    app_with_id: Callable[[str], str] = str  # for a package or an App Store id
    app_with_name: Callable[[str], str] = str  # for a name such as "Maps"; "" if it is not known


def read_file(path: Path, reading: Reading | None = None) -> ReviewFile:
    return read_source(Source.of(path), reading or Reading())


def read_source(source: Source, reading: Reading) -> ReviewFile:
    file = ReviewFile(source.name, source.path)
    required = ("text", "rating", "reply") if reading.with_replies else ("text", "rating")
    rows = partial(read_rows, source, required, reading.encoding, reading.columns)

    # These two read the file again, so they run only when a row needs them.
    @cache
    def date_order() -> dates.Order:
        try:
            order, warning = dates.order_of(
                _cell(r, p) for r in rows() for p in ("at", "replied_at")
            )
        except ValueError as error:
            raise ReviewbotError(f"In {file.name}, {error}. Write dates as 2024-12-31.") from error
        if warning:
            file.warn(0, warning)
        return order

    @cache
    def has_several_app_names() -> bool:
        return len({_cell(row, "app_name") for row in rows()} - {""}) > 1

    @cache
    def app_of(app_id: str, name: str) -> str:
        if app_id:
            return reading.app_with_id(app_id)
        if name and (known := reading.app_with_name(name)):
            return known
        return name if name and has_several_app_names() else reading.default_app()

    for row in rows(file.layout):
        try:
            row = _without_bad_cells(row, file)
            review = review_in(row, date_order, reading.store)
        except ValueError as error:
            file.skip(row.line, str(error))
            continue
        if (app := app_of(review.app, _cell(row, "app_name"))) != review.app:
            review = replace(review, app=app)
        file.add(review)
        _note_doubts(row, review, file, reading)
    if file.skipped and not file.counts:
        line, reason = next(iter(file.reasons.items()))
        raise ReviewbotError(f"No row of {file.name} could be read. Fix line {line}: {reason}.")
    return file


def review_in(
    row: Row,
    date_order: Callable[[], int] = lambda: dates.Order.MONTH_FIRST,
    store: Store | None = None,
) -> Review:
    """Return the row's review, or raise ValueError with the reason that it has none."""
    if row.overflows:
        raise ValueError("it has more cells than the header; text with a comma needs quotes")
    if max(map(len, row.cells.values()), default=0) > limits.CELL:
        raise ValueError(f"a cell has over {limits.CELL:,} characters")
    if not (rating := stars_in(row.cells.get("rating", ""))):
        raise ValueError(f"the rating {row.cells.get('rating', '')[:20]!r} is not 1 to 5")
    reply = _prose(row, "reply") if _cell(row, "reply") else ""
    app = _cell(row, "app")
    return Review(
        text="\n".join(filter(None, (_prose(row, "title"), _prose(row, "text")))),
        rating=rating,
        app=number[1] if (number := APPLE_ID.fullmatch(app)) else app,
        id=_id(row),
        author=_prose(row, "author"),
        at=_date(row, "at", date_order),
        language=_cell(row, "language"),
        version=_cell(row, "version"),
        store=_stated_store(row) or store or _likely_store(row) or Store.PLAY,
        reply=Reply(reply, _date(row, "replied_at", date_order)) if reply else None,
        thumbs_up=int(votes[1]) if (votes := COUNT.fullmatch(_cell(row, "thumbs_up"))) else None,
    )


def _without_bad_cells(row: Row, file: ReviewFile) -> Row:
    """Leave out cells that do not hold their part. Raise ValueError for an essential one."""
    for part, cell in row.cells.items():
        if part == "reply" and FLAG.fullmatch(cell):
            problem = "the reply cell holds only a number, a yes or a no"
        elif not cell.startswith(("#", "Err:", "{", "[")):
            continue
        elif SPREADSHEET_ERROR.fullmatch(cell):
            problem = f"the {part} cell holds the spreadsheet error {cell}"
        elif NESTED.match(cell) and (part != "text" or cell.endswith(("}", "]"))):
            problem = f"the {part} cell holds a list or an object"
        else:
            continue
        if part in ESSENTIAL:
            raise ValueError(problem)
        file.warn(row.line, f"{problem}, so it was left out")
        row = replace(row, cells=row.cells | {part: ""})
    return row


def _note_doubts(row: Row, review: Review, file: ReviewFile, reading: Reading) -> None:
    if row.warning:
        file.warn(row.line, row.warning)
    if review.reply and not review.text:
        file.warn(row.line, "a reply to a rating with no text was left out")
    if not (reading.store or _stated_store(row) or _likely_store(row)):
        file.store_assumed = True
        named = _cell(row, "store") or _cell(row, "platform")
        if any(map(str.isalpha, named)):  # not the version of a system
            file.warn(row.line, f"{named[:40]!r} is neither Google Play nor the App Store")


def _stated_store(row: Row) -> Store | None:
    cells = row.cells
    if named := store_in(cells.get("store", "")) or store_in(cells.get("platform", "")):
        return named
    if cells.get("play_sign") or "//play.google.com/" in cells.get("link", ""):
        return Store.PLAY
    return Store.APP_STORE if ".apple.com/" in cells.get("link", "") else None


def _likely_store(row: Row) -> Store | None:
    """Return the App Store for a row with one of Apple's columns, or whose app is a number."""
    apple = _cell(row, "apple_sign") or APPLE_ID.fullmatch(_cell(row, "app"))
    return Store.APP_STORE if apple else None


def _id(row: Row) -> str:
    if _cell(row, "id") and not ROUNDED_ID.fullmatch(row.cells["id"]):
        return row.cells["id"]
    linked = ID_IN_LINK.search(_cell(row, "link"))
    return unquote(linked[1]) if linked else ""


def _cell(row: Row, part: str) -> str:
    cell = row.cells.get(part)
    return value_of(cell) if cell else ""


def _prose(row: Row, part: str) -> str:
    text = row.cells.get(part)
    if not text or text in NULLS:
        return ""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return ENTITY.sub(lambda found: html.unescape(found[0]), unicodedata.normalize("NFC", text))


def _date(row: Row, part: str, order: Callable[[], int]) -> int | None:
    try:
        return dates.milliseconds(_cell(row, part), order)
    except dates.UnknownZone:
        raise
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{row.cells[part][:40]!r} is not a date") from error
