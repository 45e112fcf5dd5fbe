"""The SQLite database: every app's reviews, every version of them, and every reply.

All SQL is in this package.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Self

from reviewbot.database import queries
from reviewbot.database.answers import Answers
from reviewbot.database.apps import DEFAULT_APP as DEFAULT_APP
from reviewbot.database.apps import Apps
from reviewbot.database.articles import Articles
from reviewbot.database.issues import Issues
from reviewbot.database.joining import Joined, join
from reviewbot.database.merging import Merge, Outcome
from reviewbot.database.migrations import connect
from reviewbot.database.profiles import Profiles
from reviewbot.database.snapshots import FILE as FILE
from reviewbot.database.snapshots import TIMEOUT, check_database, copy_database, snapshot
from reviewbot.database.topics import Topics
from reviewbot.errors import ReviewbotError
from reviewbot.files import write_whole
from reviewbot.profile import History
from reviewbot.reviews import Pair, Reply, Review, Store, digest, now, start_of
from reviewbot.settings import home_folder

DatabaseError = sqlite3.DatabaseError
Unavailable = sqlite3.OperationalError  # busy, full or read-only, but not damaged


@dataclass(frozen=True)
class AppCounts:
    app: str
    reviews: int
    replies: int


class Database:
    """Opens the database in `home`, by default the user's own folder, and upgrades an older one."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = home or home_folder()
        self.connection = connect(self.home)
        self.profiles = Profiles(self.connection, self.home)
        self.answers = Answers(self.connection)
        self.issues = Issues(self.connection)
        self.topics = Topics(self.connection)
        self.articles = Articles(self.connection)
        self._moved_files: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all of it or, after an error or a crash, none. An inner one joins the outer."""
        if self.connection.in_transaction:
            yield
            return
        self._moved_files = []
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield
        for path in self._moved_files:
            path.unlink(missing_ok=True)

    def add(self, rows: Iterable[Review], import_number: int | None = None) -> Counter[Outcome]:
        """Merge the rows of one file or page. `import_number` lets them be undone."""
        outcomes: Counter[Outcome] = Counter()
        changed = set()
        with self.transaction():
            if first := next(iter(rows), None):
                self.claim_early_settings(first.app)
            for row, outcome in Merge(self.connection, rows, import_number, self.app_for).run():
                outcomes[outcome] += 1
                if outcome in (Outcome.ADDED, Outcome.UPDATED):
                    changed.add(row.app)
            self.revise(changed)
        return outcomes

    def add_one(self, row: Review) -> int | None:
        """Merge one row, and return its review's key unless that was erased."""
        with self.transaction():
            row = replace(row, app=self.app_for(row.app))
            self.add_app(row.app)
            key, outcome = Merge(self.connection, [row], None).merge(row)
            if outcome in (Outcome.ADDED, Outcome.UPDATED):
                self.revise([row.app])
        return key

    def key_of(self, row: Review) -> int | None:
        """Return the key of the stored review that a row would be merged into."""
        return Merge(self.connection, [row], None).find(row)

    def add_app(self, app: str) -> None:
        self.connection.execute(queries.ADD_APP, (app,))

    def has_early_settings(self) -> bool:
        """Tell whether a profile or answers were made before any app or review was known."""
        return self.apps() == [DEFAULT_APP] and not self.revision(DEFAULT_APP)

    def claim_early_settings(self, app: str) -> None:
        """Move early settings to the first app that comes. None stay behind for a second one."""
        if app == DEFAULT_APP or not self.has_early_settings():
            return
        with self.transaction():
            self.add_app(app)
            if (path := self.profiles.path(DEFAULT_APP)).exists():
                write_whole(self.profiles.path(app), path.read_bytes())  # with its comments
                self._moved_files.append(path)
            for table in ("answers", "former", *queries.TAUGHT):
                query = f"UPDATE OR IGNORE {table} SET app = ? WHERE app = ?"
                self.connection.execute(query, (app, DEFAULT_APP))
            self.connection.execute("DELETE FROM apps WHERE app = ?", (DEFAULT_APP,))

    def apps(self) -> list[str]:
        return [app for (app,) in self.connection.execute("SELECT app FROM apps ORDER BY app")]

    def app_names(self) -> Apps:
        """Return the apps with all of their names, as the profiles are now."""
        return Apps(self.apps(), self.profiles)

    def app_for(self, name: str) -> str:
        """Return the app that has this id, package or App Store id, or else the name itself."""
        return name if self.has_early_settings() else self.app_names().owner(name) or name

    def choose_app(self, wanted: str | None = None) -> str:
        """Return the app for input that names none. `wanted` may name a new one."""
        if wanted and self.has_early_settings():
            return wanted
        return self.app_names().existing_or_new(wanted)

    def known_app(self, wanted: str | None = None, *, exact: bool = False) -> str:
        """Return the app that has `wanted` in a name or, if `exact`, as its id."""
        return self.app_names().existing(wanted, exact=exact)

    def join_apps(self) -> list[Joined]:
        """Join the apps that share a package or an App Store id. Call it outside a transaction."""
        joined: list[Joined] = []
        while pair := self.app_names().same_pair():
            before = joined[0].snapshot if joined else self.snapshot("join")
            with self.transaction():
                if set(pair) <= set(self.apps()):  # another command may have joined them meanwhile
                    joined.append(join(self.connection, self.profiles, pair, before))
                    self.revise([joined[-1].into])
        return joined

    def counts(self) -> list[AppCounts]:
        query = """
            SELECT app, count(key), count((SELECT 1 FROM replies WHERE review = r.key))
            FROM apps LEFT JOIN reviews r USING (app) GROUP BY app ORDER BY app"""
        return [AppCounts(*row) for row in self.connection.execute(query)]

    def reviews_by_store(self, app: str) -> dict[Store, int]:
        query = "SELECT marketplace, count(*) FROM reviews WHERE app = ? GROUP BY 1 ORDER BY 1 DESC"
        return {Store(name): count for name, count in self.connection.execute(query, (app,))}

    def revision(self, app: str) -> int:
        """Return a number that changes with the app's history, or 0 if it never had a review."""
        row = self.connection.execute("SELECT revision FROM apps WHERE app = ?", (app,)).fetchone()
        return row[0] if row else 0

    def taught(self, app: str) -> str:
        """Return a digest of what the developer has taught, beside the history and the profile."""
        answers = [(each, each.expired) for each in self.answers.of(app)]
        sentences = self.answers.retired(app), self.answers.kept(app)
        return digest(answers, sentences, self.issues.of(app), self.articles.revision(app))

    def revise(self, apps: Iterable[str]) -> None:
        # Random, since a counter would repeat itself after an erase or a restore.
        query = "UPDATE apps SET revision = random() | 1 WHERE app = ?"
        self.connection.executemany(query, [(app,) for app in apps])

    def has_replies(self, app: str) -> bool:
        query = "SELECT 1 FROM reviews r JOIN replies ON review = r.key WHERE app = ? LIMIT 1"
        return self.connection.execute(query, (app,)).fetchone() is not None

    def history(self, app: str) -> History:
        """Return the app's pairs, since the profile's date if it has one."""
        rules = self.profiles.rules(app)
        pairs = self.pairs(app)
        if since := rules.profile.since:
            pairs = (pair for pair in pairs if (pair.at or 0) >= start_of(since))
        return History(app, tuple(pairs), rules)

    def history_to_learn(self, app: str) -> History:
        """Return the recent history, or refuse if it is empty."""
        history = self.history(app).recent()
        if not history.pairs:
            since = f" since {history.profile.since}" if history.profile.since else ""
            raise ReviewbotError(
                f"There are no replies to learn from for {app}{since}. Import a file that has "
                "some. `reviewbot draft` works without."
            )
        return history

    def ignore_before(self, app: str, day: date | None) -> None:
        """Leave older replies out of the history from now on. None brings them back."""
        if day and not any((pair.at or 0) >= start_of(day) for pair in self.pairs(app)):
            raise ReviewbotError(
                f"{app} has no reply dated {day} or later, so nothing was forgotten."
            )
        self.profiles.set(app, self.profiles.get(app).model_copy(update={"since": day}))

    def pairs(self, app: str) -> Iterator[Pair]:
        for row in self.connection.execute(queries.PAIRS, (app,)):
            yield Pair(queries.review_of(row), Reply(*row[queries.COLUMNS :]))

    def everything(self, app: str) -> Iterator[Review]:
        """Yield each answered review as it was answered, then those that are new or changed."""
        for pair in self.pairs(app):
            yield replace(pair.review, reply=pair.reply)
        for row in self.connection.execute(queries.OPEN, (app,)):
            reply, replied_at, *answered = row[queries.COLUMNS : queries.COLUMNS + 5]
            review = queries.review_of(row)
            if reply is None or answered != [review.text, review.rating, review.at]:
                yield replace(review, reply=reply and Reply(reply, replied_at))

    def replies_to(self, app: str, review_id: str) -> list[str]:
        query = "SELECT text FROM replies JOIN review_ids USING (review) WHERE app = ? AND id = ?"
        return [text for (text,) in self.connection.execute(query, (app, review_id))]

    def approved(self, app: str) -> list[str]:
        query = (
            "SELECT text FROM decisions JOIN reviews ON key = review WHERE app = ? AND text != ''"
        )
        return [text for (text,) in self.connection.execute(query, (app,))]

    def limit(self, app: str) -> int:
        """Return the longest reply that any of the app's stores allows."""
        return max((store.limit for store in self.reviews_by_store(app)), default=Store.PLAY.limit)

    def voted(self, app: str, most: int) -> list[Review]:
        """Return the newest reviews whose votes are known."""
        query = f"""
            SELECT {queries.REVIEW}
            FROM reviews r JOIN versions v ON v.key = {queries.LATEST_VERSION}
            WHERE app = ? AND thumbs_up IS NOT NULL ORDER BY v.at DESC, r.key DESC LIMIT ?"""
        return list(map(queries.review_of, self.connection.execute(query, (app, most))))

    def vectors(self, digests: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT digest, vector FROM vectors WHERE digest = ?"
        return dict(row for digest in digests for row in self.connection.execute(query, (digest,)))

    def digests_with_vectors(self, digests: Iterable[str]) -> set[str]:
        query = "SELECT digest FROM vectors WHERE digest = ?"
        return {row[0] for digest in digests for row in self.connection.execute(query, (digest,))}

    def keep_vectors(self, vectors: Mapping[str, bytes]) -> None:
        """Save them if that is quick. A long import or a full disk must not stop drafting."""
        self.connection.execute("PRAGMA busy_timeout = 100")
        with suppress(Unavailable), self.transaction():
            self.connection.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items()
            )
        self.connection.execute(f"PRAGMA busy_timeout = {TIMEOUT * 1000}")

    def calls(self, app: str, kind: str, since: int) -> list[int]:
        """Return the times of the recent requests to a store, oldest first."""
        query = "SELECT at FROM calls WHERE app = ? AND kind = ? AND at >= ? ORDER BY at"
        return [at for (at,) in self.connection.execute(query, (app, kind, since))]

    def record_call(self, app: str, kind: str, forget_before: int) -> None:
        query = "DELETE FROM calls WHERE app = ? AND kind = ? AND at < ?"
        self.connection.execute(query, (app, kind, forget_before))
        self.connection.execute("INSERT INTO calls VALUES (?, ?, ?)", (app, kind, now()))

    def snapshot(self, reason: str) -> Path:
        return snapshot(self.connection, self.home, reason)

    def copy_to(self, path: Path) -> None:
        copy_database(self.connection, path)

    def prepare_to_replace(self) -> None:
        """Make a restored copy ready to replace a database that a running server has open."""
        self.revise(filter(self.revision, self.apps()))
        self.connection.execute("PRAGMA journal_mode = WAL")  # copies are saved without it

    def keep_erased(self, other: "Database") -> None:
        """Keep out the reviews that were erased from `other` too."""
        rows = other.connection.execute("SELECT digest FROM erased")
        with self.transaction():
            self.connection.executemany("INSERT OR IGNORE INTO erased VALUES (?)", rows)

    def check(self) -> None:
        """Raise DatabaseError if the file is damaged."""
        check_database(self.connection)
