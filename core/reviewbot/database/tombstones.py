"""What is kept of an erased review, so that no import or sync brings it back."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from reviewbot.database.identity import (
    FILE_KINDS,
    ID_SUFFIX,
    STORE_KINDS,
    IdKind,
    days_apart,
    id_kind,
    identifies,
    is_distinctive,
    is_precise,
    person,
)
from reviewbot.reviews import Review, digest, normalised

MINUTE = 60_000


@dataclass(frozen=True)
class Trace:
    """One version of an erased review. Its words, author and file's ids are hashes."""

    words: str
    author: str
    at: int | None
    id_kinds: Sequence[str]
    file_ids: Sequence[str]

    def __str__(self) -> str:
        at = "" if self.at is None else str(self.at)
        lists = (",".join(self.id_kinds), ",".join(self.file_ids))
        return ":".join((self.words, self.author, at, *lists))

    @classmethod
    def parse(cls, text: str) -> Self:
        words, author, at, kinds, ids = text.split(":")
        return cls(words, author, int(at) if at else None, kinds.split(","), ids.split(","))

    def rules_out(self, row: Review) -> bool:
        """Tell whether a row with the same words is someone else's."""
        kind, author = id_kind(row.id), _hash(self.words, person(row.author))
        if kind in STORE_KINDS and kind in self.id_kinds:
            return True
        if author and self.author:
            later = days_apart(row.at, self.at) and not is_distinctive(row.text)
            return author != self.author or later
        return days_apart(row.at, self.at)

    def proves(self, row: Review) -> bool:
        """Tell whether a row that is not ruled out is this review for sure."""
        if is_distinctive(row.text) or (self.author and person(row.author)):
            return True
        return bool(row.id) and _hash(self.words, row.id) in self.file_ids

    def suggests(self, row: Review) -> bool:
        """Tell whether a row that is not ruled out may be this review, by its date alone."""
        if row.at is None or self.at is None:
            return False
        if id_kind(row.id) is IdKind.LONG and IdKind.LONG in self.id_kinds:
            return False
        if is_precise(row.at) and is_precise(self.at):  # time zones differ by quarter hours
            return (row.at // MINUTE - self.at // MINUTE) % 15 == 0
        return True


class Tombstones:
    """`names` are an app's id and those that it had before, since each hash includes one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.ids: set[str] = set()
        self.traces: dict[str, list[Trace]] = defaultdict(list)
        for (entry,) in connection.execute("SELECT digest FROM erased"):
            if ":" in entry:
                trace = Trace.parse(entry)
                self.traces[trace.words].append(trace)
            else:
                self.ids.add(entry)

    def add(self, app: str, ids: Sequence[str], versions: Sequence[Review]) -> None:
        kinds = sorted({kind for each in ids if (kind := id_kind(each))})
        file_ids = [ID_SUFFIX.sub("", each) for each in ids if id_kind(each) in FILE_KINDS]
        for each in filter(identifies, ids):
            self._write(digest("erased", app, each))
        for version in versions:
            author = person(version.author)
            for each in file_ids if author else ():  # which also stops a later edit
                self._write(digest("erased", app, each, author))
            for words in _word_hashes(app, version):
                hashed = [_hash(words, each) for each in file_ids]
                self._write(str(Trace(words, _hash(words, author), version.at, kinds, hashed)))

    def has_id(self, names: Sequence[str], row: Review, made_ids: Sequence[str]) -> bool:
        if not self.ids:
            return False
        keys: list[tuple[str, ...]] = [(each,) for each in (row.id, *made_ids) if each]
        if id_kind(row.id) in FILE_KINDS:
            keys.append((ID_SUFFIX.sub("", row.id), person(row.author)))
        return any(digest("erased", name, *key) in self.ids for name in names for key in keys)

    def has_words(self, names: Sequence[str], row: Review) -> bool:
        """Recognise an erased review that comes from another source, with another id or none."""
        if not self.traces:
            return False
        hashes = (words for name in names for words in _word_hashes(name, row))
        traces = [t for words in hashes for t in self.traces.get(words, ()) if not t.rules_out(row)]
        if any(trace.proves(row) for trace in traces):
            if identifies(row.id):  # so that it stays out after an edit too
                self._write(digest("erased", names[0], row.id))
            return True
        return any(trace.suggests(row) for trace in traces)

    def _write(self, entry: str) -> None:
        self.connection.execute("INSERT OR IGNORE INTO erased VALUES (?)", (entry,))


def _word_hashes(app: str, review: Review) -> Iterator[str]:
    text = normalised(review.text)
    yield digest("erased words", app, text, "" if is_distinctive(text) else review.rating)
    body = normalised(review.text.partition("\n")[2])
    if is_distinctive(body):  # some tools leave out the title
        yield digest("erased words", app, body, "")


def _hash(words: str, value: str) -> str:
    return digest(words, value)[:12] if value else ""
