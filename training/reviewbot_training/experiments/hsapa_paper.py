"""Repeats the HSAPA paper's comparison of its four variants, beside the simple floors.

python -m reviewbot_training.helpfulness.comparison DATA [--sample N] [--seeds N]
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
from reviewbot.models.download import encoder_folder
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import Config
from reviewbot_training.experiments import datasets
from reviewbot_training.hsapa import LONG, Recipe, Trainer, Voted, auc, own_vectors

VARIANTS = {
    "HBiLSTM": Config(sentiment=False, product=False, features=False),
    "HSA": Config(product=False, features=False),
    "HPA": Config(sentiment=False, features=False),
    "HSAPA": Config(features=False),
    "HSAPA with length and stars": Config(),
}

SMALL = {"width": 64, "hidden": 32, "dropout": 0.4}  # Amazon has a twelfth of Play's reviews


@dataclass(frozen=True)
class Setting:
    columns: dict[str, int]  # to the shortest review that each counts
    seen: list[Voted]
    tested: list[Voted]
    recipe: Recipe
    sizes: dict[str, Any]  # that differ from the shipped model's


def settings(data: Path, sample: int | None) -> Iterator[Setting]:
    play, amazon, draw = datasets.play(data), datasets.amazon(data), random.Random(0)
    recipe = Recipe(passes=1, batch=96) if sample else Recipe()
    warm = set(draw.sample(range(len(play)), len(play) // 5))
    for columns, reviews, held_out, chosen in (
        ({"Play, cold": 0, "Play, cold, long": LONG}, play, None, recipe),
        ({"Play, warm": 0}, play, warm, recipe),
        ({"Amazon, cold": 0}, amazon, None, Recipe(passes=3, batch=32, decay=0.3)),
    ):
        sides: dict[bool, list[Voted]] = {False: [], True: []}
        for place, review in enumerate(reviews):
            sides[place in held_out if held_out else review.product.held_out].append(review)
        seen = sides[False]
        seen = draw.sample(seen, min(sample or len(seen), len(seen)))
        yield Setting(columns, seen, sides[True], chosen, SMALL if reviews is amazon else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, help="train on at most this many reviews")
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    trainer = Trainer(Encoder(encoder_folder(), choose_device()))
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for setting in settings(options.data, options.sample):
        runs = list(floors(setting.seen, setting.tested).items())
        for name, config in VARIANTS.items():
            for seed in range(options.seeds):
                print(f"{next(iter(setting.columns))}: {name}, seed {seed}", file=sys.stderr)
                model = trainer.new(
                    replace(config, **setting.sizes),
                    setting.seen,
                    replace(setting.recipe, seed=seed),
                )
                runs.append(
                    (name, trainer.scores(model, setting.tested, own_vectors(setting.seen)))
                )
        for name, scores in runs:
            for column, shortest in setting.columns.items():
                table[name][column].append(auc(setting.tested, scores, shortest))
    columns = list(table["HSAPA"])
    print("| Model |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name, row in table.items():
        print(f"| {name} |", " | ".join(map(_cell, row.values())), "|")


def _cell(found: list[float]) -> str:
    """The mean, and half the range over seeds."""
    spread = f" ± {(max(found) - min(found)) / 2:.3f}" if len(found) > 1 else ""
    return f"{mean(found):.3f}{spread}"


if __name__ == "__main__":
    main()


def _lengths(reviews: Sequence[Voted]) -> Floats:
    return np.log1p(np.array([[len(review.text)] for review in reviews], np.float32))


def _stars(reviews: Sequence[Voted]) -> Floats:
    return np.eye(6, dtype=np.float32)[[review.rating for review in reviews]]


def floors(seen: Sequence[Voted], tested: Sequence[Voted]) -> dict[str, Floats]:
    """Each rival's scores for `tested`."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True)
    words.fit(review.text for review in seen)
    inputs: dict[str, Callable[[Sequence[Voted]], object]] = {
        "Stars alone": lambda reviews: [[review.rating] for review in reviews],
        "Length alone": _lengths,
        "Logistic regression": lambda reviews: hstack(
            [words.transform(r.text for r in reviews), _lengths(reviews), _stars(reviews)]
        ),
    }
    helpful = [review.labels[0] for review in seen]
    return {
        name: LogisticRegression(C=0.3, max_iter=500)
        .fit(features(seen), helpful)
        .decision_function(features(tested))
        for name, features in inputs.items()
    }
