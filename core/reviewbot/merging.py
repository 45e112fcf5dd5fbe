"""Decides which stored review a row is, and records what is new in it."""

import hashlib
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum

from reviewbot.reviews import Reply, Review, normalised

# A sheet's own ids ("1", "R-17") start again in the next sheet, so they identify nothing.
ID_KINDS = {
    "gp": re.compile(r"gp:\S+"),
    "uuid": re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE),
    "other": re.compile(r"\S{10,}"),
}


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


def id_kind(review_id: str) -> str | None:
    return next((kind for kind, shape in ID_KINDS.items() if shape.fullmatch(review_id)), None)


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:32]


def fingerprint(review: Review) -> str:
    return digest(review.app, review.rating, normalised(review.text))


class Merge:
    """The import of one file."""

    def __init__(self, db: sqlite3.Connection, rows: Sequence[Review]) -> None:
        self.db = db
        self.rows = rows
        self.lookalikes = Counter(map(fingerprint, rows))
        self.claimed: set[int] = set()  # two rows with no id are two reviews

    def run(self) -> Iterator[tuple[Review, Outcome]]:
        for row, (row_id, kind) in zip(self.rows, self._ids(), strict=True):
            self.db.execute("INSERT OR IGNORE INTO apps (app) VALUES (?)", (row.app,))
            known = self._by_id(row.app, row_id) or self._by_content(row, kind)
            key = known or self._insert(row)
            self.claimed.add(key)
            self.db.execute(
                "INSERT OR IGNORE INTO review_ids VALUES (?, ?, ?, ?)", (row.app, row_id, kind, key)
            )
            changed = self._record(key, row)
            yield (
                row,
                (Outcome.UPDATED if changed else Outcome.UNCHANGED) if known else Outcome.ADDED,
            )

    def _ids(self) -> Iterator[tuple[str, str]]:
        """Each row's store id, else one made from its content, which a re-import makes again."""
        seen: Counter[str] = Counter()
        for row in self.rows:
            if kind := id_kind(row.id):
                yield row.id, kind
            else:
                content = digest(fingerprint(row), row.author, row.at, row.reply and row.reply.text)
                seen[content] += 1
                yield f"{content}-{seen[content]}", "row"

    def _by_id(self, app: str, row_id: str) -> int | None:
        query = "SELECT review FROM review_ids WHERE app = ? AND id = ?"
        found = self.db.execute(query, (app, row_id)).fetchone()
        return found[0] if found else None

    def _by_content(self, row: Review, kind: str) -> int | None:
        """The review with the same reply, else the only one with these stars and words."""
        found = self.db.execute(
            """SELECT DISTINCT r.key,
                   EXISTS (SELECT 1 FROM replies WHERE review = r.key AND text = :reply)
               FROM versions v JOIN reviews r ON r.key = v.review
               WHERE v.fingerprint = :fingerprint
                 AND (v.at IS NULL OR :at IS NULL OR abs(v.at - :at) < 86400000)
                 AND (r.author = '' OR :author IN ('', r.author))
                 AND (:kind = 'row' OR NOT EXISTS
                      (SELECT 1 FROM review_ids WHERE review = r.key AND kind = :kind))""",
            {
                "fingerprint": fingerprint(row),
                "at": row.at,
                "author": row.author,
                "kind": kind,
                "reply": row.reply and row.reply.text,
            },
        ).fetchall()
        unique = len(found) == 1 and self.lookalikes[fingerprint(row)] == 1
        matches = (key for key, same_reply in found if same_reply or unique)
        return next((key for key in matches if key not in self.claimed), None)

    def _insert(self, row: Review) -> int:
        query = "INSERT INTO reviews (app, marketplace, author) VALUES (?, ?, ?) RETURNING key"
        return int(self.db.execute(query, (row.app, row.marketplace, row.author)).fetchone()[0])

    def _record(self, key: int, row: Review) -> bool:
        before = self.db.total_changes
        if row.author:
            query = "UPDATE reviews SET author = ? WHERE key = ? AND author = ''"
            self.db.execute(query, (row.author, key))
        version = self._version(key, row)
        if row.reply:
            self._reply(key, row.reply, version)
        return self.db.total_changes > before

    def _version(self, key: int, row: Review) -> int:
        found = self.db.execute(
            """SELECT key FROM versions WHERE review = :key AND fingerprint = :fingerprint
               AND (:at IS NULL OR at = :at)""",
            {"key": key, "fingerprint": fingerprint(row), "at": row.at},
        ).fetchone()
        found = (
            found
            or self.db.execute(
                "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING key",
                (key, row.at, row.rating, row.text, row.language, row.version, fingerprint(row)),
            ).fetchone()
        )
        return int(found[0])

    def _reply(self, key: int, reply: Reply, version: int) -> None:
        values = {"key": key, "at": reply.at, "text": reply.text, "version": version}
        self.db.execute(
            """INSERT INTO replies SELECT NULL, :key, :at, :text, :version WHERE NOT EXISTS
               (SELECT 1 FROM replies WHERE review = :key AND text = :text
                AND (:at IS NULL OR at = :at))""",
            values,
        )
