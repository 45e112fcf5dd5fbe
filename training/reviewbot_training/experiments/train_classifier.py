r"""Trains the classifier that finds a review's subject and its flags.

python -m reviewbot_training.experiments.train_classifier DATA benchmarks/labels \
    core/reviewbot/models/weights/classifier.safetensors
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional as F

from reviewbot.models.classifiers import ReviewClassifier, cues_of
from reviewbot.models.device import choose_device
from reviewbot.models.download import encoder_folder
from reviewbot.models.encoder import Encoded, Encoder
from reviewbot.reviews import PREDICTED_FLAGS, SUBJECTS
from reviewbot_training.experiments.datasets import Labelled, public_reviews, read_labels

PASSES = 6
BATCH = 64
SECONDARY_WEIGHT = 0.5  # the weight of a subject that is right, but is not the main one
CUE_DROPOUT = 0.15  # so that it also learns to work without cues, as it must in other languages


def _subject_weight(subject: str, row: Labelled) -> float:
    if subject == row.subjects[0]:
        return 1
    return SECONDARY_WEIGHT if subject in row.subjects else 0


class Trainer:
    """Trains the classifier on labelled reviews, which it encodes only once."""

    def __init__(self, encoder: Encoder, rows: Sequence[Labelled]) -> None:
        self.rows, self.states, vectors = [], [], []
        for indices, encoded in encoder.batches([row.review.text for row in rows]):
            self.rows += [rows[index] for index in indices]
            self.states += encoded.states.half().split(encoded.sizes.tolist())
            vectors.append(encoded.vectors)
        self.vectors = torch.cat(vectors)
        self.cues = cues_of([row.review for row in self.rows]).to(encoder.device)
        shares = [[_subject_weight(name, row) for name in SUBJECTS] for row in self.rows]
        self.subjects = F.normalize(self.vectors.new_tensor(shares), p=1)
        self.flags = self.vectors.new_tensor(
            [[flag in row.flags for flag in PREDICTED_FLAGS] for row in self.rows]
        )

    def encoded(self, indices: Tensor) -> Encoded:
        states = [self.states[index] for index in indices.tolist()]
        sizes = torch.tensor(list(map(len, states)), device=self.vectors.device)
        return Encoded(self.vectors[indices], torch.cat(states).float(), sizes)

    def fit(self, indices: Tensor) -> ReviewClassifier:
        torch.manual_seed(0)
        classifier = ReviewClassifier().to(self.vectors.device)
        optimizer = torch.optim.AdamW(classifier.parameters(), 3e-3, weight_decay=0.1)
        batches = [
            b for _ in range(PASSES) for b in indices[torch.randperm(len(indices))].split(BATCH)
        ]
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 20, 1 - step / len(batches))
        )
        for batch in batches:
            cues = self.cues[batch] * (torch.rand_like(self.cues[batch]) > CUE_DROPOUT)
            subjects, flags = classifier(self.encoded(batch), cues)
            loss = F.cross_entropy(subjects, self.subjects[batch])
            loss += len(PREDICTED_FLAGS) * F.binary_cross_entropy_with_logits(
                flags, self.flags[batch]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            rates.step()
        return classifier.eval()


def main(data: Path, labels: Path, output: Path) -> None:
    reviews = public_reviews(data)
    rows = [
        r for name in ("training", "invented") for r in read_labels(labels / f"{name}.tsv", reviews)
    ]
    trainer = Trainer(Encoder(encoder_folder(), choose_device(), exact=True), rows)
    classifier = trainer.fit(torch.arange(len(rows)))
    save_file({name: part.half().cpu() for name, part in classifier.state_dict().items()}, output)
    print(f"Trained on {len(rows)} reviews")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
