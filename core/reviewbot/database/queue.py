"""The SQL behind `Inbox`: which reviews are open, what was decided, and what was sent."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from reviewbot.database.merging import Merge, fingerprint
from reviewbot.database.migrations import create_tables
from reviewbot.database.queries import (
    ADD_APP,
    COLUMNS,
    LATEST_REPLY,
    LATEST_VERSION,
    NEWEST,
    ONE,
    ONE_OPEN,
    OPEN,
    REVIEW,
    review_of,
)
from reviewbot.reviews import (
    Decision,
    Earlier,
    Pair,
    Reply,
    Review,
    Send,
    SendState,
    edited_since,
    now,
    same_reply,
)

# Each decision, with the review as it was decided on. `changed` and `replied` say what came since.
DECISIONS = f"""
    SELECT {REVIEW}, d.text, d.origin, d.reply, d.accepted, d.held, a.text,
           (SELECT fingerprint FROM versions WHERE key = {LATEST_VERSION}) != d.fingerprint
    FROM decisions d JOIN reviews r ON r.key = d.review
    JOIN versions v ON v.key = (SELECT key FROM versions WHERE review = r.key
                                AND fingerprint = d.fingerprint ORDER BY at DESC, key DESC)
    LEFT JOIN replies a ON a.key = {LATEST_REPLY}
    WHERE r.app = :app AND (:key IS NULL OR r.key = :key) ORDER BY v.at DESC NULLS FIRST, r.key"""

SENDS = f"""
    SELECT {REVIEW}, s.key, s.text, s.origin, s.state, s.at, s.note
    FROM sends s JOIN reviews r ON r.key = s.review
    JOIN versions v ON v.key = coalesce(
        (SELECT key FROM versions WHERE review = r.key AND fingerprint = s.fingerprint),
        {LATEST_VERSION})"""

CHANGED = "the review has changed since you approved this"
REPLIED = "it has a reply, which --overwrite replaces"


class Queue:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def open(self, app: str, key: int | None = None) -> Iterator[tuple[Review, bool]]:
        """Yield each review that is unanswered or waits again, and whether it is decided."""
        query, values = (OPEN, (app,)) if key is None else (ONE_OPEN, (app, key))
        for row in self.connection.execute(query, values).fetchall():
            review, decided = _current(row)
            if not review.reply or review.earlier:
                yield replace(review, reply=None), decided

    def stored(self, app: str, key: int | None = None) -> Iterator[Review]:
        """Yield each review as it is now and with its reply, newest first."""
        query, values = (NEWEST, (app,)) if key is None else (ONE, (app, key))
        return (_current(row)[0] for row in self.connection.execute(query, values).fetchall())

    def follow_up(self, key: int | None, reply: str, issue: str) -> None:
        self.connection.execute("REPLACE INTO follow_ups VALUES (?, ?, ?)", (key, reply, issue))

    def follow_ups(self, app: str) -> dict[int, str]:
        """Map each review whose reply is still to be replaced to its issue's name, or to ""."""
        query = f"""SELECT r.key, f.issue FROM follow_ups f JOIN reviews r ON r.key = f.review
                    JOIN replies a ON a.key = {LATEST_REPLY} WHERE app = ? AND a.text = f.reply"""
        return dict(self.connection.execute(query, (app,)))

    def cancel_follow_up(self, key: int | None) -> None:
        self.connection.execute("DELETE FROM follow_ups WHERE review = ?", (key,))

    def decisions(self, app: str, key: int | None = None) -> Iterator[Decision]:
        """Yield the decisions that still hold, and the approvals that were overtaken."""
        for row in self.connection.execute(DECISIONS, {"app": app, "key": key}).fetchall():
            text, origin, replaces, accepted, held, reply, changed = row[COLUMNS:]
            overtaken = CHANGED if changed else REPLIED if reply != replaces else ""
            if not overtaken or (text is not None and not same_reply(text, reply or "")):
                yield Decision(
                    review_of(row),
                    text,
                    origin,
                    replaces,
                    accepted=tuple(accepted.splitlines()),
                    held=held or overtaken,
                    reported=bool(held),
                )

    def decide(
        self, review: Review, text: str | None, origin: str, accepted: Sequence[str]
    ) -> None:
        replaces = review.earlier and review.earlier.reply
        self.connection.execute(
            """REPLACE INTO decisions (review, fingerprint, reply, text, origin, accepted)
               VALUES (?, ?, ?, ?, ?, ?)""",
            (review.key, fingerprint(review), replaces, text, origin, "\n".join(accepted)),
        )

    def hold(self, key: int | None, text: str, reason: str) -> None:
        query = "UPDATE decisions SET held = ? WHERE review = ? AND text = ?"
        self.connection.execute(query, (reason, key, text))

    def close(self, key: int | None, text: str) -> bool:
        """Remove an approval that has been used. Return False if there was none."""
        query = "DELETE FROM decisions WHERE review = ? AND text = ?"
        return self.connection.execute(query, (key, text)).rowcount > 0

    def close_if_new(self, key: int, reply: str) -> None:
        """Remove an approval of this very reply, unless that was there before the approval."""
        query = "DELETE FROM decisions WHERE review = ? AND text = ? AND reply IS NOT text"
        self.connection.execute(query, (key, reply))

    def reopen(self, key: int | None) -> None:
        self.connection.execute("DELETE FROM decisions WHERE review = ?", (key,))
        self.connection.execute("DELETE FROM uses WHERE review = ?", (key,))

    def unfinished(self, app: str) -> dict[int | None, str]:
        query = "SELECT review, text FROM unfinished JOIN reviews ON key = review WHERE app = ?"
        return dict(self.connection.execute(query, (app,)))

    def keep_unfinished(self, key: int | None, text: str) -> None:
        if text.strip():
            self.connection.execute("REPLACE INTO unfinished VALUES (?, ?)", (key, text))
        else:
            self.connection.execute("DELETE FROM unfinished WHERE review = ?", (key,))

    def finish(self, key: int | None, text: str) -> None:
        """Drop the unfinished text if it is this one. Other words may have been typed elsewhere."""
        query = "SELECT text FROM unfinished WHERE review = ?"
        found = self.connection.execute(query, (key,)).fetchone()
        if found and found[0].split() == text.split():
            self.keep_unfinished(key, "")

    def versions(self, key: int | None) -> list[Review]:
        """List each wording that a review has had, the newest first."""
        query = f"""SELECT {REVIEW} FROM reviews r JOIN versions v ON v.review = r.key
                    WHERE r.key = ? ORDER BY v.at DESC, v.key DESC"""
        return list(map(review_of, self.connection.execute(query, (key,))))

    def set_outcome(self, key: int, outcome: str) -> None:
        self.connection.execute("REPLACE INTO uses VALUES (?, ?)", (key, outcome))

    def outcomes(self, app: str) -> dict[str, int]:
        query = """SELECT outcome, count(*) FROM uses JOIN reviews ON key = review
                   WHERE app = ? GROUP BY outcome"""
        return dict(self.connection.execute(query, (app,)))

    def key_of(self, app: str, review_id: str) -> int | None:
        query = "SELECT review FROM review_ids WHERE app = ? AND id = ?"
        found = self.connection.execute(query, (app, review_id)).fetchone()
        return found[0] if found else None

    def latest_reply(self, key: int) -> Reply | None:
        query = f"SELECT a.text, a.at FROM reviews r JOIN replies a ON a.key = {LATEST_REPLY}"
        found = self.connection.execute(f"{query} WHERE r.key = ?", (key,)).fetchone()
        return Reply(*found) if found else None

    def mark_replies_deleted(self, key: int) -> None:
        query = "INSERT OR IGNORE INTO deleted_replies SELECT key FROM replies WHERE review = ?"
        self.connection.execute(query, (key,))

    def mark_reply_present(self, key: int, text: str) -> bool:
        query = """DELETE FROM deleted_replies
                   WHERE reply IN (SELECT key FROM replies WHERE review = ? AND text = ?)"""
        return self.connection.execute(query, (key, text)).rowcount > 0

    def add_send(self, review: Review, text: str, origin: str) -> None:
        self.connection.execute(
            "INSERT INTO sends VALUES (NULL, ?, ?, ?, ?, ?, ?, '')",
            (review.key, fingerprint(review), text, origin, SendState.SENDING, now()),
        )

    def update_send(self, send: Send, state: SendState, note: str = "") -> None:
        query = "UPDATE sends SET state = ?, note = ? WHERE key = ?"
        self.connection.execute(query, (state, note, send.number))

    def last_send(self, key: int | None) -> Send | None:
        """Return the latest attempt that the store may have accepted."""
        query = f"{SENDS} WHERE s.review = ? AND s.state != ? ORDER BY s.key DESC"
        found = self.connection.execute(query, (key, SendState.FAILED)).fetchone()
        return _send_of(found) if found else None

    def sends(self, app: str) -> list[Send]:
        query = f"{SENDS} WHERE r.app = ? ORDER BY s.key"
        return list(map(_send_of, self.connection.execute(query, (app,))))


