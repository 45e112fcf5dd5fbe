"""Tells what one cell holds: nothing, an error, a rating, or a store's name."""

import re
import unicodedata
from functools import lru_cache

from reviewbot.reviews import Store

# What programs write for a missing value. People type some of these too, but not in a review.
NULLS = {"nan", "NaN", "NaT", "null", "NULL", "<NA>", "#N/A", "#NV", "#N/D", "\\N"}
BLANKS = {"", "none", "n/a", "na", "-", "{}", "[]", *(null.casefold() for null in NULLS)}
# Listed by name, since "#SCAM!" is a review.
SPREADSHEET_ERROR = re.compile(
    r"#[¡¿]?(?:REF|VALUE|NAME|NUM|NULL|DIV/0|SPILL|CALC|ERROR|FIELD|BLOCKED|CONNECT|UNKNOWN|BUSY"
    r"|BEZUG|WERT|ZAHL|VALEUR|NOM|NOMBRE|VALOR|NOME|VALORE|RIF|VERW|WAARDE|NAAM|ADR|ARG|NAZWA"
    r"|ССЫЛКА|ЗНАЧ|ИМЯ)[!?]|#GETTING_DATA|#{5,}|Err:\d{3}"
)
STARS = re.compile(
    r"([1-5])(?:[.,]0+)?(?:e\+?0+)?\s*(?:(?:/|of|out of)\s*5)?\s*(?:stars?|★)?|([★⭐]{1,5})☆*",
    re.IGNORECASE,
)
APPLE = re.compile(
    r"^(?:mac)?app ?store|\b(?:apple|ios|ip(?:hone|ad)(?:os)?|itunes|mac(?:os)?|tvos|watchos)"
)
GOOGLE = re.compile(r"\b(?:google|android|g?play(?:store)?\b|gp\b)")


def value_of(cell: str) -> str:
    """Return a cell that is not prose in its standard form, or "" if it stands for nothing."""
    value = cell if cell.isascii() else unicodedata.normalize("NFKC", cell)
    return "" if value.casefold() in BLANKS else value


@lru_cache(maxsize=1000)
def stars_in(cell: str) -> int | None:
    found = STARS.fullmatch(value_of(cell).replace("\ufe0f", ""))
    if not found:
        return None
    return int(found[1]) if found[1] else len(found[2])


@lru_cache(maxsize=1000)
def store_in(cell: str) -> Store | None:
    """Return the store that a name such as "iOS" or "google_play" means."""
    words = re.sub(r"[\W_]+", " ", value_of(cell)).casefold()
    apple, google = APPLE.search(words), GOOGLE.search(words)
    if bool(apple) == bool(google):
        return None
    return Store.APP_STORE if apple else Store.PLAY
