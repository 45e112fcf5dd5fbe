"""Moves everything of one app into another, once a profile shows that they are the same app."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from reviewbot.database import queries
from reviewbot.database.answers import Answers
from reviewbot.database.apps import DEFAULT_APP, app_store_id_of, package_of
from reviewbot.database.articles import Articles
from reviewbot.database.identity import FILE_KINDS, ID_SUFFIX, IdKind, id_kind
from reviewbot.database.issues import Issues
from reviewbot.database.merging import Merge, fingerprint
from reviewbot.database.profiles import Profiles
from reviewbot.reviews import Reply, Review, Store, digest


@dataclass(frozen=True)
class Joined:
    app: str  # which is gone
    into: str
    reviews: int  # that it had
    shared: int  # of those, how many the other app had too
    snapshot: Path


def join(
    connection: sqlite3.Connection, profiles: Profiles, pair: tuple[str, str], snapshot: Path
) -> Joined:
    """Join two apps, inside a transaction. The profile and models of the one that goes stay."""

    def rank(app: str) -> tuple[bool, bool, int]:
        query = "SELECT count(*) FROM reviews r JOIN replies ON review = r.key WHERE app = ?"
        (replies,) = connection.execute(query, (app,)).fetchone()
        return app.isdecimal(), app == DEFAULT_APP, -replies

    into, app = sorted(pair, key=rank)
    _join_profiles(profiles, app, into)
    twins = _twins(connection, app, into)
    reviews = _move_reviews(connection, app, into)
    for key, twin in twins.items():
        _join_reviews(connection, key, twin)
    _move_ids(connection, app, into)

    answers = Answers(connection)
    known = {replace(answer, number=None) for answer in answers.of(into)}
    for answer in answers.of(app):
        if replace(answer, number=None) not in known:
            answers.save(into, answer)  # under the same number
    issues = Issues(connection)
    for issue in issues.of(app):
        if (other := issues.find(into, issue.name)) and other != issue:
            issues.save(into, issue.model_copy(update={"name": f"{issue.name} ({app})"}))
    for path in {article.path for article in Articles(connection).of(into)}:
        Articles(connection).replace(app, path, ())
    for table in ("former", "ratings", "calls", *queries.TAUGHT):
        connection.execute(f"UPDATE OR IGNORE {table} SET app = ? WHERE app = ?", (into, app))
    profiles.remember_joined(into, app)  # scripts still use the old id, and tombstones hash it
    connection.execute("DELETE FROM apps WHERE app = ?", (app,))
    return Joined(app, into, reviews, len(twins), snapshot)


def _join_profiles(profiles: Profiles, app: str, into: str) -> None:
    """Fill what `into` has not set. Its own values win."""
    kept, other = profiles.get(into), profiles.get(app)
    values = {field: value or getattr(other, field) for field, value in kept}
    package = package_of(into, kept) or package_of(app, other)
    values |= {
        "sign_off": other.sign_off if kept.sign_off is None else kept.sign_off,
        "contacts": other.contacts | kept.contacts,
        "never": tuple(dict.fromkeys(kept.never + other.never)),
        "package": kept.package if package == into else package,
        "app_store_id": app_store_id_of(into, kept) or app_store_id_of(app, other),
    }
    profiles.remember(app)
    profiles.set(into, kept.model_copy(update=values))


def _versions(connection: sqlite3.Connection, app: str, into: str) -> Iterator[Review]:
    """Yield each version of the app's reviews as a row for `into`, the latest of each first."""
    query = f"""
        SELECT {queries.REVIEW}, a.text, a.at FROM reviews r JOIN versions v ON v.review = r.key
        LEFT JOIN replies a ON a.key = {queries.LATEST_REPLY}
        WHERE r.app = ? ORDER BY r.key, v.at DESC, v.key DESC"""
    for row in connection.execute(query, (app,)):
        review, (text, at) = queries.review_of(row), row[queries.COLUMNS :]
        given = "" if id_kind(review.id) is IdKind.MADE else ID_SUFFIX.sub("", review.id)
        yield replace(review, app=into, id=given, reply=Reply(text, at) if text else None)


def _twins(connection: sqlite3.Connection, app: str, into: str) -> dict[int, int]:
    """Map the key of each review that both apps have to its key in `into`."""
    query = """
        SELECT a.review, b.review FROM review_ids a JOIN review_ids b USING (id)
        WHERE a.app = ? AND b.app = ? AND a.kind IN (?, ?, ?)"""
    twins = dict(connection.execute(query, (app, into, IdKind.PLAY, IdKind.UUID, IdKind.MADE)))
    rows = list(_versions(connection, app, into))
    merge = Merge(connection, {(row.key, fingerprint(row)): row for row in rows}.values(), None)
    merge.claimed.update(twins.values())
    for row in rows:
        if row.key not in twins and (twin := merge.find(row)):
            twins[row.key] = twin
    return twins


