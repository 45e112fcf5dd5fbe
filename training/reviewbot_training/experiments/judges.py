"""Fits a model to a judge's verdicts, and tests it on apps that it has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn import functional as F

from reviewbot.models.arrays import Floats
from reviewbot.models.opener import Written
from reviewbot.models.suitability import VERDICTS, Judge
from reviewbot_training.experiments.fitting import minimise, save_weights

PASSES = 12
FOLDS = 5


@dataclass(frozen=True)
class Judged:
    """One text under one review."""

    app: str
    features: Floats
    verdict: str


def written_in(row: dict[str, str]) -> Written:
    return Written(row["opening"], tuple(-float(loss) for loss in row["losses"].split(",")))


def train(kind: type[Judge], judged: Iterable[Judged], output: Path) -> None:
    rows = list(judged)
    features = torch.tensor(np.array([row.features for row in rows]))
    verdicts = torch.tensor([VERDICTS.index(row.verdict[0]) for row in rows])
    save_weights(_fit(kind, features, verdicts), output)

    apps = [row.app for row in rows]
    risk, wrong = np.zeros(len(rows)), verdicts.numpy() == VERDICTS.index("W")
    for known, unseen in GroupKFold(FOLDS).split(features, groups=apps):
        logits = _fit(kind, features[known], verdicts[known])(features[unseen]).detach()
        risk[unseen] = logits.softmax(1)[:, VERDICTS.index("W")]
    print(f"{len(rows)} texts of {len({*apps})} apps; ROC AUC {roc_auc_score(wrong, risk):.3f}\n")
    print("| Predicted chance of being wrong | Texts | Judged wrong |\n|---|---|---|")
    for low, high in pairwise((0, 0.05, 0.1, 0.2, 0.5, 1)):
        chosen = wrong[(low < risk) & (risk <= high)]
        print(f"| {low:.0%} to {high:.0%} | {len(chosen):,} | {chosen.mean():.0%} |")


def _fit(kind: type[Judge], features: Tensor, verdicts: Tensor) -> Judge:
    torch.manual_seed(0)
    model = kind()

    def loss(batch: Tensor) -> Tensor:
        return F.cross_entropy(model(features[batch]), verdicts[batch])

    minimise(loss, model, len(verdicts), PASSES, rate=3e-3)
    return model
