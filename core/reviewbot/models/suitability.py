"""Predicts how a support lead would judge a reply under a review."""

from torch import Tensor, nn

from reviewbot.models.classifiers import Classifier

VERDICTS = "WGA"  # wrong, general, or answers the review
FEATURES = 186  # as drafting/evidence.py gives them
HIDDEN = 128


class Suitability(Classifier):
    WEIGHTS = "suitability"

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Dropout(0.1), nn.Linear(FEATURES, HIDDEN), nn.ReLU()),
            *(nn.Dropout(0.3), nn.Linear(HIDDEN, len(VERDICTS))),
        )

    def forward(self, features: Tensor) -> Tensor:
        """Return the logits of the verdicts."""
        logits: Tensor = self.layers(features)
        return logits
