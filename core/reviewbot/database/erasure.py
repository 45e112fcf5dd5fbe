"""The SQL for finding and erasing reviews. What only reads also works on a copy of any schema."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from reviewbot.database.answers import Answers
from reviewbot.database.identity import ID_SUFFIX, identifies
from reviewbot.database.issues import Issues
from reviewbot.database.merging import Merge
from reviewbot.database.migrations import create_tables
from reviewbot.database.queries import ADD_APP
from reviewbot.issues import Issue
from reviewbot.profile import Answer
from reviewbot.reviews import Review, normalised

Connection = sqlite3.Connection
REPLY_TABLES = ("replies", "decisions", "sends", "unfinished")


@dataclass(frozen=True)
class Found:
    """A review as one database has it."""

    key: int
    ids: tuple[str, ...]
    versions: tuple[Review, ...]  # oldest first
    answered: bool

    @property
    def latest(self) -> Review:
        return self.versions[-1]

    def marks(self) -> set[tuple[str, str]]:
        """Return what it shares with itself in another database. A file's id needs the words."""
        return {
            (each, "") if identifies(each) else (ID_SUFFIX.sub("", each), version.text)
            for each in self.ids
            for version in self.versions
        }


def open_copy(source: Path | bytes) -> "closing[Connection]":
    """Open a copy of the database, from a file or its content, without writing anything."""
    if isinstance(source, Path):
        return closing(sqlite3.connect(f"{source.absolute().as_uri()}?immutable=1", uri=True))
    connection = sqlite3.connect(":memory:")
    connection.deserialize(source)
    return closing(connection)


def open_rows(
    app: str, reviews: Iterable[Review], answers: Iterable[Answer], issues: Iterable[Issue]
) -> "closing[Connection]":
    """Put a bundle's content into a database in memory, to be searched like any other copy."""
    connection = sqlite3.connect(":memory:")
    create_tables(connection)
    connection.execute(ADD_APP, (app,))
    merge = Merge(connection, (), None)
    for review in reviews:
        merge.merge(review)
    for answer in answers:
        Answers(connection).save(app, answer)
    for issue in issues:
        Issues(connection).save(app, issue)
    return closing(connection)


def apps_in(connection: Connection) -> set[str]:
    return {app for (app,) in connection.execute("SELECT app FROM apps")}


def keys_by_id(connection: Connection, ids: Collection[str]) -> set[int]:
    """Find the reviews that were imported with one of these ids."""
    rows = connection.execute("SELECT id, review FROM review_ids")
    return {key for each, key in rows if each in ids or ID_SUFFIX.sub("", each) in ids}


def keys_by_author(connection: Connection, author: str) -> set[int]:
    rows = connection.execute("SELECT author, key FROM reviews WHERE author != ''")
    return {key for name, key in rows if normalised(name) == author}


def keys_by_text(connection: Connection, matches: Callable[[str], bool]) -> set[int]:
    """Find the reviews with a version that matches."""
    rows = connection.execute("SELECT text, review FROM versions")
    return {key for text, key in rows if matches(text)}


def keys_by_reply(connection: Connection, matches: Callable[[str, str], bool]) -> set[int]:
    """Find the reviews with a published, approved or sent reply that matches, given the author."""
    return {
        key
        for table in _present(connection, REPLY_TABLES)
        for text, author, key in connection.execute(
            f"SELECT text, author, review FROM {table} JOIN reviews r ON r.key = review"
        )
        if text and matches(text, author)
    }


def texts_of(connection: Connection, app: str) -> Iterator[str]:
    query = "SELECT text FROM versions JOIN reviews r ON r.key = review WHERE app = ?"
    return (text for (text,) in connection.execute(query, (app,)))


def examples_in(connection: Connection) -> Iterator[str]:
    """Yield the reviews that saved answers and known issues have as examples."""
    for table in _present(connection, ["answers"]):
        for (examples,) in connection.execute(f"SELECT examples FROM {table}"):
            yield from examples.splitlines()
    for app in apps_in(connection) if _present(connection, ["issues"]) else ():
        for issue in Issues(connection).of(app):
            yield from (*issue.like, *(mark.text for mark in issue.marks))


def load(connection: Connection, keys: Iterable[int]) -> Iterator[Found]:
    # The first schema has no votes.
    columns = {name for _, name, *_ in connection.execute("PRAGMA table_info(reviews)")}
    query = f"""
        SELECT text, rating, app, author, at, {"thumbs_up" if "thumbs_up" in columns else "NULL"}
        FROM versions v JOIN reviews r ON r.key = review WHERE review = ? ORDER BY at, v.key"""
    for key in sorted(keys):
        versions = tuple(
            Review(text, rating, app, author=author, at=at, thumbs_up=votes)
            for text, rating, app, author, at, votes in connection.execute(query, (key,))
        )
        ids = connection.execute("SELECT id FROM review_ids WHERE review = ?", (key,)).fetchall()
        reply = connection.execute("SELECT 1 FROM replies WHERE review = ?", (key,)).fetchone()
        if versions:
            yield Found(key, tuple(each for (each,) in ids), versions, reply is not None)


def overwrite_deleted_text(connection: Connection) -> None:
    connection.execute("PRAGMA secure_delete = ON")


def delete_vectors(connection: Connection) -> None:
    connection.execute("DELETE FROM vectors")  # they are not kept by review, and are made again


def delete_reviews(connection: Connection, reviews: Iterable[Found]) -> None:
    """Delete the reviews. Their replies, decisions, sends and analyses go with them."""
    delete_vectors(connection)
    connection.executemany("DELETE FROM reviews WHERE key = ?", [(each.key,) for each in reviews])


def delete_app(connection: Connection, app: str) -> None:
    delete_vectors(connection)
    connection.execute("DELETE FROM calls WHERE app = ?", (app,))
    connection.execute("DELETE FROM apps WHERE app = ?", (app,))
    connection.execute(
        """DELETE FROM imports WHERE key NOT IN (SELECT ifnull(import, 0) FROM versions
           UNION SELECT ifnull(import, 0) FROM replies
           UNION SELECT ifnull(import, 0) FROM ratings)"""
    )


def rewrite_file(connection: Connection) -> bool:
    """Drop all deleted text. Return False if another command keeps the WAL from being emptied."""
    connection.execute("VACUUM")
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _present(connection: Connection, tables: Iterable[str]) -> list[str]:
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    return [table for table in tables if table in names]
