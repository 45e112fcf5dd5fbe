r"""Fits the linear probe that detects a complaint in a review, whatever its stars.

python -m reviewbot_training.experiments.train_tone REVIEWS.jsonl.gz \
    core/reviewbot/models/weights/tone.json
"""

import json
import random
import sys
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot_training.experiments.datasets import records

PER_APP_AND_SIDE = 25


def main(reviews: Path, output: Path) -> None:
    groups = defaultdict(list)
    for row in records(reviews):
        if row["rating"] != 4:  # four stars are as often a complaint as praise
            groups[row["app"], row["rating"] < 4].append(row["text"])
    rng = random.Random(0)
    rows = [
        (text, unhappy, zlib.crc32(app.encode()) % 5 == 0)
        for (app, unhappy), texts in sorted(groups.items())
        for text in rng.sample(texts, min(len(texts), PER_APP_AND_SIDE))
    ]
    encoder = Encoder(ENCODER.folder(), choose_device(), exact=True)
    vectors = encoder.encode([row[0] for row in rows])
    labels, unseen = (np.array([row[column] for row in rows]) for column in (1, 2))
    probe = LogisticRegression(C=10, max_iter=1000).fit(vectors[~unseen], labels[~unseen])
    auc = roc_auc_score(labels[unseen], probe.decision_function(vectors[unseen]))
    print(f"{(~unseen).sum()} reviews; AUC {auc:.3f} on {unseen.sum()} from unseen apps")
    weights = [round(float(weight), 3) for weight in probe.coef_[0]]
    fitted = {"bias": round(float(probe.intercept_[0]), 3), "weights": weights}
    output.write_text(json.dumps(fitted) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
