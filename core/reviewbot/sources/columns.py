"""Matches a table's column names to the parts of a review."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from reviewbot.errors import ReviewbotError

# For each part, its names in order of preference, without case, spaces or punctuation.
NAMES: dict[str, tuple[str, ...]] = {
    "text": ("reviewtext", "review", "text", "reviewbody", "body", "content", "comment"),
    "rating": ("starrating", "rating", "stars", "score", "reviewrating"),
    "reply": (
        "developerreplytext",
        "developerreply",
        "developerresponse",
        "replytext",
        "replycontent",
        "reply",
        "response",
        "answer",
    ),
    "title": ("reviewtitle", "title"),
    "app": ("packagename", "package", "appid", "app"),
    "id": ("reviewid", "id"),
    "link": ("reviewlink",),
    "store": ("store",),
    "author": ("author", "authorname", "username", "reviewer", "reviewername"),
    "language": ("reviewerlanguage", "reviewlanguage", "language"),
    "version": ("appversionname", "appversion", "reviewcreatedversion", "version"),
    "at": (
        "reviewlastupdatedateandtime",
        "reviewsubmitdateandtime",
        "reviewdate",
        "submissiondate",
        "date",
        "at",
    ),
    "thumbs_up": ("thumbsupcount", "thumbsup", "helpfulvotes", "votes", "likes"),
    "replied_at": ("developerreplydateandtime", "replydate", "repliedat"),
}

DESCRIPTIONS = {"text": "the review's text", "rating": "the stars", "reply": "your reply"}


@lru_cache(maxsize=1000)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


class Columns:
    """`chosen` has the user's own name for a part, which then has no other."""

    advice = "Name it with --column {}=NAME."

    def __init__(
        self, chosen: Mapping[str, str] | None = None, usual: Mapping[str, Sequence[str]] = NAMES
    ) -> None:
        self.chosen = dict(chosen or {})
        taken = set(map(_plain, self.chosen.values()))
        self.names = {part: [n for n in names if n not in taken] for part, names in usual.items()}
        self.names |= {part: [_plain(name)] for part, name in self.chosen.items()}

    @classmethod
    def parse(cls, options: Iterable[str]) -> "Columns":
        chosen = {}
        for option in options:
            key, _, name = option.partition("=")
            part = next((p for p, names in NAMES.items() if _plain(key) in (_plain(p), *names)), "")
            if not part or not _plain(name):
                raise ReviewbotError(f"--column takes PART=NAME. The parts: {', '.join(NAMES)}.")
            chosen[part] = name
        return cls(chosen)

    def match(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Where each part stands. More than one place means that its name is repeated."""
        places = defaultdict(list)
        for place, name in enumerate(header):
            places[_plain(name)].append(place)
        wanted = {p: next((n for n in names if n in places), "") for p, names in self.names.items()}
        return {part: places[name] for part, name in wanted.items() if name}

    def require(self, file: str, header: Sequence[str], required: Sequence[str]) -> None:
        places = self.match(header)
        for part in (*self.chosen, *required):
            if part not in places:
                present = ", ".join(name.strip()[:40] for name in header[:30])
                named = self.chosen.get(part)
                raise ReviewbotError(
                    f'{file} has no column named "{named}". Its columns are: {present}.'
                    if named
                    else f"{file} has no column for {DESCRIPTIONS.get(part, part)}. "
                    f"Its columns are: {present}.\n{self.advice.format(part)}"
                )

    def places(self, file: str, header: Sequence[str], required: Sequence[str]) -> dict[str, int]:
        self.require(file, header, required)
        places = self.match(header)
        for first, *repeats in places.values():
            if repeats:
                raise ReviewbotError(f'{file} has two columns named "{header[first]}". Rename one.')
        return {part: found[0] for part, found in places.items()}
