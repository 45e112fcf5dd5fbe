"""TRRGen's training loop."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from reviewbot.models.device import mixed_precision
from reviewbot.models.trrgen import TRRGen
from reviewbot.models.vocabulary import END, PAD, UNKNOWN
from reviewbot.reviews import Progress, quietly
from reviewbot_training.examples import Example, collate, in_order, shuffled

WORD_DROPOUT = 0.4  # makes a model lean on the review vector, which generalises better than words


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
        return min((step + 1) / self.warm_up, 1.05 - step / self.steps)


@dataclass(frozen=True)
class Result:
    steps: int
    loss: float  # per token, on the validation pairs


@torch.inference_mode()
def validation_loss(model: TRRGen, examples: Sequence[Example]) -> float:
    model.eval()
    total = 0.0
    for batch in in_order(sorted(examples, key=lambda example: len(example.reply)), 64):
        source, reply = collate(batch, model.device)
        total += float(model.surprise(model.encode(source), reply).sum())
    return total / sum(len(example.reply) - 1 for example in examples)


def train(
    model: TRRGen,
    examples: Sequence[Example],
    validation: Sequence[Example],
    schedule: Schedule,
    progress: Progress = quietly,
    label: str = "Training TRRGen",
    checked: Callable[[float], object] = float,
) -> Result:
    """Stops when the validation loss no longer falls, and leaves the model at its best.
    With no validation pairs, it takes every step. `checked` is told each validation loss."""
    torch.manual_seed(schedule.seed)
    optimizer = torch.optim.AdamW(
        model.parameters(), schedule.rate, betas=(0.9, 0.98), weight_decay=0.1, fused=True
    )
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule.share_of_rate)
    best, weights = Result(schedule.steps, math.inf), None
    batches = shuffled(examples, schedule.batch, schedule.seed)
    for step in range(1, schedule.steps + 1):
        _step(model, optimizer, next(batches), schedule)
        rates.step()
        progress(label, step, schedule.steps)
        if validation and (step % schedule.check_every == 0 or step == schedule.steps):
            checked(loss := validation_loss(model, validation))
            if loss < best.loss:
                best, weights = Result(step, loss), copy.deepcopy(model.state_dict())
            elif step - best.steps >= schedule.patience * schedule.check_every:
                progress(label, step, step)
                break
    if weights:
        model.load_state_dict(weights)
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
        surprise = model.surprise(model.encode(source), reply)
    optimizer.zero_grad()
    (surprise.sum() / (reply[:, 1:] != PAD).sum()).backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
