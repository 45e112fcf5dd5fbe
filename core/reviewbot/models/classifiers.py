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
from reviewbot.models.kinds import ACTS, Kind
from reviewbot.reviews import FACTS, PREDICTED_FLAGS, SUBJECTS, Progress, Review, no_progress
from reviewbot.text.editing import fill
from reviewbot.text.phrases import says
from reviewbot.text.sentences import Sentence

# The patterns that are inputs to the classifier. The shipped weights depend on this order.
CUES = (
    *("life_at_risk", "danger", "legal", "money", "personal_data", "unanswered"),
    *("wrote_already", "lost_data", "fault"),
)
HIDDEN = 256
SIGNS = (*PREDICTED_FLAGS, *FACTS)  # what a review either says or does not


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


class Shipped(nn.Module):
    """A small model whose weights come with the package."""

    WEIGHTS: ClassVar[str]

    @classmethod
    def shipped(cls, device: torch.device) -> Self:
        model = cls()
        path = files(__package__) / f"weights/{cls.WEIGHTS}.safetensors"
        model.load_state_dict(load(path.read_bytes()))
        return model.to(device).eval()


class TextClassifier(Shipped):
    def __init__(self, extra_inputs: int, outputs: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.2)
        self.words = nn.Sequential(nn.LayerNorm(2 * WIDTH), nn.Linear(2 * WIDTH, HIDDEN))
        self.phrases = nn.Linear(3 * HIDDEN, HIDDEN)
        self.out = nn.Linear(HIDDEN + WIDTH + extra_inputs, outputs)

    def pooled(self, encoded: Encoded) -> Tensor:
        """Join each text's vector to a maximum over its phrases, so that one phrase can decide."""
        words = self.words(encoded.states)
        # Tense takes several words to tell: "will be fixed", "has been fixed".
        seen, ends = F.gelu(words), encoded.sizes.cumsum(0)
        before = seen.roll(1, 0).index_fill(0, ends - encoded.sizes, 0)
        after = seen.roll(-1, 0).index_fill(0, ends - 1, 0)
        words = words + self.phrases(torch.cat([before, seen, after], 1))
        text_of = torch.repeat_interleave(encoded.sizes)[:, None].expand_as(words)
        most = words.new_zeros(len(encoded.sizes), HIDDEN).scatter_reduce(0, text_of, words, "amax")
        # Scale the unit vector up, so that its weights learn as fast as the rest.
        pooled: Tensor = self.dropout(torch.cat([most, 10 * encoded.vectors], 1))
        return pooled


class ReviewClassifier(TextClassifier):
    """Finds what a review is about, whether it needs a person, and what it has already said."""

    WEIGHTS = "classifier"

    def __init__(self) -> None:
        super().__init__(len(CUES) + 6, len(SUBJECTS) + len(SIGNS))

    def forward(self, encoded: Encoded, cues: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of subjects and of signs."""
        logits = self.out(torch.cat([self.pooled(encoded), 5 * cues], 1))
        return logits[:, : len(SUBJECTS)], logits[:, len(SUBJECTS) :]

    @torch.inference_mode()
    def read(
        self, encoder: Encoder, reviews: Sequence[Review], progress: Progress = no_progress
    ) -> tuple[Floats, Floats, Floats]:
        """Return the reviews' vectors, and their probabilities of each subject and each sign."""
        rows = np.zeros((len(reviews), WIDTH + len(SUBJECTS) + len(SIGNS)), np.float32)
        for indices, encoded in encoder.batches([review.text for review in reviews], progress):
            cues = cues_of([reviews[index] for index in indices]).to(encoder.device)
            subjects, signs = self(encoded, cues)
            parts = [encoded.vectors, subjects.softmax(1), signs.sigmoid()]
            rows[indices] = torch.cat(parts, 1).cpu().numpy()
        vectors, by_subject, by_sign = np.split(rows, [WIDTH, WIDTH + len(SUBJECTS)], axis=1)
        return vectors, by_subject, by_sign


class SentenceClassifier(TextClassifier):
    """Finds the kind of a reply's sentence, whether it names the reviewer, and what it does."""

    WEIGHTS = "sentences"

    def __init__(self) -> None:
        super().__init__(0, len(Kind) + 1 + len(ACTS))

    def forward(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """Return the logits of the kinds, and those of a name and each act."""
        logits = self.out(self.pooled(encoded))
        return logits[:, : len(Kind)], logits[:, len(Kind) :]

    @torch.inference_mode()
    def read(
        self, encoder: Encoder, sentences: Sequence[str], progress: Progress = no_progress
    ) -> Floats:
        """Return a row for `Classified.of` for each sentence. The name's slot is left out."""
        texts = [fill((Sentence(sentence),), "") for sentence in sentences]
        rows = np.zeros((len(texts), self.out.out_features + WIDTH), np.float32)
        for indices, encoded in encoder.batches(texts, progress, "Reading your replies"):
            kinds, rest = self(encoded)
            parts = [kinds.softmax(1), rest.sigmoid(), encoded.vectors]
            rows[indices] = torch.cat(parts, 1).cpu().numpy()
        return rows
