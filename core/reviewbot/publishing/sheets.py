"""The sheet of drafts: its rows, the approvals in it, and the damage that spreadsheets do.

Two columns are there for checking. `seal` has checksums of a row's review and drafts, which show
cells that were moved or changed. `encoding_check` has a few letters and an emoji, which show what
an encoding did to the file, and so to the text that a person typed into it.
"""

import re
import unicodedata
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import regex
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from reviewbot.errors import ReviewbotError
from reviewbot.publishing.approvals import MARK, Approved, earlier_mark, reply_mark, review_mark
from reviewbot.reviews import Review, Store, digest, normalised
from reviewbot.sources import dates
from reviewbot.sources.columns import Columns
from reviewbot.sources.files import Source
from reviewbot.sources.tables import read_rows
from reviewbot.spreadsheets import CONTROLS, date_cell

if TYPE_CHECKING:
    from reviewbot.drafting.draft import Draft
    from reviewbot.triage.analysis import Analysis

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
YES = {"yes", "y", "x", "ok", "true", "approved", "approve", "✓", "✔", "✅"}
NO = {"", "no", "n", "false", "0", "-"}

PROBE = "[éśЖΩ🙂]"  # no code page has all of these, and nearly every one has some
ACCENTED_NAME = "+"  # follows the probe if the author's name has more than ASCII
ONE_BYTE_ENCODINGS = ("cp1252", "latin-1", "cp1250", "cp1251", "mac-roman", "cp437", "cp850")
FEW_ACCENTS = ("en", "id", "ms", "nl", "it", "tl", "sw")  # languages often written in plain ASCII

WORD = regex.compile(r"[\p{L}\p{M}]+")
SYMBOL = regex.compile(r"(?V1)[[\p{So}\p{No}\p{Sk}]--\p{Emoji}]")  # common in garbled punctuation
ADDRESS = re.compile(r"[!-~]+(?:@|\.(?=[A-Za-z]{2}))[!-~]+")  # a link or an email address
LOCAL_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
GREETED = re.compile(r"(?:^\W*\w+,? |, )(\w+)[,!.]")
# Question marks in places where people do not put them, and where they seldom do.
STRAY_MARK = regex.compile(r"(?<![\w?!])\?\?|\p{Latin}\?+\p{Ll}|(?<!\.)[.,] ?\?|! \?")
ODD_MARK = re.compile(r"\?\?|[A-Za-z]\?\w|(?<!\.)[.,] ?\?")
# A clause that is plainly a question, so that its ? stands for no lost character.
QUESTION = regex.compile(
    r"""(?:(?:^|(?<=[.!?,:;]\s)|(?<=\n))
        (?:which|what|when|where|why|how|who|could|can|would|will|do|does|did|is|are|has|have\ you
          |welche\w*|wie|was|wann|wo|warum|könn\w+|kannst|hast|haben|ist|qual|quale|czy|jak\w*)\b
        |¿)[^.!?]*\w\?(?=\s|$)
      |(?:\b(?:quel(?:le)?s?|comment|pourquoi|est-ce)|-vous|-tu)\b[^.!?]*?\w\s?\?(?=\s|$)""",
    regex.IGNORECASE | regex.VERBOSE,
)
# What garbled text decodes to. Real words can decode to one letter of another script.
UNGARBLED = regex.compile(
    r"[\xa0-\u017f\u01a0-\u01b0\u0218-\u021b\u1e00-\u27bf\ufe0f\U0001f000-\U0001faff]|\P{C}{2}"
)
SAVE_AGAIN = (
    "Save the sheet as xlsx or CSV UTF-8. If its letters are lost already, run `draft` again and "
    "write the reply in the new sheet"
)

_dictionaries = StreamDictionaryFactory()


def outline(*parts: object) -> str:
    """Return a checksum of the ASCII letters and digits, which every encoding keeps."""
    return digest(*(re.sub("[^A-Za-z0-9]", "", str(part)) for part in parts))[:MARK]


def row_outline(review: Review) -> str:
    return outline(review.app, review.id.lstrip("0"), review.rating, review.text)


@dataclass(frozen=True)
class Seal:
    """The checksums in a row's last column."""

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
            tuple((reply_mark(CONTROLS.sub(" ", text)), outline(text)) for text in drafts),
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


def drafts_table(drafted: Iterable[tuple["Analysis", Sequence["Draft"]]]) -> Iterator[list[str]]:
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
            "seal": Seal.of(review, [draft.text for draft in drafts]),
        }
        for number, draft in enumerate(drafts, 1):
            cells[f"draft_{number}"] = draft.text
            cells[f"checks_{number}"] = " ".join(draft.checks)
            cells[f"confidence_{number}"] = draft.confidence
            cells[f"source_{number}"] = draft.source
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
    seal: Seal | None
    probe: str  # what is left of PROBE; empty in a sheet from an older version
    saved_as: SavedAs

    def is_unedited(self, text: str) -> bool:
        return self.seal is not None and (reply_mark(text), outline(text)) in self.seal.drafts

    def foreign_marks(self) -> Iterator[tuple[int, str]]:
        """Yield the column and the mark of each draft that was not written for this row."""
        own = {mark for mark, _ in self.seal.drafts} if self.seal else set()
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
        seal = None if row.overflows else Seal.parse(cells["seal"])
        probe = cells["encoding_check"]
        found.append(SheetRow(row.line, review, approved, drafts, seal, probe, saved_as))
    return list(map(_composed, found))