def _move_reviews(connection: sqlite3.Connection, app: str, into: str) -> int:
    """Move the reviews, and return their number. Their fingerprints include the app's id."""
    connection.create_function(
        "fingerprint_of", 2, lambda text, rating: fingerprint(Review(text, rating, into))
    )
    moved = "review IN (SELECT key FROM reviews WHERE app = ?)"
    for table in ("decisions", "sends"):
        connection.execute(
            f"""UPDATE {table} SET fingerprint = ifnull(
                    (SELECT fingerprint_of(v.text, v.rating) FROM versions v
                     WHERE v.review = {table}.review AND v.fingerprint = {table}.fingerprint),
                    fingerprint)
                WHERE {moved}""",
            (app,),
        )
    query = f"UPDATE versions SET fingerprint = fingerprint_of(text, rating) WHERE {moved}"
    connection.execute(query, (app,))
    for table in ("analyses", "topic_reviews"):  # they are made again
        connection.execute(f"DELETE FROM {table} WHERE {moved}", (app,))
    return connection.execute("UPDATE reviews SET app = ? WHERE app = ?", (into, app)).rowcount


# These move review :key into review :twin, in this order.
_SAME_VERSION = """
    SELECT w.key FROM versions w INDEXED BY versions_by_review WHERE w.review = :twin
    AND w.fingerprint = v.fingerprint AND (v.at IS NULL OR w.at = v.at)"""
_JOIN_REVIEWS = (
    f"""UPDATE replies SET answered = ifnull(
            (SELECT ({_SAME_VERSION}) FROM versions v WHERE v.key = answered), answered)
        WHERE review = :key""",
    f"UPDATE versions AS v SET review = :twin WHERE review = :key AND NOT EXISTS ({_SAME_VERSION})",
    """UPDATE replies AS a SET review = :twin WHERE review = :key AND NOT EXISTS
       (SELECT 1 FROM replies b WHERE b.review = :twin AND b.text = a.text
        AND (a.at IS NULL OR b.at = a.at))""",
    # Of two decisions, keep one that still holds, and then one that has a text.
    f"""DELETE FROM decisions WHERE review IN (:key, :twin) AND review != (
            SELECT d.review FROM decisions d JOIN reviews r ON r.key = :twin
            JOIN versions v ON v.key = {queries.LATEST_VERSION}
            LEFT JOIN replies a ON a.key = {queries.LATEST_REPLY}
            WHERE d.review IN (:key, :twin)
            ORDER BY d.fingerprint = v.fingerprint AND d.reply IS a.text DESC,
                     d.text IS NULL, d.review = :key)""",
    *(
        f"UPDATE OR IGNORE {table} SET review = :twin WHERE review = :key"
        for table in ("decisions", "uses", "sends", "review_ids", "follow_ups", "unfinished")
    ),
    f"""UPDATE reviews SET (author, thumbs_up, marketplace) = (
            SELECT iif(reviews.author = '', o.author, reviews.author),
                   nullif(max(ifnull(reviews.thumbs_up, -1), ifnull(o.thumbs_up, -1)), -1),
                   iif(o.marketplace = '{Store.APP_STORE}', o.marketplace, reviews.marketplace)
            FROM reviews o WHERE o.key = :key)
        WHERE key = :twin""",
    "DELETE FROM reviews WHERE key = :key",
)


def _join_reviews(connection: sqlite3.Connection, key: int, twin: int) -> None:
    for statement in _JOIN_REVIEWS:
        connection.execute(statement, {"key": key, "twin": twin})


def _move_ids(connection: sqlite3.Connection, app: str, into: str) -> None:
    connection.execute("UPDATE OR IGNORE review_ids SET app = ? WHERE app = ?", (into, app))
    query = """
        SELECT a.id, a.kind, a.review FROM review_ids a JOIN review_ids b USING (id)
        WHERE a.app = ? AND b.app = ? AND a.review != b.review"""
    for taken, kind, key in connection.execute(query, (app, into)).fetchall():
        if kind in FILE_KINDS:
            suffixed = f"{ID_SUFFIX.sub('', taken)}#{digest(app, key)[:8]}"
            query = "UPDATE OR IGNORE review_ids SET app = ?, id = ? WHERE app = ? AND id = ?"
            connection.execute(query, (into, suffixed, app, taken))
    connection.execute("DELETE FROM review_ids WHERE app = ?", (app,))
