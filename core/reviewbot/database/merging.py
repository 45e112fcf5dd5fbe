"""Decides which stored review a row is, and records what is new in it."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache, partial

from reviewbot.database.identity import (
    FILE_KINDS,
    STORE_KINDS,
    IdKind,
    id_kind,
    is_distinctive,
    is_precise,
    person,
    same_under_one_id,
)
from reviewbot.database.profiles import names_of
from reviewbot.database.queries import ADD_APP
from reviewbot.database.tombstones import Tombstones
from reviewbot.reviews import DAY, Reply, Review, Store, digest, normalised

# These bound the work on a row: the most reviews that it is compared with for its words, and for
# its file's id.
LOOKALIKES = 200
SAME_ID = 50

# The first part finds the id with any suffix. The second makes sure of this row's own.
WITH_FILE_ID = f"""
    SELECT r.key, i.kind, r.author, v.text, v.rating, v.at, v.fingerprint, a.text, a.at,
        v.key > (SELECT min(key) FROM versions WHERE review = r.key)
    FROM (SELECT * FROM (SELECT review, kind FROM review_ids WHERE app = :app
                         AND id >= :id AND id < :id || '$' AND (id = :id OR id > :id || '#')
                         LIMIT {SAME_ID})
          UNION ALL SELECT review, kind FROM review_ids WHERE app = :app AND id = :suffixed) i
    CROSS JOIN reviews r ON r.key = i.review
    CROSS JOIN versions v ON v.review = r.key
    LEFT JOIN replies a ON a.review = r.key AND a.text = :reply"""

# A version with no date fits any date, unless the review has the same words with one.
WITH_SAME_WORDS = f"""
    SELECT r.key, r.author, r.marketplace, v.at,
        (SELECT ifnull(group_concat(kind), '') FROM review_ids WHERE review = r.key),
        EXISTS (SELECT 1 FROM replies WHERE review = r.key AND text = :reply)
    FROM (SELECT * FROM (SELECT key, review, at FROM versions WHERE fingerprint = :words
                         AND at BETWEEN :first AND :last LIMIT {LOOKALIKES})
          UNION ALL
          SELECT * FROM (SELECT key, review, at FROM versions WHERE fingerprint = :words
                         AND at IS NULL LIMIT {LOOKALIKES})) v
    CROSS JOIN reviews r ON r.key = v.review
    WHERE v.key <= :known AND (r.author = '' OR :author IN ('', r.author))
      AND NOT EXISTS (SELECT 1 FROM review_ids WHERE review = r.key AND kind = :store_kind)
      AND (v.at IS NOT NULL OR NOT EXISTS
           (SELECT 1 FROM versions INDEXED BY versions_by_review
            WHERE review = r.key AND fingerprint = :words AND at IS NOT NULL))"""


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    ERASED = "left out as erased"


def summary(outcomes: Counter[Outcome]) -> str:
    shown = (each for each in Outcome if outcomes[each] or each is not Outcome.ERASED)
    return ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in shown)


def store_id(review: Review) -> str:
    """Return the review's id if its store's API could know it, or else ""."""
    kinds = STORE_KINDS if review.store is Store.PLAY else (IdKind.UUID,)
    return review.id if id_kind(review.id) in kinds else ""


def fingerprint(review: Review) -> str:
    return digest(review.app, review.rating, normalised(review.text))


class Merge:
    """The import of one file. `rows` is read twice. `app_for` names the app that a row goes to."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        rows: Iterable[Review],
        number: int | None,
        app_for: Callable[[str], str] = str,
    ) -> None:
        self.connection, self.rows, self.number = connection, rows, number
        self.app_for, self.names = cache(app_for), cache(partial(names_of, connection))
        self.tombstones = Tombstones(connection)
        (self.known_versions,) = connection.execute(
            "SELECT ifnull(max(key), 0) FROM versions"
        ).fetchone()
        # Sets of short numbers, since there may be a million.
        self.repeated: set[int] = set()
        self.claimed: set[int] = set()  # two rows with no id are two reviews
        self.seen: Counter[int] = Counter()
        once: set[int] = set()
        for row in rows if self.known_versions else ():
            short = _short(digest(self.app_for(row.app), row.rating, normalised(row.text)))
            (self.repeated if short in once else once).add(short)

    def run(self) -> Iterator[tuple[Review, Outcome]]:
        """Merge each row, and yield it under the app that it went to."""
        apps = set()
        for row in self.rows:
            if (app := self.app_for(row.app)) not in apps:
                apps.add(app)
                self.connection.execute(ADD_APP, (app,))
            row = row if app == row.app else replace(row, app=app)
            yield row, self.merge(row)[1]

    def merge(self, row: Review) -> tuple[int | None, Outcome]:
        """Merge one row. Return its review's key, unless that was erased, and the outcome."""
        words, kind, names = fingerprint(row), id_kind(row.id), self.names(row.app)
        made_ids = self._made_ids(row, words, kind)
        if self.tombstones.has_id(names, row, made_ids):
            return None, Outcome.ERASED
        known = self._by_id(row, words, kind, made_ids)
        if not known and self.tombstones.has_words(names, row):
            return None, Outcome.ERASED
        known = known or self._by_content(row, words, kind)
        key = known or self._insert(row)
        if known:
            self.claimed.add(key)
        if made_ids:
            self._add_id(key, row.app, made_ids[0], IdKind.MADE)
        if kind:
            self._add_given_id(key, row, words, kind, new=not known)
        changed = self._record(key, row, words, new=not known)
        return key, (Outcome.UPDATED if changed else Outcome.UNCHANGED) if known else Outcome.ADDED

    def find(self, row: Review) -> int | None:
        """Return the key of the review that `merge` would add the row to, and write nothing."""
        words, kind = fingerprint(row), id_kind(row.id)
        key = self._by_id(row, words, kind, self._made_ids(row, words, kind))
        if key := key or self._by_content(row, words, kind):
            self.claimed.add(key)
        return key

    def _made_ids(self, row: Review, words: str, kind: IdKind | None) -> list[str]:
        """Make ids that a re-import makes again: one for each name that the app has had."""
        if kind not in (None, IdKind.SHORT):
            return []
        prints = [words, *(fingerprint(replace(row, app=app)) for app in self.names(row.app)[1:])]
        contents = [digest(p, row.author, row.at, row.reply and row.reply.text) for p in prints]
        self.seen[short := _short(contents[0])] += 1
        return [f"{content}-{self.seen[short]}" for content in contents]

    def _by_id(
        self, row: Review, words: str, kind: IdKind | None, made_ids: Sequence[str]
    ) -> int | None:
        query = "SELECT review FROM review_ids WHERE app = ? AND id = ?"
        for each in made_ids if kind is None or kind in FILE_KINDS else (row.id,):
            if found := self.connection.execute(query, (row.app, each)).fetchone():
                return int(found[0])
        return self._by_file_id(row, words) if kind in FILE_KINDS else None

    def _by_file_id(self, row: Review, words: str) -> int | None:
        """Find the review with the row's id, if more than that id says that they are one."""
        query = "SELECT 1 FROM review_ids WHERE app = ?1 AND id >= ?2 AND id < ?2 || '$' LIMIT 1"
        if not self.connection.execute(query, (row.app, row.id)).fetchone():  # a quick way out
            return None
        values = {"app": row.app, "id": row.id, "suffixed": _suffixed(row, words)}
        found = self.connection.execute(
            WITH_FILE_ID, values | {"reply": row.reply and row.reply.text}
        ).fetchall()
        found.sort(key=lambda each: (each[6], each[5]) != (words, row.at))  # an exact copy first
        for key, kind, author, text, rating, at, stored_words, reply, replied_at, edit in found:
            # An earlier version may have merged two people's reviews, under the first one's name.
            if (stored_words, at) == (words, row.at) and (
                author == row.author or (edit and kind == IdKind.RELEASED)
            ):
                return int(key)
            answer = Reply(reply, replied_at) if reply else None
            if same_under_one_id(row, Review(text, rating, author=author, at=at, reply=answer)):
                return int(key)
        return None

    def _by_content(self, row: Review, words: str, kind: IdKind | None) -> int | None:
        """Find the review with these words and the same author, time or reply, or the only one."""
        if not self.known_versions:
            return None
        alone, named = _short(words) not in self.repeated, bool(person(row.author))
        if not (alone or row.reply or named or is_precise(row.at)):
            return None
        near = (row.at - DAY + 1, row.at + DAY - 1) if row.at is not None else (-(2**62), 2**62)
        values = {
            "words": words,
            "first": near[0],
            "last": near[1],
            "known": self.known_versions,
            "author": row.author,
            "store_kind": kind if kind in STORE_KINDS else None,
            "reply": row.reply and row.reply.text,
        }
        found: dict[int, bool] = {}  # to whether more than the words agree
        for key, author, store, at, kinds, same_reply in self.connection.execute(
            WITH_SAME_WORDS, values
        ):
            sure = (named and author == row.author) or (at == row.at and is_precise(at))
            stored = Review(row.text, row.rating, author=author, at=at, store=Store(store))
            if not _differ(row, kind, stored, kinds.split(","), sure):
                found[key] = found.get(key) or sure or same_reply
        matches = (key for key, agrees in found.items() if agrees or (alone and len(found) == 1))
        return next((key for key in matches if key not in self.claimed), None)

    def _add_id(self, key: int, app: str, review_id: str, kind: IdKind) -> bool:
        query = "INSERT OR IGNORE INTO review_ids VALUES (?, ?, ?, ?, ?)"
        return self.connection.execute(query, (app, review_id, kind, key, self.number)).rowcount > 0

    def _add_given_id(self, key: int, row: Review, words: str, kind: IdKind, new: bool) -> None:
        if not new and kind is IdKind.PLAY:  # or the file's id would be shown in its place
            query = "UPDATE review_ids SET kind = ? WHERE review = ? AND kind = ?"
            self.connection.execute(query, (IdKind.LONG, key, IdKind.RELEASED))
        if not new and kind in FILE_KINDS:
            # One row number is enough, since each export may bring another.
            query = """SELECT 1 FROM review_ids WHERE review = :key
                       AND (:id IN (id, substr(id, 1, length(id) - 9)) OR kind = :short)"""
            short = kind if kind is IdKind.SHORT else None
            values = {"key": key, "id": row.id, "short": short}
            if self.connection.execute(query, values).fetchone():
                return
        if not self._add_id(key, row.app, row.id, kind) and kind in FILE_KINDS:
            self._add_id(key, row.app, _suffixed(row, words), kind)

    def _insert(self, row: Review) -> int:
        query = "INSERT INTO reviews (app, marketplace, author) VALUES (?, ?, ?)"
        return self.connection.execute(query, (row.app, row.store, row.author)).lastrowid or 0

    def _record(self, key: int, row: Review, words: str, new: bool) -> bool:
        before = self.connection.total_changes
        if row.author and not new:
            query = "UPDATE reviews SET author = ? WHERE key = ? AND author = ''"
            self.connection.execute(query, (row.author, key))
        if row.store is Store.APP_STORE and not new:  # most files do not say
            query = "UPDATE reviews SET marketplace = ? WHERE key = ? AND marketplace != ?"
            self.connection.execute(query, (row.store, key, row.store))
        if row.thumbs_up is not None:  # votes only grow, so the most is the latest
            query = "UPDATE reviews SET thumbs_up = ? WHERE key = ? AND ifnull(thumbs_up, -1) < ?"
            self.connection.execute(query, (row.thumbs_up, key, row.thumbs_up))
        known_version = None if new else self._version(key, row, words)
        version = known_version or self._insert_version(key, row, words)
        if row.reply and (new or self._is_news(key, row, row.reply, edited=not known_version)):
            self.connection.execute(
                "INSERT INTO replies VALUES (NULL, ?, ?, ?, ?, ?)",
                (key, row.reply.at, row.reply.text, version, self.number),
            )
        return self.connection.total_changes > before

    def _insert_version(self, key: int, row: Review, words: str) -> int | None:
        return self.connection.execute(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (key, row.at, row.rating, row.text, row.language, row.version, words, self.number),
        ).lastrowid

    def _is_news(self, key: int, row: Review, reply: Reply, edited: bool) -> bool:
        """Tell whether the reply is unknown, or an earlier one that has been published again."""
        query = "SELECT text, at FROM replies WHERE review = ? ORDER BY at DESC, key DESC"
        stored = self.connection.execute(query, (key,)).fetchall()
        if not any(text == reply.text and reply.at in (None, at) for text, at in stored):
            return True
        latest = Reply(*stored[0])
        if latest.text == reply.text or latest.at != reply.at:
            return False
        # The dates are equal. A file may be an old one, but a store tells what is there now.
        if reply.at is not None:
            return self.number is None
        query = "SELECT max(at) FROM versions WHERE review = ?"
        (newest,) = self.connection.execute(query, (key,)).fetchone()
        return edited and row.at is not None and row.at == newest

    def _version(self, key: int, row: Review, words: str) -> int | None:
        found = self.connection.execute(
            """SELECT key FROM versions INDEXED BY versions_by_review
               WHERE review = :key AND fingerprint = :words AND (:at IS NULL OR at = :at)""",
            {"key": key, "words": words, "at": row.at},
        ).fetchone()
        return found[0] if found else None


def _differ(
    row: Review, kind: IdKind | None, stored: Review, kinds: Sequence[str], sure: bool
) -> bool:
    """Tell whether two reviews of the same words differ. If `sure`, their author or time agrees."""
    anonymous = any(author and not person(author) for author in (row.author, stored.author))
    if anonymous and (row.at is None) != (stored.at is None):
        return True
    other_store = row.store is not stored.store
    # A file that names no store counts as Play's, so only Play's id proves that it is.
    play_kinds = [kind] if row.store is Store.PLAY else kinds
    if other_store and any(each in STORE_KINDS for each in play_kinds):
        return True
    other_id = kind is IdKind.LONG and (IdKind.LONG in kinds or IdKind.RELEASED in kinds)
    return (other_store or other_id) and not (sure or is_distinctive(row.text))


def _suffixed(row: Review, words: str) -> str:
    return f"{row.id}#{digest(words, row.author, row.at)[:8]}"


def _short(hexadecimal: str) -> int:
    return int(hexadecimal[:15], 16)
