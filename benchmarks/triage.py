"""Scores the flags, and the starter that is chosen, against the held-out labels.

python benchmarks/triage.py DATA
"""

import sys
from collections import Counter
from pathlib import Path

from reviewbot.drafting.kinds import kind_of
from reviewbot.drafting.situation import Situation
from reviewbot.triage.examiner import Examiner

from reviewbot.models.device import choose_device
from reviewbot.models.download import encoder_folder
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import PREDICTED_FLAGS
from reviewbot_training.experiments.datasets import Labelled, public_reviews, read_labels

LABELS = Path(__file__).with_name("labels")
GENERAL = ("complaint", "mixed", "unclear", "praise_few_stars")


def flags(examiner: Examiner, rows: list[Labelled]) -> None:
    findings = examiner.examine([row.review for row in rows])
    print(
        "| Flag | True cases | Precision | Recall | Recall outside English |\n" + "|---" * 5 + "|"
    )
    for flag in PREDICTED_FLAGS:
        true = [f for row, f in zip(rows, findings, strict=True) if flag in row.flags]
        found = sum(flag in finding.flags for finding in true)
        raised = sum(flag in finding.flags for finding in findings)
        foreign = [flag in finding.flags for finding in true if finding.language != "en"]
        print(
            f"| `{flag}` | {len(true)} | {found / raised:.2f} | {found / len(true):.2f} "
            f"| {sum(foreign)} of {len(foreign)} |"
        )


def starters(examiner: Examiner, rows: list[Labelled]) -> None:
    outcomes: Counter[str] = Counter()
    for row, finding in zip(rows, examiner.examine([row.review for row in rows]), strict=True):
        kind = kind_of(Situation.of(finding))
        subject = "praise" if kind == "praise_few_stars" else kind
        if subject in row.subjects:
            outcomes[
                "its main subject" if subject == row.subjects[0] else "another of its subjects"
            ] += 1
        else:
            outcomes["general" if kind in GENERAL else "wrong"] += 1
        outcomes.update(f"flagged {flag}" for flag in finding.flags)
    for outcome, count in sorted(outcomes.items()):
        print(f"{outcome}: {count} of {len(rows)} ({count / len(rows):.1%})")


def main(data: Path) -> None:
    reviews, examiner = public_reviews(data), Examiner(Encoder(encoder_folder(), choose_device()))
    flags(examiner, read_labels(LABELS / "test-flags.tsv", reviews))
    starters(examiner, read_labels(LABELS / "test-subjects.tsv", reviews))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