def _times(cells: Sequence[str]) -> Iterator[int | None]:
    """Read a column of dates. Yield None for one that is unreadable or ambiguous."""
    local = [found for cell in cells if (found := LOCAL_DATE.match(cell))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in local)
    month_first = any(int(found[3]) > 12 for found in local)
    orders = [day_first] if day_first != month_first else [True, False]
    for cell in cells:
        times = {_time(cell, order) for order in orders}
        yield times.pop() if len(times) == 1 else None


def _time(cell: str, day_first: bool) -> int | None:
    try:
        # A count of days may have a decimal comma.
        return dates.milliseconds(re.sub(r"^(\d{5}),(?=\d+$)", r"\1.", cell), lambda: day_first)
    except (ValueError, OverflowError):
        return None


def _composed(row: SheetRow) -> SheetRow:
    """Join letters and their accents again, since some programs save them apart."""
    compose = partial(unicodedata.normalize, "NFC")
    review = row.review
    if row.seal and row_outline(review) != row.seal.row:
        review = replace(review, text=compose(review.text), app=compose(review.app))
    return replace(
        row,
        review=replace(review, author=compose(review.author)),
        drafts=tuple(text if row.is_unedited(text) else compose(text) for text in row.drafts),
        probe=compose(row.probe),
    )


class Sheet:
    def __init__(self, rows: Sequence[SheetRow]) -> None:
        self.rows = rows
        self.written = {mark for row in rows if row.seal for mark, _ in row.seal.drafts}
        self.names = {row.review.author.split()[0] for row in rows if row.review.author.strip()}
        moved = Counter(
            column for row in rows for column, mark in row.foreign_marks() if mark in self.written
        )
        # One stray draft may have been pasted. Two in a column were sorted, edited ones with them.
        self.sorted = {column for column, times in moved.items() if times > 1}
        self.encoding = EncodingCheck(rows)

    def approved(self) -> tuple[list[Approved], list[str]]:
        """Return what may be sent, and why each other approved row may not."""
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
        text, seal, review = row.drafts[column], row.seal, row.review
        if not seal:
            raise ReviewbotError(
                "its `seal` cell, which ties the reply to its review, was changed or moved"
            )
        same_letters = row_outline(review) == seal.row
        if not same_letters or (review_mark(review) != seal.review and "?" not in review.text):
            cause = "its id, app, rating or text was changed or moved"
            if self.encoding.loss:
                cause += f", or an encoding damaged it. {SAVE_AGAIN}"
            raise ReviewbotError(f"the review no longer matches its id; {cause}")
        if column in dict(row.foreign_marks()):
            self._check_place(row, column)
        if damage := self.encoding.damage(row, text):
            raise ReviewbotError(f"{damage}. {SAVE_AGAIN}")
        return Approved(review, text, seal.review, seal.replaces)

    def _check_place(self, row: SheetRow, column: int) -> None:
        """Raise an error if a changed draft seems to belong to another row."""
        text = row.drafts[column]
        if column in self.sorted or reply_mark(text) in self.written:
            raise ReviewbotError(
                "the reply was written for another row; was one column sorted alone?"
            )
        greeted = set(GREETED.findall(text)) & self.names
        if strangers := greeted - {*row.review.author.split()}:
            raise ReviewbotError(
                f"the reply greets {min(strangers)}, who wrote another row's review"
            )


class Loss(IntEnum):
    """What an encoding did to a file, from the least harm to the most."""

    NONE = 0
    REPLACED = auto()  # what a code page lacks became ? or a similar letter
    MISREAD = auto()  # its bytes were read in another encoding
    DROPPED = auto()  # characters vanished without a trace


