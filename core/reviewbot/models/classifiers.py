"""Two small classifiers on the encoder: one for reviews, and one for the sentences of replies."""

import math
from collections.abc import Sequence
from importlib.resources import files
from typing import ClassVar, Self

import numpy as np
import torch
from safetensors.torch import load
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.arrays import Floats
from reviewbot.models.encoder import WIDTH, Encoded, Encoder
from reviewbot.models.kinds import Kind
from reviewbot.reviews import PREDICTED_FLAGS, SUBJECTS, Progress, Review, no_progress
from reviewbot.text.editing import fill
from reviewbot.text.phrases import says
from reviewbot.text.sentences import Sentence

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


class Classifier(nn.Module):
    WEIGHTS: ClassVar[str]

    @classmethod
    def shipped(cls, device: torch.device) -> Self:
        """Load the weights that come with the package."""
        classifier = cls()
        path = files(__package__) / f"weights/{cls.WEIGHTS}.safetensors"
        classifier.load_state_dict(load(path.read_bytes()))
        return classifier.to(device).eval()

    @staticmethod
    def pooled(words: Tensor, encoded: Encoded) -> Tensor:
        """Join each text's vector to a maximum over its words, so that one word can decide."""
        text_of = torch.repeat_interleave(encoded.sizes)[:, None].expand_as(words)
        most = words.new_zeros(len(encoded.sizes), HIDDEN).scatter_reduce(0, text_of, words, "amax")
        # Scale the unit vector up, so that its weights learn as fast as the rest.
        return torch.cat([most, 10 * encoded.vectors], 1)


class ReviewClassifier(Classifier):
    """Finds what a review is about, and whether it needs a person."""

    WEIGHTS = "classifier"

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.2)
        self.words = nn.Sequential(
            nn.LayerNorm(2 * WIDTH), self.dropout, nn.Linear(2 * WIDTH, HIDDEN)
        )
        self.out = nn.Linear(HIDDEN + WIDTH + len(CUES) + 6, len(SUBJECTS) + len(PREDICTED_FLAGS))

    def forward(self, encoded: Encoded, cues: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of subjects and of flags."""
        features = self.dropout(self.pooled(self.words(encoded.states), encoded))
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


class SentenceClassifier(Classifier):
    """Finds the kind of a reply's sentence, and whether it names the reviewer."""

    WEIGHTS = "sentences"

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.2)
        self.words = nn.Sequential(nn.LayerNorm(2 * WIDTH), nn.Linear(2 * WIDTH, HIDDEN))
        self.phrases = nn.Linear(3 * HIDDEN, HIDDEN)
        self.out = nn.Linear(HIDDEN + WIDTH, len(Kind) + 1)

    def forward(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """Return the logits of the kinds, and of a name."""
        words = self.words(encoded.states)
        # Tense takes several words to tell: "will be fixed", "has been fixed".
        seen, ends = F.gelu(words), encoded.sizes.cumsum(0)
        before = seen.roll(1, 0).index_fill(0, ends - encoded.sizes, 0)
        after = seen.roll(-1, 0).index_fill(0, ends - 1, 0)
        words = words + self.phrases(torch.cat([before, seen, after], 1))
        logits = self.out(self.dropout(self.pooled(words, encoded)))
        return logits[:, :-1], logits[:, -1]

    @torch.inference_mode()
    def read(
        self, encoder: Encoder, sentences: Sequence[str], progress: Progress = no_progress
    ) -> Floats:
        """Return a row for `Classified.of` for each sentence. The name's slot is left out."""
        texts = [fill((Sentence(sentence),), "") for sentence in sentences]
        rows = np.zeros((len(texts), len(Kind) + 1 + WIDTH), np.float32)
        for indices, encoded in encoder.batches(texts, progress, "Reading your replies"):
            kinds, name = self(encoded)
            parts = [kinds.softmax(1), name.sigmoid()[:, None], encoded.vectors]
            rows[indices] = torch.cat(parts, 1).cpu().numpy()
        return rows
