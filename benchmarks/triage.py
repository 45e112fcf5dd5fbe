"""Scores the flags, and the starter that is chosen, against the held-out labels.

python benchmarks/triage.py DATA
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reviewbot import Assistant
from reviewbot.database import Database
from reviewbot.drafting.candidates.starters import subject_kind
from reviewbot.reviews import PREDICTED_FLAGS
from reviewbot_training.experiments.datasets import Labelled, public_reviews, read_labels

LABELS = Path(__file__).with_name("labels")
GENERAL = ("complaint", "mixed", "unclear", "praise_few_stars")


def score_flags(assistant: Assistant, rows: Sequence[Labelled]) -> None:
    analyses = assistant.analyse([row.review for row in rows])
    print("| Flag | True cases | Precision | Recall | Recall outside English |")
    print("|---" * 5 + "|")
    for flag in PREDICTED_FLAGS:
        true = [each for row, each in zip(rows, analyses, strict=True) if flag in row.flags]
        found = sum(flag in analysis.flags for analysis in true)
        raised = sum(flag in analysis.flags for analysis in analyses)
        foreign = [flag in analysis.flags for analysis in true if analysis.language != "en"]
        print(
            f"| `{flag}` | {len(true)} | {found / raised:.2f} | {found / len(true):.2f} "
            f"| {sum(foreign)} of {len(foreign)} |"
        )


def score_starters(assistant: Assistant, rows: Sequence[Labelled]) -> None:
    outcomes: Counter[str] = Counter()
    for row, analysis in zip(rows, assistant.analyse([row.review for row in rows]), strict=True):
        kind = subject_kind(analysis)
        subject = "praise" if kind == "praise_few_stars" else kind
        if subject == row.subjects[0]:
            outcomes["its main subject"] += 1
        elif subject in row.subjects:
            outcomes["another of its subjects"] += 1
        else:
            outcomes["general" if kind in GENERAL else "wrong"] += 1
        outcomes.update(f"flagged {flag}" for flag in analysis.flags)
    for outcome, count in sorted(outcomes.items()):
        print(f"{outcome}: {count} of {len(rows)} ({count / len(rows):.1%})")


def main(data: Path) -> None:
    reviews = public_reviews(data)
    with tempfile.TemporaryDirectory() as home, Database(Path(home)) as database:
        assistant = Assistant(database)
        score_flags(assistant, read_labels(LABELS / "test-flags.tsv", reviews))
        score_starters(assistant, read_labels(LABELS / "test-subjects.tsv", reviews))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