class EncodingCheck:
    """Decides whether a reply is still the text that a person saw or typed.

    A checksum proves that for an unedited draft. An edited one is trusted if the file lost
    nothing. Otherwise each of its words and question marks must be shown to be real.
    """

    def __init__(self, rows: Sequence[SheetRow]) -> None:
        self.rows = rows
        self.loss = max(map(_loss_in, rows), default=Loss.NONE)
        self.all_ascii = all(
            text.isascii() for row in rows for text in (row.probe, row.review.text, *row.drafts)
        )

    def damage(self, row: SheetRow, text: str) -> str:
        """Describe the damage that the reply has or may have. Return "" if it has none."""
        if garbled := _garbled_part(text):
            return f'an encoding garbled the reply, as in "{garbled}"'
        if row.is_unedited(text):
            return ""
        if self.loss is Loss.DROPPED:
            return "an encoding dropped characters from this file, perhaps also from the reply"
        prose = ADDRESS.sub(" ", text)
        if (
            STRAY_MARK.search(prose)
            or (not row.probe and ODD_MARK.search(prose))
            or (self.loss and "?" in QUESTION.sub(" ", prose))
        ):
            return "emoji or letters seem to have turned into ?"
        if (self.loss or self._may_be_stripped(row, text)) and (
            word := self._doubtful_word(row, prose)
        ):
            return f'an encoding may have changed letters in this file, such as in "{word}"'
        return ""

    def _may_be_stripped(self, row: SheetRow, text: str) -> bool:
        """Tell whether a reply lacks its language's accents, in a file that cannot show a loss.

        Unmarked UTF-8 goes through a code page unchanged, all but what was typed into it.
        """
        unproven = row.saved_as is SavedAs.UNMARKED or (self.all_ascii and not row.probe)
        return unproven and text.isascii() and _language(text) not in FEW_ACCENTS

    def _doubtful_word(self, row: SheetRow, text: str) -> str:
        """Return the first word that neither an unedited draft nor a dictionary has."""
        languages = {"en", _language(text)} & {*SUPPORTED_LANGUAGES}
        if self.loss and self.all_ascii:  # every accent is gone, and "schön" is now "schon"
            languages &= {*FEW_ACCENTS}
        dictionaries = [_dictionaries.get_dictionary(language) for language in languages]
        name = WORD.findall(row.review.author.lower())
        whole_name = not row.probe.endswith(ACCENTED_NAME) if row.probe else not self.loss

        def is_real(word: str) -> bool:
            lower = word.lower()
            if lower in self._proven_words:
                return True
            if lower in name:  # no dictionary tells Jose from José
                return whole_name or (self.loss < Loss.MISREAD and not word.isascii())
            if self.loss < Loss.MISREAD and not regex.search(r"\p{Latin}", word):
                return True  # a code page keeps another script, or turns it into ?
            if len(word) == 1 and word.isascii():  # as in "l'app"
                return True
            forms = (word, lower, lower.capitalize())
            return any(form in entries for entries in dictionaries for form in forms)

        doubtful = [word for word in WORD.findall(text) if not is_real(word)]
        if self.loss is Loss.MISREAD:
            doubtful += SYMBOL.findall(text)
        return str(doubtful[0]) if doubtful else ""

    @cached_property
    def _proven_words(self) -> set[str]:
        texts = (text for row in self.rows for text in row.drafts if row.is_unedited(text))
        return {word for text in texts for word in WORD.findall(text.lower())}


def _loss_in(row: SheetRow) -> Loss:
    """Find what one row shows about the encodings that its file went through."""
    if not row.seal:
        return Loss.NONE
    text, probe = row.review.text, row.probe
    changed = review_mark(row.review) != row.seal.review
    same_letters = row_outline(row.review) == row.seal.row
    if probe and probe.removesuffix(ACCENTED_NAME) != PROBE:
        if any(not (sign.isascii() or sign in PROBE) for sign in probe):
            return Loss.MISREAD
        return Loss.REPLACED if "?" in probe else Loss.DROPPED
    if changed and same_letters and "?" in text:
        return Loss.REPLACED
    if probe:
        return Loss.NONE
    # A sheet from an older version has no probe, so its other cells are the only evidence.
    if any(map(_garbled_part, (text, *row.drafts))):
        return Loss.MISREAD
    if changed and same_letters:
        return Loss.DROPPED
    stripped = any(_seems_stripped(row, draft) for draft in row.drafts)
    in_code_page = row.saved_as is SavedAs.CODE_PAGE
    return Loss.REPLACED if changed or stripped or in_code_page else Loss.NONE


def _seems_stripped(row: SheetRow, text: str) -> bool:
    """Tell whether a draft differs from its checksums only as a code page would make it."""
    if not row.seal or not text or row.is_unedited(text):
        return False
    outlines = {found for _, found in row.seal.drafts}
    if outline(text) in outlines:
        return text.isascii() or bool(re.search(r"\s\?", text))
    # An outline has Micha for Michał, so it matches again once the right letters are taken out.
    name = next(iter(row.review.author.split()), "")[:20]
    places = range(len(name))
    return any(
        outline(text.replace(name, "".join(name[i] for i in places if i not in lost))) in outlines
        for count in (1, 2, 3)
        for lost in combinations(places, count)
    )


def _garbled_part(text: str) -> str:
    """Return the first run of characters that is UTF-8 read in another encoding, or ""."""
    for run in re.findall(r"[^\x00-\x7f]+", text):
        if re.search(r"[\x80-\x9f\ufffd]", run) or "ðŸ" in run or "â€" in run:
            return str(run)
        for encoding in ONE_BYTE_ENCODINGS:
            with suppress(UnicodeError):
                decoded = run.encode(encoding).decode()
                # The Russian word "Её" decodes to Ÿ by chance.
                if UNGARBLED.search(decoded) and decoded != "Ÿ":
                    return str(run)
    return ""


def _language(text: str) -> str:
    from reviewbot.text.language import language_of  # slow to import

    return language_of(text)
