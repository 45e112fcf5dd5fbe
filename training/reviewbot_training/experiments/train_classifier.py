r"""Trains the classifier that finds a review's subject, flags and facts.

python -m reviewbot_training.experiments.train_classifier DATA benchmarks/labels \
    core/reviewbot/models/weights/classifier.safetensors
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from reviewbot.models.classifiers import SIGNS, ReviewClassifier, cues_of
from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import FACTS, PREDICTED_FLAGS, SUBJECTS
from reviewbot_training.experiments.datasets import Labelled, public_reviews, read_labels
from reviewbot_training.experiments.fitting import (
    EncodedTexts,
    known_loss,
    minimise,
    save_weights,
    yes_or_no,
)

PASSES = 4
SECONDARY_WEIGHT = 0.5  # the weight of a subject that is right, but is not the main one
CUE_DROPOUT = 0.15  # so that it also learns to work without cues, as it must in other languages


def _subject_weight(subject: str, row: Labelled) -> float:
    if not row.subjects or subject not in row.subjects:
        return 0
    return 1 if subject == row.subjects[0] else SECONDARY_WEIGHT


def _signs(row: Labelled) -> list[float]:
    signs = yes_or_no(PREDICTED_FLAGS, row.flags) + yes_or_no(FACTS, row.facts)
    if "safety" not in (row.flags or ()):
        signs[SIGNS.index("crisis")] = 0
    return signs


def fit(encoder: Encoder, rows: Sequence[Labelled]) -> ReviewClassifier:
    texts = EncodedTexts(encoder, [row.review.text for row in rows])
    cues = cues_of([row.review for row in rows]).to(encoder.device)
    shares = [[_subject_weight(name, row) for name in SUBJECTS] for row in rows]
    subjects = F.normalize(cues.new_tensor(shares), p=1)
    signs = cues.new_tensor(list(map(_signs, rows)))
    torch.manual_seed(0)
    classifier = ReviewClassifier().to(encoder.device)

    def loss(batch: Tensor) -> Tensor:
        kept = cues[batch] * (torch.rand_like(cues[batch]) > CUE_DROPOUT)
        by_subject, by_sign = classifier(texts[batch], kept)
        return F.cross_entropy(by_subject, subjects[batch]) + 2 * known_loss(by_sign, signs[batch])

    minimise(loss, classifier, len(rows), PASSES, rate=2e-3)
    return classifier


def main(data: Path, labels: Path, output: Path) -> None:
    reviews = public_reviews(data)
    rows = [
        r for name in ("training", "invented") for r in read_labels(labels / f"{name}.tsv", reviews)
    ]
    save_weights(fit(Encoder(ENCODER.folder(), choose_device()), rows), output)
    print(f"Trained on {len(rows)} reviews")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
