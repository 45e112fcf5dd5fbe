"""Finds the reviews in JSON and in Apple's XML feed, and flattens each into named cells."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Store
from reviewbot.sources import limits
from reviewbot.sources.cells import store_in
from reviewbot.sources.columns import Columns, Layout
from reviewbot.sources.files import Source, lines_of
from reviewbot.sources.payloads import Json, app_store_cells, apple_app_cells, play_cells

SPACE = re.compile(r"\s*")
# The start of an object or a list, as JSON or Python writes it. An editor may curl its quotes.
NESTED = re.compile(r"""\[?\s*\{\s*["'‘’“”][^"'\n]+["'‘’“”]\s*:|\[(["']).*\1\]$""")
LISTS = {"reviews", "data", "results", "items", "entry", "records", "edges", "articles"}
PAGING = {"tokenPagination", "pageInfo"}  # all that an empty page of Play's API has
APP_ID = re.compile(r"[A-Za-z]\w*(?:\.[A-Za-z]\w*)+|\d{9,10}")
INHERITED = ("app", "app_name", "store", "platform")  # the parts that a wrapper gives its reviews
ATOM, ITUNES = "{http://www.w3.org/2005/Atom}", "{http://itunes.apple.com/rss}"

Cells = dict[str, str]


def read_objects(
    source: Source, encoding: str, columns: Columns, layout: Layout
) -> Iterator[tuple[int, Cells]]:
    """Yield each review with its line in JSON Lines, or else its position among the others."""
    finder, number = ReviewFinder(columns, layout), 0
    whole = source.suffix in (".json", ".xml") or _starts_a_list(source, encoding)
    try:
        if whole:
            limits.require_size(source.name, source.size, limits.WHOLE_FILE)
            text = "".join(lines_of(source, encoding, limits.WHOLE_FILE))
            values = [_atom_feed(text)] if source.suffix == ".xml" else _json_values(text)
            yield from enumerate((cells for v in values for cells in finder.find(v, {})), 1)
        else:
            for number, line in enumerate(lines_of(source, encoding), 1):
                for cells in finder.find(json.loads(line) if line.strip() else [], {}):
                    yield number, cells
    except json.JSONDecodeError as error:
        where = error.lineno if whole else number
        raise ReviewbotError(
            f"{source.name} is not valid JSON at line {where}: {error.msg}."
        ) from error
    except (AttributeError, KeyError, TypeError, ValueError, SyntaxError, RecursionError) as error:
        raise ReviewbotError(f"{source.name} holds something other than reviews.") from error


class ReviewFinder:
    """Walks through lists, pages and wrappers such as {"package": ..., "reviews": [...]}."""

    def __init__(self, columns: Columns, layout: Layout) -> None:
        self.columns, self.layout = columns, layout

    def find(self, value: Any, inherited: Cells) -> Iterator[Cells]:
        if isinstance(value, list):
            for item in value:
                yield from self.find(item, inherited)
        elif (known := _store_payload(value)) is not None:
            yield from (inherited | flatten(review) for review in known)
        elif groups := self._groups(value):
            about = flatten({key: item for key, item in value.items() if key not in groups})
            for key in groups:
                cells = about | _named_by(key, value[key])
                yield from self.find(value[key], inherited | self._inheritable(cells))
        elif value.keys() - PAGING:
            yield inherited | flatten(value)

    def _groups(self, value: Json) -> list[str]:
        """Return the keys that have reviews under them, or none if it is a review itself."""
        inner = [key for key, item in value.items() if isinstance(item, dict | list)]
        lists = [key for key in inner if key in LISTS and isinstance(value[key], list)]
        if not inner or ("reviews" not in lists and {"text", "rating"} <= self._parts(value)):
            return []
        return [key for key in inner if key in lists or self._holds_reviews(value[key])]

    def _holds_reviews(self, value: object) -> bool:
        if isinstance(value, list):
            return any(
                self._holds_reviews(item)
                or (isinstance(item, dict) and "rating" in self._parts(item))
                for item in value
            )
        if not isinstance(value, dict):
            return False
        if _store_payload(value) is not None or self._groups(value):
            return True
        return {"text", "rating"} <= self._parts(value)

    def _parts(self, value: Json) -> set[str]:
        return set(self.columns.match(tuple(flatten(value))))

    def _inheritable(self, cells: Cells) -> Cells:
        """Keep what names the app or the store. A wrapper's title or rating is not a review's."""
        names = tuple(cells)
        self.layout.names |= dict.fromkeys(names)
        found = self.columns.match(names)
        kept = {names[i]: cells[names[i]] for part in INHERITED for i in found.get(part, ())}
        if "app" not in found and APP_ID.fullmatch(cells.get("id", "")):
            return kept | {"app id": cells["id"]}
        return kept


def flatten(value: Mapping[str, object], prefix: str = "") -> Cells:
    """Turn {"reply": {"body": "Hi"}} into {"reply.body": "Hi"}."""
    cells: Cells = {}
    for key, item in value.items():
        if isinstance(item, list) and len(item) < 2:
            item = item[0] if item else None
        if isinstance(item, dict) and item:
            cells |= flatten(item, f"{prefix}{key}.")
        else:
            cells[f"{prefix}{key}"] = _text(item)
    return cells


def nested_value(cell: str) -> object:
    """Return the object that a table's cell spells in JSON or Python, or else the cell."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return _literal(ast.parse(cell, mode="eval").body)
    return cell


def _literal(node: ast.expr | None) -> object:
    """Read a Python literal, which may also hold dates and `nan`. Nothing is run."""
    match node:
        case ast.Dict(keys, values):
            return dict(zip(map(_literal, keys), map(_literal, values), strict=True))
        case ast.List(items):
            return list(map(_literal, items))
        case ast.Name("nan" | "NaT"):
            return None
        case ast.Call(ast.Name("Timestamp"), [ast.Constant(text)]):
            return text
        case ast.Call(ast.Attribute(attr="datetime") | ast.Name("datetime"), numbers):
            year, month, day, *time = (*map(_literal, numbers), 0, 0, 0)
            return "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(year, month, day, *time)
    return ast.literal_eval(node) if node else None


def _text(value: object) -> str:
    if value is None or value != value or value == {}:  # NaN differs from itself
        return ""
    if isinstance(value, list):
        return json.dumps(value, default=str)
    # JSON can spell half of a surrogate pair, which nothing else can hold.
    return str(value).replace("\0", "").encode(errors="replace").decode().strip()


def _named_by(key: str, group: object) -> Cells:
    """Read a key such as "com.acme.maps" or "ios" as a cell of the reviews under it."""
    is_list = isinstance(group, list) or (isinstance(group, dict) and LISTS & group.keys())
    if APP_ID.fullmatch(key) and (is_list or not key.isdigit()):  # else it is a review's id
        return {"app id": key}
    if store_in(key):
        return {"store": key}
    return {"group": key} if is_list and key not in LISTS | {"feed"} else {}


def _store_payload(value: Json) -> list[dict[str, object]] | None:
    """Return the reviews in what a store's API or feed gave, or None for any other object."""
    if "comments" in value.keys() and "reviewId" in value:  # noqa: SIM118 (it must be an object)
        return [play_cells(value)]
    if isinstance(feed := value.get("feed"), dict) and feed.keys() & {"entry", "author"}:
        about = {"store": Store.APP_STORE} | apple_app_cells(feed.get("id"))
        entries = feed.get("entry", [])
        entries = entries if isinstance(entries, list) else [entries]
        # Older feeds describe the app in their first entry.
        return [about | entry for entry in entries if "im:name" not in entry]
    data = value.get("data")
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict) and (
        first.get("type") == "customerReviews" or "relationships" in first
    ):
        app = apple_app_cells(value.get("links"))
        return [app | cells for cells in app_store_cells(value)]
    return None


def _starts_a_list(source: Source, encoding: str) -> bool:
    return next(lines_of(source, encoding), "").strip() == "["


def _json_values(text: str) -> Iterator[Any]:
    """Yield each value. Saved pages of an API, or JSON Lines, may follow one another."""
    decoder, index = json.JSONDecoder(), 0
    while (space := SPACE.match(text, index)) and space.end() < len(text):
        value, index = decoder.raw_decode(text, space.end())
        yield value


def _atom_feed(text: str) -> Json:
    """Give Apple's XML feed the shape of its JSON feed."""
    from xml.etree import ElementTree  # slow to import

    root = ElementTree.fromstring(text)
    if root.tag != f"{ATOM}feed":
        raise ValueError("not a feed")
    entries = [
        {
            item.tag.replace(ATOM, "").replace(ITUNES, "im:"): item.findtext(
                f"{ATOM}name", item.text
            )
            for item in entry
            if item.get("type") != "html"  # a second copy of the text
        }
        for entry in root.findall(f"{ATOM}entry")
    ]
    return {"feed": {"id": root.findtext(f"{ATOM}id"), "entry": entries}}