def _current(row: Sequence[Any]) -> tuple[Review, bool]:
    """Return the review with its reply, and whether it is decided."""
    review = review_of(row)
    reply, replied_at, text, rating, at, decided, due = row[COLUMNS:]
    if reply is not None:
        answered = Pair(Review(text, rating, at=at), Reply(reply, replied_at))
        earlier = edited_since(answered, review)
        if due and not earlier:
            earlier = Earlier(reply, review.rating, edited=False)
        review = replace(review, reply=answered.reply, earlier=earlier)
    return review, decided


def _send_of(row: Sequence[Any]) -> Send:
    number, text, origin, state, at, note = row[COLUMNS:]
    return Send(number, review_of(row), text, origin, SendState(state), at, note)


def waiting_among(rows: Iterable[Review]) -> list[Review]:
    """Put the rows in a database in memory, and return the open ones as their file gave them."""
    with closing(sqlite3.connect(":memory:")) as connection:
        create_tables(connection)
        merge, by_key, apps = Merge(connection, (), None), defaultdict(list), set()
        for row in rows:
            apps.add(row.app)
            connection.execute(ADD_APP, (row.app,))
            by_key[merge.merge(row)[0]].append(row)
        found = {review.key: review for app in apps for review, _ in Queue(connection).open(app)}
    return [
        replace(found[key], id=versions[-1].id, key=None)
        for key, versions in by_key.items()
        if key in found
    ]
