r"""Trains the model that tells whether an opening has distorted the review, and tests it.

python -m reviewbot_training.experiments.train_gate DATA benchmarks/labels \
    core/reviewbot/models/weights/gate.safetensors
"""

import sys
from pathlib import Path

from reviewbot.drafting.openings import gate_features
from reviewbot.models.classifiers import ReviewClassifier
from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.suitability import OpeningGate
from reviewbot.triage.analysis import Analyser
from reviewbot_training.experiments.datasets import history_reviews, public_reviews, table_rows
from reviewbot_training.experiments.judges import Judged, train, written_in


def main(data: Path, labels: Path, output: Path) -> None:
    reviews = public_reviews(data) | history_reviews(data)
    rows = list(table_rows(labels / "opening-verdicts.tsv"))
    encoder = Encoder(ENCODER.folder(), choose_device())
    analyser = Analyser(encoder, ReviewClassifier.shipped(encoder.device))
    analyses = analyser.analyse([reviews[row["key"]] for row in rows])
    features = gate_features(list(zip(analyses, map(written_in, rows), strict=True)), encoder)
    judged = (
        Judged(analysis.review.app, found, row["verdict"])
        for analysis, found, row in zip(analyses, features, rows, strict=True)
    )
    train(OpeningGate, judged, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
