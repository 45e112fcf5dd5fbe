r"""Trains the HSAPA that ships in the package, and scores it on the apps that it never saw.

python -m reviewbot_training.experiments.train_hsapa DATA \
    core/reviewbot/models/weights/hsapa.safetensors
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch

from reviewbot.models.bundle import CONFIG, load_hsapa, save_hsapa
from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import HSAPA
from reviewbot_training.experiments import datasets
from reviewbot_training.hsapa import LONG, Product, Schedule, Trainer, auc


def main(data: Path, output: Path) -> None:
    reviews, device = datasets.play_votes(data), choose_device()
    training = [review for review in reviews if not review.product.held_out]
    test = [review for review in reviews if review.product.held_out]
    trainer = Trainer(Encoder(ENCODER.folder(), device))
    weights = trainer.new(CONFIG, training, Schedule()).state_dict()
    # A user's app is none of these, so their id vectors are not saved.
    weights["product.ids.weight"] = torch.zeros(CONFIG.products, CONFIG.hidden)
    model = HSAPA(CONFIG)
    model.load_state_dict(weights)
    save_hsapa(model, output)

    print(
        f"Trained on {len(training)} reviews of {len({review.product for review in training})} apps"
    )
    no_metadata = [replace(review, product=Product(review.product.id)) for review in test]
    for name, inputs in (("with metadata", test), ("with none", no_metadata)):
        scores = trainer.scores(load_hsapa(output, device), inputs, {})
        print(f"{name}: AUC {auc(inputs, scores):.3f}, long {auc(inputs, scores, LONG):.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
