"""Two models that predict how a support lead would judge a text under a review."""

from functools import cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from reviewbot.models.arrays import Floats
from reviewbot.models.classifiers import Shipped

VERDICTS = "WGA"  # wrong, general, or answers the review


class Judge(Shipped):
    FEATURES: ClassVar[int]
    HIDDEN: ClassVar[int]

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Dropout(0.1), nn.Linear(self.FEATURES, self.HIDDEN), nn.ReLU()),
            *(nn.Dropout(0.3), nn.Linear(self.HIDDEN, len(VERDICTS))),
        )

    def forward(self, features: Tensor) -> Tensor:
        """Return the logits of the verdicts."""
        logits: Tensor = self.layers(features)
        return logits

    @classmethod
    @cache
    def _loaded(cls) -> "Judge":
        return cls.shipped(torch.device("cpu"))  # too small to gain from a GPU

    @classmethod
    @torch.inference_mode()
    def chances(cls, features: Floats) -> tuple[Floats, Floats]:
        """Return each row's chance of being wrong, and of answering, by the shipped weights."""
        wrong, _, answers = cls._loaded()(torch.from_numpy(features)).softmax(1).numpy().T
        return np.asarray(wrong), np.asarray(answers)


class Suitability(Judge):
    """Judges a whole reply, from any source. drafting/features.py gives its inputs."""

    WEIGHTS, FEATURES, HIDDEN = "suitability", 233, 128


class OpeningGate(Judge):
    """Judges an opening that TRRGen wrote. drafting/openings.py gives its inputs."""

    WEIGHTS, FEATURES, HIDDEN = "gate", 31, 32
