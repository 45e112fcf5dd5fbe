"""Scores the flags and the subjects against the held-out labels.

python benchmarks/triage.py DATA
"""

import sys
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewbot.models.classifiers import ReviewClassifier
from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import PREDICTED_FLAGS, Review
from reviewbot.triage.analysis import Analyser
from reviewbot_training.experiments.datasets import Labelled, key_of, public_reviews, read_labels

LABELS = Path(__file__).with_name("labels")
# Keys are hashes, so a range of them is a random sample. Thresholds were chosen on lower keys.
FIRST_KEY, LAST_KEY = "1", "56d0e12e0ab1"


def score_flags(analyser: Analyser, reviews: Mapping[str, Review]) -> None:
    sample = [
        review
        for key, review in reviews.items()
        if FIRST_KEY <= key <= LAST_KEY and zlib.crc32(review.app.encode()) % 4 == 0
    ]
    rows = read_labels(LABELS / "test-flags.tsv", reviews)
    labels = {key_of(row.review): row.flags or [] for row in rows}
    analyses = analyser.analyse(sample)
    print(f"{len(sample):,} reviews of {len({review.app for review in sample})} apps")
    print(f"{sum(bool(each.flags) for each in analyses):,} flagged")
    print(f"{sum(each.life_at_risk for each in analyses)} with crisis replies")
    unlabelled = sum(bool(a.flags) and key_of(a.review) not in labels for a in analyses)
    print(f"{unlabelled} flagged with no label, which count as wrong\n")
    print("| Flag | True cases | Precision | Recall | Recall outside English |")
    print("|---" * 5 + "|")
    for flag in PREDICTED_FLAGS:
        true = [each for each in analyses if flag in labels.get(key_of(each.review), ())]
        found = sum(flag in analysis.flags for analysis in true)
        raised = sum(flag in analysis.flags for analysis in analyses)
        foreign = [flag in analysis.flags for analysis in true if analysis.language != "en"]
        print(
            f"| `{flag}` | {len(true)} | {found / raised:.2f} | {found / len(true):.2f} "
            f"| {sum(foreign)} of {len(foreign)} |"
        )


def score_subjects(analyser: Analyser, rows: Sequence[Labelled]) -> None:
    found = [each.subject for each in analyser.analyse([row.review for row in rows])]
    right = sum(subject in (row.subjects or ()) for subject, row in zip(found, rows, strict=True))
    print(f"\nOf {len(rows)} reviews, {right} get a right subject and {found.count('')} none")


def main(data: Path) -> None:
    reviews, device = public_reviews(data), choose_device()
    analyser = Analyser(Encoder(ENCODER.folder(), device), ReviewClassifier.shipped(device))
    score_flags(analyser, reviews)
    score_subjects(analyser, read_labels(LABELS / "test-subjects.tsv", reviews))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
