"""PYTHONPATH=benchmarks python -m speed DATA HOME [PART...]

HOME is fine-tuned on three apps, unless it is there already. It runs on the GPU if there is one.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import torch
from reviewbot.drafting.drafters import Drafters
from reviewbot.triage.meanings import remembered

from reviewbot.database import Database
from reviewbot.models.device import choose_device
from reviewbot.reviews import Review
from reviewbot.sources.reviews import read_file
from speed import commands, decoding, encoding, serving, training
from speed.timing import Row, command, timed

APPS = ("greenlight", "fi", "tomtom")  # each has 3,000 pairs, and the first is timed


def batch(drafters: Drafters, reviews: Sequence[Review]) -> Iterator[Row]:
    drafters.warm_up()
    together = timed(lambda: drafters.draft(drafters.assess(reviews)))
    singly = timed(lambda: [drafters.draft(drafters.assess([review])) for review in reviews])
    yield Row(f"{len(reviews):,} reviews in a batch, against one at a time", together, singly, 0.25)


def main(data: Path, home: Path, parts: Sequence[str]) -> None:
    if not home.exists():
        command(home, "finetune", *(data / "apps" / app / "history.csv" for app in APPS))
    (app,) = read_file(data / "apps" / APPS[0] / "history.csv").apps
    inboxes = [read_file(data / "apps" / name / "inbox.csv").reviews for name in APPS]
    reviews = [replace(review, app=app) for inbox in inboxes for review in inbox]
    drafters = Drafters(Database(home), choose_device())
    drafter, examiner = drafters.drafter(app), drafters.examiner
    assert drafter.own
    assert drafter.own.writer
    writer, pairs = drafter.own.writer, drafter.voice.history.pairs
    every: dict[str, Callable[[], Iterator[Row]]] = {
        "decoding": lambda: decoding.rows(writer, examiner.examine(reviews)),
        "encoding": lambda: encoding.rows(examiner, reviews),
        "serving": lambda: serving.rows(drafters, reviews),
        "batch": lambda: batch(drafters, list(islice(cycle(reviews), 1000))),
        "training": lambda: training.rows(
            drafter.voice, remembered(examiner, pairs, drafters.database).vectors, drafters.device
        ),
        "finetune": lambda: commands.scaling(data / "pairs.jsonl.gz", "finetune", 10_000),
        "import": lambda: commands.scaling(data / "pairs.jsonl.gz", "import", 100_000),
        "start": lambda: commands.start_up(home),
    }
    print(f"On {drafters.device}, with {torch.get_num_threads()} threads\n")
    print("| What | reviewbot | Rival | Ratio | At most | Met | Note |\n" + "|---" * 7 + "|")
    for part in parts or every:
        for row in every[part]():
            print(row, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
