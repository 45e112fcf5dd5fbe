"""TRRGen's training: examples, batches, subwords and the loop."""

import copy
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from sentencepiece import SentencePieceTrainer
from torch import Tensor

from reviewbot.models import vocabulary as ids
from reviewbot.models.arrays import Floats
from reviewbot.models.decoding import padded
from reviewbot.models.device import mixed_precision
from reviewbot.models.trrgen import Source, TRRGen
from reviewbot.models.vocabulary import END, PAD, UNKNOWN
from reviewbot.reviews import Progress, no_progress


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
    """Pad examples into the model's input and the (batch, length) ids of the replies."""
    source = Source(
        words=padded([example.review for example in examples]),
        rating=torch.tensor([example.rating for example in examples]),
        category=torch.tensor([example.category for example in examples]),
        vector=torch.from_numpy(np.stack([example.vector for example in examples])),
        age=torch.tensor([example.age for example in examples], dtype=torch.float32),
    )
    return source.to(device), padded([example.reply for example in examples]).to(device)


def in_order(examples: Sequence[Example], size: int) -> list[Sequence[Example]]:
    """Split the examples into batches, keeping their order."""
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def shuffled(examples: Sequence[Example], size: int, seed: int) -> Iterator[Sequence[Example]]:
    """Draw batches by weight, without end.

    They are not sorted by length: a stock reply would fill whole batches, and the model would learn
    half as fast.
    """
    random = np.random.default_rng(seed)
    weights = np.array([example.weight for example in examples], np.float64)
    while True:
        yield [examples[i] for i in random.choice(len(examples), size, p=weights / weights.sum())]


def learn_subwords(texts: Iterable[str], size: int, phrases: bool = False) -> bytes:
    """Train a SentencePiece model of about `size` subwords, or fewer for a short history.

    With `phrases`, a piece may span words. A developer's stock sentences then take a few
    tokens each, which makes training and decoding that much faster.
    """
    lines = list(texts)
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="bpe",
        # Every script's letters must fit beside the slots and the 256 bytes.
        vocab_size=max(size, len(set("".join(lines))) + 1000),
        hard_vocab_limit=False,
        character_coverage=0.9995,
        split_by_whitespace=not phrases,
        max_sentencepiece_length=24,
        byte_fallback=True,
        normalization_rule_name="identity",
        pad_id=ids.PAD,
        unk_id=ids.UNKNOWN,
        bos_id=ids.START,
        eos_id=ids.END,
        control_symbols=ids.GAP_SYMBOLS,
        user_defined_symbols=ids.SLOT_SYMBOLS,
        minloglevel=2,
    )
    return model.getvalue()


WORD_DROPOUT = 0.4  # makes a model rely on the review vector, which generalises better than words


@dataclass(frozen=True)
class Schedule:
    steps: int  # at most
    batch: int = 32
    rate: float = 4e-3
    warm_up: int = 30
    check_every: int = 50
    patience: int = 3  # checks with no gain in validation loss
    word_dropout: float = 0.0
    seed: int = 0

    def share_of_rate(self, step: int) -> float:
        """Return the learning rate's factor at a step: a linear warm-up, then a linear decay."""
        return min((step + 1) / self.warm_up, 1.05 - step / self.steps)


@dataclass(frozen=True)
class Result:
    steps: int
    loss: float  # per token, on the validation pairs


@torch.inference_mode()
def validation_loss(model: TRRGen, examples: Sequence[Example]) -> float:
    """Return the mean cross-entropy per token of the replies."""
    model.eval()
    total = 0.0
    for batch in in_order(sorted(examples, key=lambda example: len(example.reply)), 64):
        source, reply = collate(batch, model.device)
        total += float(model.token_loss(model.encode(source), reply).sum())
    return total / sum(len(example.reply) - 1 for example in examples)


def train(
    model: TRRGen,
    examples: Sequence[Example],
    validation: Sequence[Example],
    schedule: Schedule,
    progress: Progress = no_progress,
    label: str = "Training TRRGen",
    checked: Callable[[float], object] = float,
) -> Result:
    """Train until the validation loss stops falling, and leave the model at its best.

    With no validation pairs, take every step. `checked` is called with each validation loss.
    """
    torch.manual_seed(schedule.seed)
    optimizer = torch.optim.AdamW(
        model.parameters(), schedule.rate, betas=(0.9, 0.98), weight_decay=0.1, fused=True
    )
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule.share_of_rate)
    best, best_weights = Result(schedule.steps, math.inf), None
    batches = shuffled(examples, schedule.batch, schedule.seed)
    for step in range(1, schedule.steps + 1):
        _step(model, optimizer, next(batches), schedule)
        rates.step()
        progress(label, step, schedule.steps)
        if validation and (step % schedule.check_every == 0 or step == schedule.steps):
            checked(loss := validation_loss(model, validation))
            if loss < best.loss:
                best, best_weights = Result(step, loss), copy.deepcopy(model.state_dict())
            elif step - best.steps >= schedule.patience * schedule.check_every:
                progress(label, step, step)
                break
    if best_weights:
        model.load_state_dict(best_weights)
    model.eval()
    return best


def _step(
    model: TRRGen, optimizer: torch.optim.Optimizer, batch: Sequence[Example], schedule: Schedule
) -> None:
    model.train()
    source, reply = collate(batch, model.device)
    if schedule.word_dropout:
        dropped = torch.rand(source.words.shape, device=model.device) < schedule.word_dropout
        source = replace(
            source, words=source.words.masked_fill(dropped & (source.words > END), UNKNOWN)
        )
    with mixed_precision(model.device):
        token_loss = model.token_loss(model.encode(source), reply)
    optimizer.zero_grad()
    (token_loss.sum() / (reply[:, 1:] != PAD).sum()).backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
