"""Decides which stored review a row is, and records what is new in it."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum

from reviewbot.database.queries import ADD_APP
from reviewbot.reviews import DAY, Review, Store, digest, normalised

# A sheet's own ids ("1", "R-17") start again in the next sheet, so they identify nothing.
ID_KINDS = {
    "gp": re.compile(r"gp:\S+"),
    "uuid": re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE),
    "other": re.compile(r"\S{10,}"),
}
MADE_ID = re.compile(r"[0-9a-f]{32}-\d+")  # what a row with no id is known by
LOOKALIKES = 200  # the most reviews with the same words that a row is compared with


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    ERASED = "left out as erased"


def id_kind(review_id: str) -> str | None:
    return next((kind for kind, shape in ID_KINDS.items() if shape.fullmatch(review_id)), None)


def store_id(review: Review) -> str:
    """Its id, if that could be the one that its marketplace knows it by."""
    return review.id if id_kind(review.id) and not MADE_ID.fullmatch(review.id) else ""


def fingerprint(review: Review) -> str:
    return digest(review.app, review.rating, normalised(review.text))


def tombstone(app: str, review_id: str) -> str:
    return digest("erased", app, review_id)


class Merge:
    """The import of one file. `rows` is read twice."""

    def __init__(
        self, connection: sqlite3.Connection, rows: Iterable[Review], number: int | None
    ) -> None:
        self.connection, self.rows, self.number = connection, rows, number
        self.erased = {found for (found,) in connection.execute("SELECT digest FROM erased")}
        (self.known_versions,) = connection.execute(
            "SELECT ifnull(max(key), 0) FROM versions"
        ).fetchone()
        # Sets of short numbers, since there may be a million.
        self.repeated: set[int] = set()
        self.claimed: set[int] = set()  # two rows with no id are two reviews
        self.seen: Counter[int] = Counter()
        once: set[int] = set()
        for row in rows if self.known_versions else ():
            short = _short(fingerprint(row))
            (self.repeated if short in once else once).add(short)

    def run(self) -> Iterator[tuple[Review, Outcome]]:
        apps = set()
        for row in self.rows:
            if row.app not in apps:
                apps.add(row.app)
                self.connection.execute(ADD_APP, (row.app,))
            yield row, self.merge(row)[1]

    def merge(self, row: Review) -> tuple[int | None, Outcome]:
        words = fingerprint(row)
        row_id, kind = self._id(row, words)
        if self.erased and tombstone(row.app, row_id) in self.erased:
            return None, Outcome.ERASED
        known = self._by_id(row.app, row_id) or self._by_content(row, words, kind)
        key = known or self._insert(row)
        if known:
            self.claimed.add(key)
        query = "INSERT OR IGNORE INTO review_ids VALUES (?, ?, ?, ?, ?)"
        self.connection.execute(query, (row.app, row_id, kind, key, self.number))
        changed = self._record(key, row, words, new=not known)
        return key, (Outcome.UPDATED if changed else Outcome.UNCHANGED) if known else Outcome.ADDED

    def _id(self, row: Review, words: str) -> tuple[str, str]:
        """The row's store id, else one made from its content, which a re-import makes again."""
        if kind := id_kind(row.id):
            return row.id, kind
        content = digest(words, row.author, row.at, row.reply and row.reply.text)
        self.seen[short := _short(content)] += 1
        return f"{content}-{self.seen[short]}", "row"

    def _by_id(self, app: str, row_id: str) -> int | None:
        query = "SELECT review FROM review_ids WHERE app = ? AND id = ?"
        found = self.connection.execute(query, (app, row_id)).fetchone()
        return found[0] if found else None

    def _by_content(self, row: Review, words: str, kind: str) -> int | None:
        """The review with the same reply, else the only one with these stars and words."""
        alone = _short(words) not in self.repeated
        if not self.known_versions or not (alone or row.reply):
            return None
        near = (row.at - DAY + 1, row.at + DAY - 1) if row.at is not None else (-(2**62), 2**62)
        found = self.connection.execute(
            f"""SELECT DISTINCT r.key,
                EXISTS (SELECT 1 FROM replies WHERE review = r.key AND text = :reply)
            FROM (SELECT * FROM (SELECT key, review FROM versions WHERE fingerprint = :words
                                 AND at BETWEEN :first AND :last LIMIT {LOOKALIKES})
                  UNION ALL
                  SELECT * FROM (SELECT key, review FROM versions WHERE fingerprint = :words
                                 AND at IS NULL LIMIT {LOOKALIKES})) v
            CROSS JOIN reviews r ON r.key = v.review
            WHERE v.key <= :known AND (r.author = '' OR :author IN ('', r.author))
              AND (:kind = 'row' OR NOT EXISTS
                   (SELECT 1 FROM review_ids WHERE review = r.key AND kind = :kind))""",
            {
                "words": words,
                "first": near[0],
                "last": near[1],
                "known": self.known_versions,
                "author": row.author,
                "kind": kind,
                "reply": row.reply and row.reply.text,
            },
        ).fetchall()
        matches = (key for key, same_reply in found if same_reply or (alone and len(found) == 1))
        return next((key for key in matches if key not in self.claimed), None)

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
        version = (not new and self._version(key, row, words)) or self.connection.execute(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (key, row.at, row.rating, row.text, row.language, row.version, words, self.number),
        ).lastrowid
        if row.reply:
            self.connection.execute(
                """INSERT INTO replies SELECT NULL, :key, :at, :text, :version, :import
                   WHERE NOT EXISTS (SELECT 1 FROM replies WHERE review = :key AND text = :text
                                     AND (:at IS NULL OR at = :at))""",
                {"key": key, "version": version, "import": self.number} | vars(row.reply),
            )
        return self.connection.total_changes > before

    def _version(self, key: int, row: Review, words: str) -> int | None:
        found = self.connection.execute(
            """SELECT key FROM versions INDEXED BY versions_by_review
               WHERE review = :key AND fingerprint = :words AND (:at IS NULL OR at = :at)""",
            {"key": key, "words": words, "at": row.at},
        ).fetchone()
        return found[0] if found else None


def _short(hexadecimal: str) -> int:
    return int(hexadecimal[:15], 16)
