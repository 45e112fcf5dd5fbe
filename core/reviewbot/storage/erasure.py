"""Erases reviews, or a whole app, from everything in reviewbot's folder."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.reviews import Review, normalised
from reviewbot.storage import queries
from reviewbot.storage.merging import tombstone
from reviewbot.storage.snapshots import snapshots
from reviewbot.store import Store


def find_reviews(store: Store, app: str, id: str, author: str, text: str) -> list[Review]:
    """Those that match all that is given, in any of their versions."""
    store.db.create_function("normalised", 1, normalised, deterministic=True)
    query = f"""
        SELECT {queries.REVIEW} FROM reviews r JOIN versions v ON v.key = {queries.LATEST_VERSION}
        WHERE app = :app
          AND (:id = '' OR r.key IN (SELECT review FROM review_ids WHERE app = :app AND id = :id))
          AND (:author = '' OR normalised(author) = :author)
          AND (:text = '' OR EXISTS
               (SELECT 1 FROM versions WHERE review = r.key AND instr(normalised(text), :text)))"""
    values = {"app": app, "id": id, "author": normalised(author), "text": normalised(text)}
    return list(map(queries.review_of, store.db.execute(query, values)))


@dataclass(frozen=True)
class Erasure:
    store: Store
    app: str
    reviews: Sequence[Review] | None  # None for the whole app

    def _keys(self) -> str:
        return ",".join(str(review.key) for review in self.reviews or ())

    def models(self) -> list[Path]:
        """Any version may have learned from an answered review, and HSAPA from one with votes."""
        home, whole = self.store.home, self.reviews is None
        query = f"SELECT 1 FROM replies WHERE review IN ({self._keys()})"
        answered = whole or self.store.db.execute(query).fetchone()
        voted = whole or any(review.thumbs_up is not None for review in self.reviews or ())
        ranker = versions.ranker_path(home, self.app)
        found = sorted(versions.folder_of(home, self.app).glob("*"))
        return [path for path in found if (voted if path == ranker else answered)]

    def snapshots(self) -> list[Path]:
        query = f"SELECT fingerprint FROM versions WHERE review IN ({self._keys()})"
        words = self.store.db.execute(query).fetchall()

        def holds(path: Path) -> bool:
            if path.suffix != ".sqlite":
                return True
            with closing(sqlite3.connect(path)) as db:
                if self.reviews is None:
                    return bool(
                        db.execute("SELECT 1 FROM apps WHERE app = ?", (self.app,)).fetchone()
                    )
                query = "SELECT 1 FROM versions WHERE fingerprint = ?"
                return any(db.execute(query, each).fetchone() for each in words)

        unfinished = (self.store.home / "snapshots").glob("unfinished-*")
        return [*filter(holds, snapshots(self.store.home)), *unfinished]

    def _forget_examples(self) -> None:
        """A draft that was saved as an answer has its review as the example."""
        texts = {normalised(review.opening) for review in self.reviews or ()}
        for answer in self.store.answers.of(self.app):
            left = tuple(like for like in answer.like if normalised(like) not in texts)
            if not left:
                self.store.answers.remove(self.app, answer.number or 0)
            elif left != answer.like:
                self.store.answers.save(self.app, replace(answer, like=left))

    def _forget_names(self) -> None:
        """A retired draft may greet its reviewer. It stays retired without the name."""
        if retired := self.store.profiles.rules(self.app).retired:
            from reviewbot.text.names import Names

            names = Names(self.store.history(self.app).recent())
            for text in retired:
                self.store.answers.restore(self.app, text)
                self.store.answers.retire(self.app, names.mask(text))

    def run(self) -> None:
        """The store goes last, so that a rerun after a crash still finds what to erase."""
        store, db = self.store, self.store.db
        for path in (*self.snapshots(), *self.models()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        db.execute("PRAGMA secure_delete = ON")
        with store.writing():
            db.execute("DELETE FROM vectors")  # they are not kept by review, and are made again
            if self.reviews is None:
                store.profiles.path(self.app).unlink(missing_ok=True)
                db.execute("DELETE FROM calls WHERE app = ?", (self.app,))
                db.execute("DELETE FROM apps WHERE app = ?", (self.app,))
                db.execute(
                    """DELETE FROM imports WHERE key NOT IN (SELECT ifnull(import, 0) FROM versions
                       UNION SELECT ifnull(import, 0) FROM replies)"""
                )
            else:
                ids = db.execute(f"SELECT id FROM review_ids WHERE review IN ({self._keys()})")
                marks = [(tombstone(self.app, found),) for (found,) in ids]
                db.executemany("INSERT OR IGNORE INTO erased VALUES (?)", marks)
                self._forget_examples()
                self._forget_names()
                db.execute(f"DELETE FROM reviews WHERE key IN ({self._keys()})")
                store.revise([self.app])
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise ReviewbotError(
                "It is erased, but store.sqlite-wal may keep a copy until other commands end."
            )
