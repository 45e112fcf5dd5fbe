"""Repeats the HSAPA paper's comparison of its four variants, beside three simple baselines.

python -m reviewbot_training.experiments.hsapa_paper DATA [--sample N] [--seeds N]
"""

import argparse
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from reviewbot.models.arrays import Floats
from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import Config
from reviewbot_training.experiments import datasets
from reviewbot_training.hsapa import LONG, Schedule, Trainer, VotedReview, auc, product_ids

VARIANTS = {
    "HBiLSTM": Config(sentiment=False, product=False, features=False),
    "HSA": Config(product=False, features=False),
    "HPA": Config(sentiment=False, features=False),
    "HSAPA": Config(features=False),
    "HSAPA with length and stars": Config(),
}

SMALL = {"width": 64, "hidden": 32, "dropout": 0.4}  # Amazon has a twelfth of Play's reviews


@dataclass(frozen=True)
class Experiment:
    """One split of one data set, and how to train on it."""

    columns: dict[str, int]  # each column's name, and the shortest review that it counts
    training: list[VotedReview]
    test: list[VotedReview]
    schedule: Schedule
    sizes: dict[str, Any]  # that differ from the shipped model's


def experiments(data: Path, sample: int | None) -> Iterator[Experiment]:
    play, amazon, rng = datasets.play_votes(data), datasets.amazon_votes(data), random.Random(0)
    schedule = Schedule(passes=1, batch=96) if sample else Schedule()
    warm = set(rng.sample(range(len(play)), len(play) // 5))
    for columns, reviews, held_out, chosen_schedule in (
        ({"Play, cold": 0, "Play, cold, long": LONG}, play, None, schedule),
        ({"Play, warm": 0}, play, warm, schedule),
        ({"Amazon, cold": 0}, amazon, None, Schedule(passes=3, batch=32, decay=0.3)),
    ):
        sides: dict[bool, list[VotedReview]] = {False: [], True: []}
        for index, review in enumerate(reviews):
            sides[index in held_out if held_out else review.product.held_out].append(review)
        training = sides[False]
        training = rng.sample(training, min(sample or len(training), len(training)))
        yield Experiment(
            columns, training, sides[True], chosen_schedule, SMALL if reviews is amazon else {}
        )


def _lengths(reviews: Sequence[VotedReview]) -> Floats:
    return np.log1p(np.array([[len(review.text)] for review in reviews], np.float32))


def _stars(reviews: Sequence[VotedReview]) -> Floats:
    return np.eye(6, dtype=np.float32)[[review.rating for review in reviews]]


def baselines(training: Sequence[VotedReview], test: Sequence[VotedReview]) -> dict[str, Floats]:
    """Fit each baseline, and return its scores for `test`."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True)
    words.fit(review.text for review in training)
    inputs: dict[str, Callable[[Sequence[VotedReview]], object]] = {
        "Stars alone": lambda reviews: [[review.rating] for review in reviews],
        "Length alone": _lengths,
        "Logistic regression": lambda reviews: hstack(
            [words.transform(r.text for r in reviews), _lengths(reviews), _stars(reviews)]
        ),
    }
    helpful = [review.labels[0] for review in training]
    return {
        name: LogisticRegression(C=0.3, max_iter=500)
        .fit(features(training), helpful)
        .decision_function(features(test))
        for name, features in inputs.items()
    }


def _cell(found: list[float]) -> str:
    """Format the mean, and half the range over seeds."""
    spread = f" ± {(max(found) - min(found)) / 2:.3f}" if len(found) > 1 else ""
    return f"{mean(found):.3f}{spread}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, help="train on at most this many reviews")
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    trainer = Trainer(Encoder(ENCODER.folder(), choose_device()))
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for experiment in experiments(options.data, options.sample):
        runs = list(baselines(experiment.training, experiment.test).items())
        for name, config in VARIANTS.items():
            for seed in range(options.seeds):
                print(f"{next(iter(experiment.columns))}: {name}, seed {seed}", file=sys.stderr)
                model = trainer.new(
                    replace(config, **experiment.sizes),
                    experiment.training,
                    replace(experiment.schedule, seed=seed),
                )
                runs.append(
                    (name, trainer.scores(model, experiment.test, product_ids(experiment.training)))
                )
        for name, scores in runs:
            for column, shortest in experiment.columns.items():
                table[name][column].append(auc(experiment.test, scores, shortest))
    columns = list(table["HSAPA"])
    print("| Model |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name, row in table.items():
        print(f"| {name} |", " | ".join(map(_cell, row.values())), "|")


if __name__ == "__main__":
    main()
