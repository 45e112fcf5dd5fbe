"""Times `report` on a year of reviews, for a small app and one ten times as busy."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reviewbot import Assistant, Database, Inbox, Review
from reviewbot.database.analyses import Summary, keep_summaries
from reviewbot.reviews import DAY, day_of
from reviewbot.sources.reviews import read_file
from speed.timing import Row, run_command

FIRST_DAY, DAYS = 20_000, 365
Known = dict[tuple[str, int | None], Summary]


def fill(home: Path, real: Sequence[Review], count: int, known: Known) -> None:
    """Repeat real reviews under new ids and dates. Each text is analysed once, into `known`."""
    days = (FIRST_DAY * DAY + n * DAYS * DAY // count for n in range(count))
    drawn = enumerate(zip(random.Random(0).choices(real, k=count), days, strict=True))
    with Database(home) as database:
        database.add(
            [
                replace(r, id=f"gp:{n}", author=f"Reviewer {n}", at=at, language="", reply=None)
                for n, (r, at) in drawn
            ]
        )
        stored = Inbox(database).stored(database.known_app())
        new = {(r.text, r.rating): r for r in stored if (r.text, r.rating) not in known}
        found = Assistant(database).summaries([], list(new.values()))
        known |= {words: found[review.key] for words, review in new.items()}
        with database.transaction():
            keep_summaries(database.connection, [(r.key, known[r.text, r.rating]) for r in stored])


def scaling(history: Path) -> Iterator[Row]:
    real, runs = list(read_file(history).reviews), []
    known: Known = {}
    for count in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            fill(home := Path(folder), real, count, known)
            options = "--since", day_of(FIRST_DAY * DAY), "--output", home / "report.html"
            runs.append([run_command(home, "report", *options) for _ in range(2)])
    for which, small, (large, memory) in zip(("The first", "A later"), *runs, strict=True):
        what = f"{which} `report` on 100,000 analysed reviews, against 10,000"
        yield Row(what, large, small[0], f"{memory:,} MB")
