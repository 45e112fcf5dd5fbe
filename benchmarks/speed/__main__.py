"""Prints the table of speeds.

    PYTHONPATH=benchmarks python -m speed DATA HOME [PART...]

HOME is fine-tuned on three apps, unless it is there already. It runs on the GPU if there is one.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import torch

from reviewbot import Assistant
from reviewbot.database import Database
from reviewbot.reviews import Review
from reviewbot.sources.reviews import read_file
from speed import commands, encoding, listing, reports, serving, training
from speed.timing import Row, run_command, timed

APPS = ("greenlight", "fi", "tomtom")  # each has 3,000 pairs, and the first is timed


def batch(assistant: Assistant, reviews: Sequence[Review]) -> Iterator[Row]:
    assistant.warm_up()
    together = timed(lambda: assistant.draft(assistant.analyse(reviews)))
    singly = timed(lambda: [assistant.draft(assistant.analyse([review])) for review in reviews])
    yield Row(f"{len(reviews):,} reviews in a batch, against one at a time", together, singly)


def main(data: Path, home: Path, parts: Sequence[str]) -> None:
    if not home.exists():
        run_command(home, "finetune", *(data / "apps" / app / "history.csv" for app in APPS))
    (app,) = read_file(data / "apps" / APPS[0] / "history.csv").apps
    inboxes = [read_file(data / "apps" / name / "inbox.csv").reviews for name in APPS]
    reviews = [replace(review, app=app) for inbox in inboxes for review in inbox]
    assistant = Assistant(Database(home))
    benchmarks: dict[str, Callable[[], Iterator[Row]]] = {
        "encoding": lambda: encoding.rows(assistant.analyser, reviews),
        "serving": lambda: serving.rows(assistant, reviews),
        "batch": lambda: batch(assistant, list(islice(cycle(reviews), 1000))),
        "training": lambda: training.rows(assistant, app),
        "finetune": lambda: commands.scaling(data / "pairs.jsonl.gz", "finetune", 10_000),
        "import": lambda: commands.scaling(data / "pairs.jsonl.gz", "import", 100_000),
        "report": lambda: reports.scaling(data / "apps" / APPS[0] / "history.csv"),
        "listing": lambda: listing.scaling(data / "apps" / APPS[0] / "history.csv"),
        "start": lambda: commands.start_up(home),
    }
    print(f"On {assistant.device}, with {torch.get_num_threads()} threads\n")
    print("| What | reviewbot | Baseline | Ratio | Note |\n" + "|---" * 5 + "|")
    for part in parts or benchmarks:
        for row in benchmarks[part]():
            print(row, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
