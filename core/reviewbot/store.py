"""The SQLite store: every app's reviews, every version of them, and every reply."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from reviewbot.errors import ReviewbotError
from reviewbot.files import write_whole
from reviewbot.reviews import History, Marketplace, Pair, Reply, Review, start_of
from reviewbot.storage import queries
from reviewbot.storage.answers import Answers
from reviewbot.storage.merging import Merge, Outcome
from reviewbot.storage.migrations import migrate
from reviewbot.storage.profiles import Profiles
from reviewbot.storage.queue import Queue
from reviewbot.storage.snapshots import snapshot

DEFAULT_APP = "default"
PATIENCE = 60  # seconds to wait for another command's writing


@dataclass(frozen=True)
class Tally:
    app: str
    reviews: int
    replies: int


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home
        path = home / "store.sqlite"
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        self.db = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
        self.db.execute("PRAGMA foreign_keys = ON")
        self.db.execute("PRAGMA cache_size = -100000")  # 100 MB, which only a large import fills
        migrate(self.db, home)
        self.profiles = Profiles(self.db, home)
        self.answers = Answers(self.db)
        self.queue = Queue(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of it or, after an error or a crash, none."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def add(self, rows: Iterable[Review]) -> Counter[Outcome]:
        """Merges one list of rows, for good."""
        with self.writing():
            return self.merge(rows)

    def merge(self, rows: Iterable[Review], number: int | None = None) -> Counter[Outcome]:
        """Inside `writing`. `number` is the import that can take the rows back."""
        if first := next(iter(rows), None):
            self.add_app(first.app)
        outcomes: Counter[Outcome] = Counter()
        changed = set()
        for row, outcome in Merge(self.db, rows, number).run():
            outcomes[outcome] += 1
            if outcome in (Outcome.ADDED, Outcome.UPDATED):
                changed.add(row.app)
        self.revise(changed)
        return outcomes

    def add_app(self, app: str) -> None:
        if self.stand_in(app) != app:
            self._adopt_default(app)
        self.db.execute("INSERT OR IGNORE INTO apps (app) VALUES (?)", (app,))

    def revise(self, apps: Iterable[str]) -> None:
        query = "UPDATE apps SET revision = revision + 1 WHERE app = ?"
        self.db.executemany(query, [(app,) for app in apps])

    def stand_in(self, app: str) -> str:
        """A profile and answers that were made before any import serve whichever app comes."""
        unclaimed = self.apps() == [DEFAULT_APP] and not self.db.execute(queries.ANY).fetchone()
        return DEFAULT_APP if unclaimed else app

    def _adopt_default(self, app: str) -> None:
        self.profiles.set(app, self.profiles.get(DEFAULT_APP))
        if (path := self.profiles.path(DEFAULT_APP)).exists():
            write_whole(self.profiles.path(app), path.read_bytes())  # with its comments
        for table in ("answers", "retired", "former"):
            query = f"UPDATE OR IGNORE {table} SET app = ? WHERE app = ?"
            self.db.execute(query, (app, DEFAULT_APP))
        self.db.execute("DELETE FROM apps WHERE app = ?", (DEFAULT_APP,))

    def snapshot(self, reason: str) -> Path:
        return snapshot(self.db, self.home, reason)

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

    def known_app(self, wanted: str | None) -> str:
        """Like `choose_app`, where a mistyped name must not pass for a new app."""
        app, apps = self.choose_app(wanted), self.apps()
        if apps and app not in apps:
            raise ReviewbotError(f"The store has no app {app}. It has: {', '.join(apps)}.")
        return app

    def tallies(self) -> list[Tally]:
        query = """
            SELECT app, count(key), count((SELECT 1 FROM replies WHERE review = r.key))
            FROM apps LEFT JOIN reviews r USING (app) GROUP BY app ORDER BY app"""
        return [Tally(*row) for row in self.db.execute(query)]

    def revision(self, app: str) -> int:
        """Grows whenever the app's history changes."""
        row = self.db.execute("SELECT revision FROM apps WHERE app = ?", (app,)).fetchone()
        return row[0] if row else 0

    def has_replies(self, app: str) -> bool:
        query = "SELECT 1 FROM reviews r JOIN replies ON review = r.key WHERE app = ? LIMIT 1"
        return self.db.execute(query, (app,)).fetchone() is not None

    def history(self, app: str) -> History:
        """The pairs since the profile's date, if it has one."""
        rules = self.profiles.rules(app)
        pairs = self.pairs(app)
        if since := rules.profile.since:
            pairs = (pair for pair in pairs if (pair.at or 0) >= start_of(since))
        return History(app, tuple(pairs), rules)

    def pairs(self, app: str) -> Iterator[Pair]:
        for row in self.db.execute(queries.PAIRS, (app,)):
            yield Pair(queries.review_of(row), Reply(*row[queries.COLUMNS :]))

    def everything(self, app: str) -> Iterator[Review]:
        """Each answered review as it was answered, then every review that is new or has changed."""
        for pair in self.pairs(app):
            yield replace(pair.review, reply=pair.reply)
        for row in self.db.execute(queries.OPEN, (app,)):
            reply, replied_at, *answered = row[queries.COLUMNS : queries.COLUMNS + 5]
            review = queries.review_of(row)
            if reply is None or answered != [review.text, review.rating, review.at]:
                yield replace(review, reply=reply and Reply(reply, replied_at))

    def marketplace(self, app: str) -> Marketplace:
        """The one with the longer limit, if the app is in both."""
        query = "SELECT DISTINCT marketplace FROM reviews WHERE app = ?"
        found = (Marketplace(name) for (name,) in self.db.execute(query, (app,)))
        return max(found, key=lambda marketplace: marketplace.limit, default=Marketplace.PLAY)

    def voted(self, app: str, most: int) -> list[Review]:
        """The newest reviews whose votes are known."""
        query = f"""
            SELECT {queries.REVIEW}
            FROM reviews r JOIN versions v ON v.key = {queries.LATEST_VERSION}
            WHERE app = ? AND thumbs_up IS NOT NULL ORDER BY v.at DESC, r.key DESC LIMIT ?"""
        return list(map(queries.review_of, self.db.execute(query, (app, most))))

    def vectors(self, digests: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT digest, vector FROM vectors WHERE digest = ?"
        return dict(row for digest in digests for row in self.db.execute(query, (digest,)))

    def keep_vectors(self, vectors: Mapping[str, bytes]) -> None:
        """They only save time, so a long import or a full disk does not stop drafting."""
        self.db.execute("PRAGMA busy_timeout = 100")
        with suppress(sqlite3.OperationalError), self.writing():
            self.db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())
        self.db.execute(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
