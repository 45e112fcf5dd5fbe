"""Prints the table of speeds.

    PYTHONPATH=benchmarks python -m speed DATA HOME [PART...]

HOME is fine-tuned on three apps, unless it is there already. It runs on the GPU if there is one.
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from reviewbot import Assistant, Database
from reviewbot.sources.reviews import read_file
from speed import commands, encoding, listing, page, reports, serving, training
from speed.timing import Row, run_command

APPS = ("greenlight", "fi", "tomtom")  # each has 3,000 pairs, and the first is timed


def main(data: Path, home: Path, parts: Sequence[str]) -> None:
    histories = [data / "apps" / name / "history.csv" for name in APPS]
    if not home.exists():
        run_command(home, "finetune", *histories)
    (app,) = read_file(histories[0]).apps
    inboxes = [data / "apps" / name / "inbox.csv" for name in APPS]
    reviews = [replace(each, app=app) for path in inboxes for each in read_file(path).reviews]
    random.Random(0).shuffle(reviews)
    complaints = [each for each in reviews if each.rating in (1, 2, 3)]
    assistant = Assistant(Database(home))
    for name in assistant.database.apps():
        assistant.pipeline(name)

    def in_use(rows: Callable[[Path], Iterator[Row]]) -> Iterator[Row]:
        """Run on a copy that has waiting reviews."""
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(home, Path(folder, "home"))
            run_command(copy, "import", inboxes[0])
            yield from rows(copy)

    benchmarks: dict[str, Callable[[], Iterator[Row]]] = {
        "start": lambda: commands.start_up(home, reviews),
        "serving": lambda: in_use(lambda copy: serving.rows(copy, reviews, assistant.device)),
        "page": lambda: in_use(lambda copy: page.rows(copy, reviews)),
        "openings": lambda: encoding.openings(complaints[:256]),
        "encoding": lambda: encoding.encoding(reviews),
        "listing": lambda: listing.scaling(histories[0]),
        "report": lambda: reports.scaling(histories[0]),
        "draft": lambda: commands.drafting(home, reviews),
        "import": lambda: commands.scaling(data / "pairs.jsonl.gz", "import", 100_000),
        "finetune": lambda: commands.scaling(data / "pairs.jsonl.gz", "finetune", 10_000),
        "training": lambda: training.rows(assistant, app),
    }
    print(f"On {assistant.device}, with {torch.get_num_threads()} threads\n")
    print("| What | reviewbot | Baseline | Ratio | Note |\n" + "|---" * 5 + "|")
    for part in parts or benchmarks:
        for row in benchmarks[part]():
            print(row, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
