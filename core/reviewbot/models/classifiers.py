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

# The patterns among its inputs, in their order.
CUES = (
    *("life_at_risk", "danger", "legal", "money", "personal_data", "unanswered"),
    *("wrote_already", "lost_data", "fault"),
)
HIDDEN = 256


def cues_of(reviews: Sequence[Review]) -> Tensor:
    """(reviews, cues + 6): the patterns that each matches, its stars and its length."""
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
        reader = cls()
        reader.load_state_dict(
            load((files(__package__) / "weights/classifier.safetensors").read_bytes())
        )
        return reader.to(device).eval()

    def forward(self, encoded: Encoded, cues: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of subjects and of concerns. A maximum over words lets one word decide."""
        words = self.words(encoded.states)
        review_of = torch.repeat_interleave(encoded.sizes)[:, None].expand_as(words)
        peaks = words.new_zeros(len(cues), HIDDEN).scatter_reduce(0, review_of, words, "amax")
        # Scaled, a unit vector and a cue learn as fast as the rest.
        heard = self.dropout(torch.cat([peaks, 10 * encoded.vectors], 1))
        logits = self.out(torch.cat([heard, 5 * cues], 1))
        return logits[:, : len(SUBJECTS)], logits[:, len(SUBJECTS) :]

    @torch.inference_mode()
    def read(
        self, encoder: Encoder, reviews: Sequence[Review], progress: Progress = no_progress
    ) -> tuple[Floats, Floats, Floats]:
        """For each review: its vector, the chance of each subject, and that of each concern."""
        found = np.zeros((len(reviews), WIDTH + len(SUBJECTS) + len(PREDICTED_FLAGS)), np.float32)
        for places, encoded in encoder.batches([review.text for review in reviews], progress):
            cues = cues_of([reviews[place] for place in places]).to(encoder.device)
            subjects, concerns = self(encoded, cues)
            parts = [encoded.vectors, subjects.softmax(1), concerns.sigmoid()]
            found[places] = torch.cat(parts, 1).cpu().numpy()
        vectors, about, concerning = np.split(found, [WIDTH, WIDTH + len(SUBJECTS)], axis=1)
        return vectors, about, concerning
