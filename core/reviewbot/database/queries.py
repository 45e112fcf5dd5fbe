"""The views of a review: as it is now, and as it was when it was answered."""

from collections.abc import Sequence
from typing import Any

from reviewbot.reviews import Review, Store

# Of review `r` in version `v`.
REVIEW = """
    v.text, v.rating, r.app,
    coalesce((SELECT id FROM review_ids WHERE review = r.key ORDER BY kind = 'row', kind DESC), ''),
    r.author, v.at, v.language, v.app_version, r.marketplace, r.thumbs_up, r.key"""

LATEST_VERSION = "(SELECT key FROM versions WHERE review = r.key ORDER BY at DESC, key DESC)"
LATEST_REPLY = """(SELECT key FROM replies WHERE review = r.key AND key NOT IN deleted_replies
                   ORDER BY at DESC, key DESC)"""

# A dated reply `a` answered the last version before it. Failing that, the earliest version is the
# best guess; with no dates, the version that came on the same row.
ANSWERED_VERSION = """coalesce(
    (SELECT key FROM versions WHERE review = r.key AND at <= a.at ORDER BY at DESC, key DESC),
    (SELECT key FROM versions WHERE review = r.key AND at > a.at ORDER BY at, key),
    (SELECT x.key FROM versions x JOIN replies b ON b.answered = x.key
     WHERE b.review = r.key AND b.text = a.text ORDER BY x.at))"""

PAIRS = f"""
    SELECT {REVIEW}, a.text, a.at
    FROM reviews r
    JOIN replies a ON a.key = {LATEST_REPLY}
    JOIN versions v ON v.key = {ANSWERED_VERSION}
    WHERE r.app = ? ORDER BY coalesce(a.at, v.at), a.key"""

# A decision holds for the words that it was about, until a reply comes or it is held back.
DECIDED = "d.review = r.key AND d.fingerprint = v.fingerprint AND d.reply IS a.text AND d.held = ''"

# Each review as it is now, with its reply and the version which that answered.
_CURRENT = f"""
    SELECT {REVIEW}, a.text, a.at, w.text, w.rating, w.at, d.review IS NOT NULL,
           f.review IS NOT NULL
    FROM reviews r
    JOIN versions v ON v.key = {LATEST_VERSION}
    LEFT JOIN replies a ON a.key = {LATEST_REPLY}
    LEFT JOIN versions w ON w.key = {ANSWERED_VERSION}
    LEFT JOIN decisions d ON {DECIDED}
    LEFT JOIN follow_ups f ON f.review = r.key AND f.reply = a.text
    WHERE r.app = ?"""
NEWEST = f"{_CURRENT} ORDER BY coalesce(v.at, a.at) DESC NULLS FIRST, r.key DESC"
ONE = f"{_CURRENT} AND r.key = ?"

# Unanswered reviews, those that may have changed since their reply, and those due a follow-up.
_OPEN = f"{_CURRENT} AND (a.key IS NULL OR w.key != v.key OR v.at > a.at OR f.review IS NOT NULL)"
OPEN = f"{_OPEN} ORDER BY v.at DESC NULLS FIRST, r.key"
ONE_OPEN = f"{_OPEN} AND r.key = ?"

# The tables, beside `answers`, of what the developer has taught about an app.
TAUGHT = ("retired", "kept", "issues", "statements", "articles")

ADD_APP = "INSERT OR IGNORE INTO apps (app) VALUES (?)"

COLUMNS = 11


def review_of(row: Sequence[Any]) -> Review:
    text, rating, app, id, author, at, language, version, store, thumbs_up, key = row[:COLUMNS]
    return Review(
        *(text, rating, app, id, author, at, language, version),
        store=Store(store),
        thumbs_up=thumbs_up,
        key=key,
    )
