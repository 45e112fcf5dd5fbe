"""Plants outages in real streams of reviews, and counts those found and the other alerts.

python benchmarks/alerts.py DATA HOME

HOME is a scratch folder, which keeps the analyses for the next run.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewbot import Assistant, Database, Review
from reviewbot.models.arrays import Floats
from reviewbot.reporting.catalogue import Catalogue
from reviewbot.reviews import DAY
from reviewbot.sources.reviews import read_file
from reviewbot.triage.surges import Stream
from reviewbot_training.experiments.problem_sheets import read_sheets

LABELS = Path(__file__).with_name("labels")
SIZES = (6, 10, 20)  # reviews in two days
BUSY_APP, BUSY_DAY = "greenlight", 50  # reviews
OTHER_APPS = ("test-monzo", "test-tomtom", "test-medito", "test-telegram", "test-fi")
TRIES = 3  # of each outage


def streams(data: Path) -> Iterator[tuple[str, list[Review]]]:
    for path in sorted((data / "streams").glob("*.csv")):
        yield path.stem, list(read_file(path).reviews)
    # Shuffled, so that any alert in it is noise.
    reviews = list(read_file(data / "apps" / BUSY_APP / "history.csv").reviews)
    shuffled = enumerate(random.Random(0).sample(reviews, len(reviews)))
    yield "busy", [replace(r, at=20_000 * DAY + n * DAY // BUSY_DAY) for n, r in shuffled]


def outages(assistant: Assistant, data: Path) -> Iterator[list[Floats | None]]:
    """Yield the gists of real reviews of one problem of another app. None states no problem."""
    for sheet in (each for each in read_sheets(data, LABELS) if each.name in OTHER_APPS):
        alone = np.count_nonzero(sheet.reports, 0) == 1
        for labels in sheet.reports:
            reviews = [sheet.reviews[row] for row in np.flatnonzero(alone & (labels == 1))]
            if len(reviews) >= SIZES[1]:
                gists = assistant.gists([review.text for review in reviews])
                analyses = assistant.analyser.analyse(reviews)
                yield [
                    g if a.states_problem else None for g, a in zip(gists, analyses, strict=True)
                ]


def is_found(stream: Stream, planted: Sequence[Floats | None], day: int) -> bool:
    """Tell whether, by its second day, one alert has half of an outage's reviews."""
    days = day + np.arange(len(planted)) % 2
    stating = [row for row, gist in enumerate(planted) if gist is not None]
    order = np.argsort(np.r_[stream.days, days[stating]], kind="stable")
    gists = np.vstack([stream.gists, *(gist for gist in planted if gist is not None)])
    joined = Stream(
        gists[order],
        np.r_[stream.days, days[stating]][order],
        np.sort(np.r_[stream.all_days, days]),
    )
    found = (order[surge.rows] >= len(stream.days) for surge in joined.surges(day, day + 1))
    return any(2 * ours.sum() >= len(planted) for ours in found)


def main(data: Path, home: Path) -> None:
    home.mkdir(exist_ok=True)
    assistant, rng = Assistant(Database(home)), random.Random(0)
    wordings = list(outages(assistant, data))
    print(f"{len(wordings)} outages\n\n| Stream | Reviews a day |", end="")
    print(*(f" Found, of {size} |" for size in SIZES), " Other alerts a month |", sep="")
    for name, reviews in streams(data):
        assistant.database.add([replace(each, app=name, reply=None) for each in reviews])
        catalogue = Catalogue(assistant, name, lambda every: every)
        stream = catalogue.stream()[0]
        first, last = int(stream.all_days[0]), int(stream.all_days[-1])
        cells = [f"{len(reviews) / (last - first):.1f}"]
        for size in SIZES:
            found = [
                is_found(stream, rng.sample(each, size), rng.randrange(first + 30, last - 1))
                for each in wordings * TRIES
                if len(each) >= size
            ]
            cells.append(f"{np.mean(found):.0%}")
        alerts = catalogue.alerts(first, last)
        print(f"| {name} |", " | ".join(cells), f"| {30 * len(alerts) / (last - first):.2f} |")
        print(*(f"  {alert.summary}" for alert in alerts), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
