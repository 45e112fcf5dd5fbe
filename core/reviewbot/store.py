"""The SQLite store: every app's reviews, every version of them, and every reply."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from reviewbot.errors import ReviewbotError
from reviewbot.merging import Merge, Outcome
from reviewbot.migrations import migrate
from reviewbot.reviews import History, Marketplace, Pair, Profile, Reply, Review

DEFAULT_APP = "default"

REVIEW_COLUMNS = """
    v.text, v.rating, r.app,
    coalesce((SELECT id FROM review_ids WHERE review = r.key ORDER BY kind = 'row', kind DESC), ''),
    r.author, v.at, v.language, v.app_version, r.marketplace"""

# A dated reply answered the last version before it. Failing that, the earliest version is the
# best guess; with no dates, the version that came on the same row.
PAIRS = f"""
    SELECT {REVIEW_COLUMNS}, a.text, a.at
    FROM reviews r
    JOIN replies a ON a.key =
        (SELECT key FROM replies WHERE review = r.key ORDER BY at DESC, key DESC)
    JOIN versions v ON v.key = coalesce(
        (SELECT key FROM versions WHERE review = r.key AND at <= a.at ORDER BY at DESC, key DESC),
        (SELECT key FROM versions WHERE review = r.key AND at > a.at ORDER BY at, key),
        (SELECT w.key FROM versions w JOIN replies b ON b.answered = w.key
         WHERE b.review = r.key AND b.text = a.text ORDER BY w.at))
    WHERE r.app = ? ORDER BY coalesce(a.at, v.at), a.key"""

WAITING = f"""
    SELECT {REVIEW_COLUMNS}
    FROM reviews r
    JOIN versions v ON v.key =
        (SELECT key FROM versions WHERE review = r.key ORDER BY at DESC, key DESC)
    WHERE r.app = ? AND NOT EXISTS (SELECT 1 FROM replies WHERE review = r.key)
    ORDER BY v.at DESC, r.key"""


@dataclass(frozen=True)
class Tally:
    app: str
    reviews: int
    replies: int


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home
        path = home / "store.sqlite"
        path.touch(mode=0o600)
        self.db = sqlite3.connect(path, timeout=60, isolation_level=None)
        self.db.execute("PRAGMA foreign_keys = ON")
        migrate(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def add(self, rows: Sequence[Review]) -> Counter[Outcome]:
        """Merges one file's rows: all of them or, after a crash, none."""
        with self._writing():
            merged = list(Merge(self.db, rows).run())
            for app in {row.app for row, outcome in merged if outcome is not Outcome.UNCHANGED}:
                self.db.execute("UPDATE apps SET revision = revision + 1 WHERE app = ?", (app,))
        return Counter(outcome for _, outcome in merged)

    def apps(self) -> list[str]:
        return [app for (app,) in self.db.execute("SELECT app FROM apps ORDER BY app")]

    def choose_app(self, wanted: str | None) -> str:
        """The app for input that names none."""
        apps = self.apps()
        if not wanted and len(apps) > 1:
            raise ReviewbotError(
                f"The store holds several apps: {', '.join(apps)}. Choose one with --app."
            )
        return wanted or (apps[0] if apps else DEFAULT_APP)

    def tallies(self) -> list[Tally]:
        query = """
            SELECT app, count(key), count((SELECT 1 FROM replies WHERE review = r.key))
            FROM apps LEFT JOIN reviews r USING (app) GROUP BY app ORDER BY app"""
        return [Tally(*row) for row in self.db.execute(query)]

    def profile(self, app: str) -> Profile:
        row = self.db.execute("SELECT name, category FROM apps WHERE app = ?", (app,)).fetchone()
        return Profile(app, *(row or ()))

    def set_profile(self, profile: Profile) -> None:
        self.db.execute(
            "UPDATE apps SET name = ?, category = ?, revision = revision + 1 WHERE app = ?",
            (profile.name, profile.category, profile.app),
        )

    def revision(self, app: str) -> int:
        """Grows whenever the app's history or profile changes."""
        row = self.db.execute("SELECT revision FROM apps WHERE app = ?", (app,)).fetchone()
        return row[0] if row else 0

    def require_replies(self, app: str) -> None:
        query = "SELECT 1 FROM reviews r JOIN replies ON review = r.key WHERE app = ? LIMIT 1"
        if not self.db.execute(query, (app,)).fetchone():
            others = [tally.app for tally in self.tallies() if tally.replies]
            raise ReviewbotError(
                f"There are no replies to learn from for {app}. Run `reviewbot finetune FILE` on "
                "a Play Console export, or on a table with review, rating and reply columns."
                + (
                    f"\nReplies are stored for: {', '.join(others)}. If those are this app's, "
                    f"learn their file again with --app {app}."
                    if others
                    else ""
                )
            )

    def history(self, app: str) -> History:
        self.require_replies(app)
        pairs = tuple(
            Pair(_review(row[:-2]), Reply(*row[-2:])) for row in self.db.execute(PAIRS, (app,))
        )
        return History(self.profile(app), pairs)

    def waiting(self, app: str) -> list[Review]:
        """The unanswered reviews, newest first."""
        return [_review(row) for row in self.db.execute(WAITING, (app,))]

    def vectors(self, digests: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT digest, vector FROM vectors WHERE digest = ?"
        return dict(row for digest in digests for row in self.db.execute(query, (digest,)))

    def keep_vectors(self, vectors: Mapping[str, bytes]) -> None:
        with self._writing():
            self.db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())


def _review(row: Sequence[Any]) -> Review:
    return replace(Review(*row[:-1]), marketplace=Marketplace(row[-1]))
