"""Trains the reader, which finds a review's subject and its flags.

python -m reviewbot_training.reader DATA benchmarks/labels core/reviewbot/models/reader.safetensors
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
ALSO = 0.5  # the weight of a subject that is right, but is not the main one
HIDDEN_CUES = 0.15  # so that it also learns to do without, as it must in other languages


class Lessons:
    """Labelled reviews, encoded once."""

    def __init__(self, encoder: Encoder, rows: Sequence[Labelled]) -> None:
        self.rows, self.states, vectors = [], [], []
        for places, encoded in encoder.batches([row.review.text for row in rows]):
            self.rows += [rows[place] for place in places]
            self.states += encoded.states.half().split(encoded.sizes.tolist())
            vectors.append(encoded.vectors)
        self.vectors = torch.cat(vectors)
        self.cues = cues_of([row.review for row in self.rows]).to(encoder.device)
        shares = [
            [1 if name == row.subjects[0] else ALSO * (name in row.subjects) for name in SUBJECTS]
            for row in self.rows
        ]
        self.subjects = F.normalize(self.vectors.new_tensor(shares), p=1)
        self.flags = self.vectors.new_tensor(
            [[c in r.flags for c in PREDICTED_FLAGS] for r in self.rows]
        )

    def encoded(self, places: Tensor) -> Encoded:
        states = [self.states[place] for place in places.tolist()]
        sizes = torch.tensor(list(map(len, states)), device=self.vectors.device)
        return Encoded(self.vectors[places], torch.cat(states).float(), sizes)

    def teach(self, places: Tensor) -> ReviewClassifier:
        torch.manual_seed(0)
        reader = ReviewClassifier().to(self.vectors.device)
        optimizer = torch.optim.AdamW(reader.parameters(), 3e-3, weight_decay=0.1)
        batches = [
            b for _ in range(PASSES) for b in places[torch.randperm(len(places))].split(BATCH)
        ]
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 20, 1 - step / len(batches))
        )
        for batch in batches:
            cues = self.cues[batch] * (torch.rand_like(self.cues[batch]) > HIDDEN_CUES)
            subjects, concerns = reader(self.encoded(batch), cues)
            loss = F.cross_entropy(subjects, self.subjects[batch])
            loss += len(PREDICTED_FLAGS) * F.binary_cross_entropy_with_logits(
                concerns, self.flags[batch]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            rates.step()
        return reader.eval()


def main(data: Path, labels: Path, output: Path) -> None:
    reviews = public_reviews(data)
    rows = [
        r for name in ("training", "invented") for r in read_labels(labels / f"{name}.tsv", reviews)
    ]
    lessons = Lessons(Encoder(encoder_folder(), choose_device(), exact=True), rows)
    reader = lessons.teach(torch.arange(len(rows)))
    save_file({name: part.half().cpu() for name, part in reader.state_dict().items()}, output)
    print(f"Trained on {len(rows)} reviews")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
