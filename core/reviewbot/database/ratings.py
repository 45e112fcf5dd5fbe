"""Ratings that have no text. They count in averages, and nothing is drafted for them."""

from collections import Counter
from collections.abc import Iterable

from reviewbot.database import Database
from reviewbot.database.identity import STORE_KINDS, id_kind
from reviewbot.database.merging import Outcome
from reviewbot.reviews import DAY, Review, digest

ADD = "INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
UPDATE = """
    UPDATE ratings SET at = :at, rating = :rating, app_version = :version
    WHERE app = :app AND digest = :digest AND ifnull(at, 0) < :at"""
HAS_TEXT = "SELECT 1 FROM review_ids WHERE app = ? AND id = ?"


def add_ratings(
    database: Database, rows: Iterable[Review], import_number: int | None = None
) -> Counter[Outcome]:
    """Add the ratings of one file or page that are new. `import_number` lets them be undone."""
    execute = database.connection.execute
    outcomes: Counter[Outcome] = Counter()
    seen: Counter[int] = Counter()  # by hash, since there may be a million
    apps = set()
    with database.transaction():
        for row in rows:
            if row.app not in apps:
                apps.add(row.app)
                _add_app(database, row.app)
            if has_id := id_kind(row.id) in STORE_KINDS:
                key = digest(row.id)
            else:
                # The second of two equal rows is another rating, and the second in any export.
                content = _content(row)
                seen[short := hash((row.app, content))] += 1
                key = digest(*content, seen[short])
            values = (row.app, key, row.store, row.at, row.rating, row.version, row.language)
            if has_id and execute(HAS_TEXT, (row.app, row.id)).fetchone():
                outcomes[Outcome.UNCHANGED] += 1
            elif execute(ADD, (*values, import_number)).rowcount:
                outcomes[Outcome.ADDED] += 1
            elif has_id and execute(UPDATE, vars(row) | {"digest": key}).rowcount:
                outcomes[Outcome.UPDATED] += 1
            else:
                outcomes[Outcome.UNCHANGED] += 1
    return outcomes


def count_ratings(database: Database, app: str) -> int:
    query = "SELECT count(*) FROM ratings WHERE app = ?"
    return int(database.connection.execute(query, (app,)).fetchone()[0])


def _add_app(database: Database, app: str) -> None:
    database.claim_early_settings(app)
    database.add_app(app)
    if not database.revision(app):  # or it would pass for an app with settings alone
        database.revise([app])


def _content(row: Review) -> tuple[object, ...]:
    """Return what tells a rating from others. Exports differ in their columns, so use few."""
    if row.at and row.at % DAY:
        return row.rating, row.at // 1000
    return row.rating, row.at, row.store.value, row.version, row.language, row.author
