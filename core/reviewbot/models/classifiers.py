"""A small classifier on the encoder: what a review is about, and whether it needs a person."""

import math
from collections.abc import Sequence
from importlib.resources import files

import numpy as np
import torch
from safetensors.torch import load
from torch import Tensor, nn

from reviewbot.models.arrays import Floats
from reviewbot.models.encoder import WIDTH, Encoded, Encoder
from reviewbot.reviews import PREDICTED_FLAGS, SUBJECTS, Progress, Review, no_progress
from reviewbot.text.phrases import says

# The patterns that are inputs to the classifier. The shipped weights depend on this order.
CUES = (
    *("life_at_risk", "danger", "legal", "money", "personal_data", "unanswered"),
    *("wrote_already", "lost_data", "fault"),
)
HIDDEN = 256


def cues_of(reviews: Sequence[Review]) -> Tensor:
    """Build (reviews, cues + 6) features: the patterns that match, the stars and the length."""
    return torch.tensor(
        [
            [says(cue, review.clipped) for cue in CUES]
            + [review.rating == stars for stars in range(1, 6)]
            + [math.log1p(len(review.clipped)) / 2 - 2]
            for review in reviews
        ]
    )


class ReviewClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.2)
        self.words = nn.Sequential(
            nn.LayerNorm(2 * WIDTH), self.dropout, nn.Linear(2 * WIDTH, HIDDEN)
        )
        self.out = nn.Linear(HIDDEN + WIDTH + len(CUES) + 6, len(SUBJECTS) + len(PREDICTED_FLAGS))

    @classmethod
    def shipped(cls, device: torch.device) -> "ReviewClassifier":
        """Load the weights that come with the package."""
        classifier = cls()
        classifier.load_state_dict(
            load((files(__package__) / "weights/classifier.safetensors").read_bytes())
        )
        return classifier.to(device).eval()

    def forward(self, encoded: Encoded, cues: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of subjects and of flags. Max pooling lets a single word decide."""
        words = self.words(encoded.states)
        review_of = torch.repeat_interleave(encoded.sizes)[:, None].expand_as(words)
        pooled = words.new_zeros(len(cues), HIDDEN).scatter_reduce(0, review_of, words, "amax")
        # Scale the unit vector and the cues up, so that their weights learn as fast as the rest.
        features = self.dropout(torch.cat([pooled, 10 * encoded.vectors], 1))
        logits = self.out(torch.cat([features, 5 * cues], 1))
        return logits[:, : len(SUBJECTS)], logits[:, len(SUBJECTS) :]

    @torch.inference_mode()
    def read(
        self, encoder: Encoder, reviews: Sequence[Review], progress: Progress = no_progress
    ) -> tuple[Floats, Floats, Floats]:
        """Return the reviews' vectors, and their probabilities of each subject and each flag."""
        rows = np.zeros((len(reviews), WIDTH + len(SUBJECTS) + len(PREDICTED_FLAGS)), np.float32)
        for indices, encoded in encoder.batches([review.text for review in reviews], progress):
            cues = cues_of([reviews[index] for index in indices]).to(encoder.device)
            subjects, flags = self(encoded, cues)
            parts = [encoded.vectors, subjects.softmax(1), flags.sigmoid()]
            rows[indices] = torch.cat(parts, 1).cpu().numpy()
        vectors, by_subject, by_flag = np.split(rows, [WIDTH, WIDTH + len(SUBJECTS)], axis=1)
        return vectors, by_subject, by_flag
