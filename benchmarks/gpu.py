"""Times the models that run on the device, on random weights. It downloads nothing.

python benchmarks/gpu.py [cuda|cpu]
"""

import random
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import torch

from reviewbot.models.classifiers import ReviewClassifier
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import Review
from reviewbot_training.experiments.random_encoder import write_random_encoder

SENTENCE = "the app crashes when I open it and I lost all my notes so please fix that"


def main(device: torch.device) -> None:
    rng = random.Random(0)
    # Real reviews have about 25 words on average, and most have fewer.
    lengths = (1 + int(rng.expovariate(1 / 25)) for _ in range(1000))
    reviews = [Review(" ".join(rng.choices(SENTENCE.split(), k=n)), 1) for n in lengths]
    classifier = ReviewClassifier().eval().to(device)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_random_encoder(Path(folder), SENTENCE.split())
        fast, exact = (Encoder(Path(folder), device, each) for each in (False, True))

        def seconds(encoder: Encoder, some: Sequence[Review]) -> float:
            return min(repeat(partial(classifier.read, encoder, some), number=1, repeat=3))

        print(f"On {device}\n\n| Analysing | reviewbot | In 32 bits |\n|---|---|---|")
        one = (median(seconds(each, [r]) for r in reviews[:50]) for each in (fast, exact))
        print("| one review | {:.4f} s | {:.4f} s |".format(*one))
        print(
            "| 1,000 | {:.2f} s | {:.2f} s |".format(*(seconds(e, reviews) for e in (fast, exact)))
        )


if __name__ == "__main__":
    main(torch.device(sys.argv[1] if sys.argv[1:] else "cuda"))
