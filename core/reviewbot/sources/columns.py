"""Matches a table's column names to the parts of a review."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from reviewbot.errors import ReviewbotError


def _joined(starts: Iterable[str], ends: Iterable[str]) -> tuple[str, ...]:
    return tuple(map("".join, product(starts, ends)))


# Tools name a reply's columns with a word for the reply, then one for its text or its date.
REPLY_WORDS = (
    *_joined(("developer", "dev", "", "our", "owner", "company"), ("reply", "response")),
    *("answer", "developeranswer", "developercomment", "replies"),
)
TEXT_WORDS = ("text", "", "body", "content", "message", "comment", "snippet", "responsebody")
DATE_WORDS = (
    *("dateandtime", "date", "at", "datetime", "timestamp", "modified", "lastmodified"),
    *("lastmodifieddate", "updated", "updatedat", "created", "createdat", "createddate"),
    "millissinceepoch",
)
# For each part, its names in order of preference, without case, spaces or punctuation.
NAMES: dict[str, tuple[str, ...]] = {
    "text": (
        *("reviewtext", "review", "text", "reviewbody", "body", "content", "comment"),
        *("reviewcontent", "reviewdescription", "reviewcomment", "message", "snippet"),
    ),
    "rating": (
        *("starrating", "rating", "stars", "score", "reviewrating", "reviewscore"),
        *("reviewstars", "userrating", "star", "imrating"),
    ),
    "reply": _joined(REPLY_WORDS, TEXT_WORDS),
    "title": ("reviewtitle", "title", "subject", "headline", "reviewsubject"),
    "app": (
        *("packagename", "package", "appid", "app", "packageid", "apppackage"),
        *("apppackagename", "applicationid", "bundleid", "appstoreid", "appleid", "trackid"),
    ),
    "app_name": ("appname", "apptitle", "application", "applicationname"),
    "id": ("reviewid", "id"),
    "link": ("reviewlink", "reviewurl", "link", "url"),
    "store": ("store", "appstore", "storename", "marketplace", "market"),
    "platform": ("platform", "appplatform", "source", "os", "operatingsystem", "sheetname"),
    "author": (
        *("author", "authorname", "username", "reviewer", "reviewername", "reviewernickname"),
        *("nickname", "reviewauthor", "reviewauthorname", "customername", "user"),
    ),
    "language": ("reviewerlanguage", "reviewlanguage", "language", "lang", "locale"),
    "version": (
        *("appversionname", "appversion", "reviewcreatedversion", "version", "versionname"),
        *("appversionstring", "reviewappversion", "imversion"),
    ),
    "at": (
        *("reviewlastupdatedateandtime", "reviewsubmitdateandtime", "reviewdate"),
        *("submissiondate", "date", "at", "revpostdate", "postdate", "postedat", "publishedat"),
        *("submittedat", *_joined(("review", ""), DATE_WORDS)),
    ),
    "thumbs_up": (
        *("thumbsupcount", "thumbsup", "helpfulvotes", "votes", "likes", "reviewlikes"),
        *("helpfulcount", "votesum", "imvotesum"),
    ),
    "replied_at": (
        *("developerreplydateandtime", "replydate", "repliedat", "respondedat"),
        *_joined(REPLY_WORDS, DATE_WORDS),
    ),
}
# Columns that only one store's data has. They tell a row's store, and are no part of the review.
STORE_SIGNS = {
    "play_sign": ("reviewlastupdatedateandtime", "reviewsubmitdateandtime"),
    "apple_sign": ("reviewernickname", "isedited", "territory", "imrating"),
}
# In a nested name such as "attributes.rating" or "title.label", these add no meaning.
CONTAINERS = {"attributes", "node", "data", "fields", "properties", "label", "value"}
DESCRIPTIONS = {"text": "the review's text", "rating": "the stars", "reply": "your reply"}


class Columns:
    """`chosen` has the user's own name for a part, which then has no other. "" turns it off."""

    advice = "Name it with --column {}=NAME."

    def __init__(
        self,
        chosen: Mapping[str, str] | None = None,
        usual: Mapping[str, Sequence[str]] = NAMES | STORE_SIGNS,
    ) -> None:
        chosen = chosen or {}
        self.chosen = {part: name for part, name in chosen.items() if name}
        taken = set(map(_plain, self.chosen.values()))
        self.names = {
            part: [name for name in dict.fromkeys(names) if name not in taken]
            for part, names in usual.items()
            if part not in chosen
        }
        self.names |= {part: [_plain(name)] for part, name in self.chosen.items()}
        if "reply" in self.chosen:  # it may be an object, with the text and the date inside
            (reply,) = self.names["reply"]
            self.names["reply"] += [reply + word for word in TEXT_WORDS if word]
            if "replied_at" not in chosen:
                self.names["replied_at"][:0] = [reply + word for word in DATE_WORDS]
        self.match = lru_cache(maxsize=1000)(self._match)

    @classmethod
    def parse(cls, options: Iterable[str]) -> "Columns":
        chosen = {}
        for option in options:
            key, equals, name = option.partition("=")
            part = next((p for p, names in NAMES.items() if _plain(key) in (_plain(p), *names)), "")
            if not part or not equals or (name and not _plain(name)):
                raise ReviewbotError(f"--column takes PART=NAME. The parts: {', '.join(NAMES)}.")
            chosen[part] = name
        return cls(chosen)

    def _match(self, header: tuple[str, ...]) -> dict[str, list[int]]:
        """Return the indexes of the columns that may hold each part, the preferred one first."""
        indexes = defaultdict(list)
        for index, name in enumerate(header):
            indexes[_plain(name)].append(index)
        if "helpfulness" in indexes and self.names.get("title") != ["subject"]:
            indexes.pop("subject", None)  # in what `draft` writes, it is no title
        found = {
            part: [index for name in names for index in indexes.get(name, ())]
            for part, names in self.names.items()
        }
        return {part: each for part, each in found.items() if each}

    def require(self, file: str, header: tuple[str, ...], required: Sequence[str]) -> None:
        found = self.match(header)
        for part in (*self.chosen, *required):
            named = self.chosen.get(part, "")
            # "reply.body" may be inside the cells of the column "reply".
            if part in found or (named and named.partition(".")[0] in header):
                continue
            present = ", ".join(name.strip()[:40] for name in header[:30])
            if named:
                raise ReviewbotError(
                    f'{file} has no column named "{named}". Its columns are: {present}.'
                )
            raise ReviewbotError(
                f"{file} has no column for {DESCRIPTIONS.get(part, part)}. "
                f"Its columns are: {present}.\n{self.advice.format(part)}"
            )

    def require_distinct(self, file: str, header: tuple[str, ...]) -> None:
        for first, *others in self.match(header).values():
            if others and _plain(header[first]) == _plain(header[others[0]]):
                raise ReviewbotError(f'{file} has two columns named "{header[first]}". Rename one.')


@dataclass
class Layout:
    """The columns that a file has, and what each was read as. The dicts are ordered sets."""

    names: dict[str, None] = field(default_factory=dict)
    used: dict[tuple[str, str], None] = field(default_factory=dict)  # a part and a column's name
    unread_sheets: list[str] = field(default_factory=list)

    def parts(self) -> dict[str, list[str]]:
        """Return the names of the columns that each part was read from."""
        found = {part: [name for p, name in self.used if p == part] for part in NAMES}
        return {part: names for part, names in found.items() if names}

    def unused(self) -> list[str]:
        used = {name for part, name in self.used if part in NAMES}
        return [name for name in self.names if name not in used and name.strip()]


@lru_cache(maxsize=1000)
def _plain(name: str) -> str:
    steps = unicodedata.normalize("NFKC", name).casefold().split(".")
    return re.sub(r"[\W_]+", "", "".join([s for s in steps if s not in CONTAINERS] or steps))
