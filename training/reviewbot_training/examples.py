"""Training examples, and their batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from reviewbot.arrays import Floats
from reviewbot.models.decoding import padded
from reviewbot.models.trrgen import Source


@dataclass(frozen=True)
class Example:
    review: list[int]
    rating: int
    category: int
    reply: list[int]
    vector: Floats
    age: float = 0
    weight: float = 1  # how often it is drawn


def collate(examples: Sequence[Example], device: torch.device) -> tuple[Source, Tensor]:
    source = Source(
        words=padded([example.review for example in examples]),
        rating=torch.tensor([example.rating for example in examples]),
        category=torch.tensor([example.category for example in examples]),
        vector=torch.from_numpy(np.stack([example.vector for example in examples])),
        age=torch.tensor([example.age for example in examples], dtype=torch.float32),
    )
    return source.to(device), padded([example.reply for example in examples]).to(device)


def in_order(examples: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def shuffled(examples: Sequence[Example], size: int, seed: int) -> Iterator[Sequence[Example]]:
    """Batches without end. They are not sorted by length: a stock reply would fill whole batches,
    and the model would learn half as fast."""
    random = np.random.default_rng(seed)
    chances = np.array([example.weight for example in examples], np.float64)
    while True:
        yield [examples[i] for i in random.choice(len(examples), size, p=chances / chances.sum())]
