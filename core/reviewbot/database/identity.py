"""The evidence that two rows are one review: their ids, authors, dates and words."""

import re
import unicodedata
from enum import StrEnum

from reviewbot.reviews import DAY, Review, normalised


class IdKind(StrEnum):
    """A review is shown with its id of the kind that sorts last, and with a made one if need be."""

    UUID = "uuid"  # the ids of both stores' APIs
    RELEASED = "other"  # what earlier versions wrote for LONG, and merged by with no other evidence
    PLAY = "gp"  # Play's older ids
    LONG = "file"  # a sheet's or a scraper's, such as review_0001
    SHORT = "count"  # may be a row's number, which shifts from one export to the next
    MADE = "row"  # made from a row's content


SHAPES = {
    IdKind.PLAY: re.compile(r"gp:\S+"),
    IdKind.UUID: re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE),
    IdKind.MADE: re.compile(r"[0-9a-f]{32}-\d+"),
    IdKind.LONG: re.compile(r"\S{10,}"),
    IdKind.SHORT: re.compile(r".+", re.DOTALL),
}
STORE_KINDS = (IdKind.PLAY, IdKind.UUID)
FILE_KINDS = (IdKind.LONG, IdKind.SHORT, IdKind.RELEASED)

# Apple's public numbers, and hashes. A run of zeros shows a counter, which the next sheet restarts.
NEVER_REUSED = re.compile(r"(?!.*0000)(\d{10,}|[0-9a-f]{16,})", re.IGNORECASE)
# Added to a file's id if another review of the app has it already.
ID_SUFFIX = re.compile(r"#[0-9a-f]{8}$")

ANONYMOUS = {
    *("a google user", "google user", "anonymous", "anonym", "unknown"),
    *("ein google-nutzer", "un usuario de google", "un utilisateur de google", "un utente google"),
    *("um usuário do google", "pengguna google", "bir google kullanıcısı", "пользователь google"),
    *("google ユーザー", "google 사용자"),
}
# Strangers write the same short text all the time. A higher value doubles more reviews that have
# no author, and a lower one confuses more strangers.
DISTINCTIVE_WIDTH = 25
QUARTER_HOUR = 900_000


def id_kind(review_id: str) -> IdKind | None:
    for kind, shape in SHAPES.items():
        if shape.fullmatch(review_id):
            return kind
    return None


def identifies(review_id: str) -> bool:
    """Tell whether no other review can have this id."""
    return id_kind(review_id) in (*STORE_KINDS, IdKind.MADE) or bool(
        NEVER_REUSED.fullmatch(review_id)
    )


def person(author: str) -> str:
    """Return the author's name for comparing, or "" if it names nobody."""
    name = normalised(author)
    return "" if name in ANONYMOUS else name


def is_distinctive(text: str) -> bool:
    """Tell whether a stranger is unlikely to write the same text."""
    start = text[:DISTINCTIVE_WIDTH]
    wide = sum(c.isalpha() and unicodedata.east_asian_width(c) == "W" for c in start)
    return len(text) + wide >= DISTINCTIVE_WIDTH


def is_precise(at: int | None) -> bool:
    """Tell whether it has a time of day. Midnight in any zone falls on a quarter of an hour."""
    return at is not None and at % QUARTER_HOUR != 0


def days_apart(one: int | None, other: int | None) -> bool:
    return one is not None and other is not None and abs(one - other) >= DAY


def same_under_one_id(row: Review, stored: Review) -> bool:
    """Tell whether a row is a stored version that has the same file's id, or an edit of it."""
    authors = person(row.author), person(stored.author)
    if all(authors):
        return authors[0] == authors[1]
    if NEVER_REUSED.fullmatch(row.id) or (row.at == stored.at and is_precise(row.at)):
        return True
    if row.reply and row.reply == stored.reply and is_precise(row.reply.at):
        return True
    old, new = sorted((normalised(row.text), normalised(stored.text)), key=len)
    if (old, row.rating) == (new, stored.rating):
        return not days_apart(row.at, stored.at)
    # People edit by changing the stars, or by adding to what they wrote.
    return is_distinctive(old) and old in new
