r"""Trains the model that tells whether a past reply suits a review, and tests it.

python -m reviewbot_training.experiments.train_suitability DATA benchmarks/labels HOME \
    core/reviewbot/models/weights/suitability.safetensors

HOME is a scratch folder, which keeps the vectors for the next run.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn import functional as F

from reviewbot import Assistant, Database
from reviewbot.drafting.matching import Matcher
from reviewbot.models.arrays import Floats
from reviewbot.models.suitability import VERDICTS, Suitability
from reviewbot.reviews import digest
from reviewbot.text.sentences import Sentence
from reviewbot_training.experiments.datasets import key_of
from reviewbot_training.experiments.fitting import minimise, save_weights
from reviewbot_training.experiments.slices import slices

PASSES = 12
FOLDS = 5


@dataclass(frozen=True)
class Judged:
    """One reply under one review."""

    app: str
    features: Floats
    verdict: int


def read_judged(assistant: Assistant, data: Path, path: Path) -> Iterator[Judged]:
    """Find each judged reply in its app's history. Skip one that the guard no longer allows."""
    verdicts = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            verdicts[row["key"]].append((row["sentences"].split(","), row["verdict"][0]))
    for app, (history, inbox) in slices(data).items():
        reviews = {key: review for review in inbox if (key := key_of(review)) in verdicts}
        if not reviews:
            continue
        matcher = Matcher(assistant.voice(history), assistant.embed(history.pairs))
        known = {digest(text)[:8]: Sentence(text) for text in matcher.evidence.rows}
        for match in matcher.match(assistant.analyser.analyse(list(reviews.values()))):
            judged = {
                tuple(known[key] for key in keys): VERDICTS.index(verdict)
                for keys, verdict in verdicts[key_of(match.analysis.review)]
                if known.keys() >= {*keys}
            }
            rows = matcher.evidence.features(match, list(judged)) if judged else ()
            yield from (Judged(app, *row) for row in zip(rows, judged.values(), strict=True))


def fit(features: Tensor, verdicts: Tensor) -> Suitability:
    torch.manual_seed(0)
    model = Suitability()

    def loss(batch: Tensor) -> Tensor:
        return F.cross_entropy(model(features[batch]), verdicts[batch])

    minimise(loss, model, len(verdicts), PASSES, rate=3e-3)
    return model


def show_test(features: Tensor, verdicts: Tensor, apps: Sequence[str]) -> None:
    """Predict each app's verdicts with a model that saw only other apps."""
    risk, wrong = np.zeros(len(apps)), verdicts.numpy() == VERDICTS.index("W")
    for known, unseen in GroupKFold(FOLDS).split(features, groups=apps):
        logits = fit(features[known], verdicts[known])(features[unseen]).detach()
        risk[unseen] = logits.softmax(1)[:, VERDICTS.index("W")]
    print(f"{len(apps)} replies of {len({*apps})} apps; ROC AUC {roc_auc_score(wrong, risk):.3f}\n")
    print("| Predicted chance of being wrong | Replies | Judged wrong |\n|---|---|---|")
    for low, high in pairwise((0, 0.05, 0.1, 0.2, 0.5, 1)):
        chosen = wrong[(low < risk) & (risk <= high)]
        print(f"| {low:.0%} to {high:.0%} | {len(chosen)} | {chosen.mean():.0%} |")


def main(data: Path, labels: Path, home: Path, output: Path) -> None:
    home.mkdir(exist_ok=True)
    with Database(home) as database:
        rows = list(read_judged(Assistant(database), data, labels / "verdicts.tsv"))
    features = torch.tensor(np.array([row.features for row in rows]))
    verdicts = torch.tensor([row.verdict for row in rows])
    save_weights(fit(features, verdicts), output)
    show_test(features, verdicts, [row.app for row in rows])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
