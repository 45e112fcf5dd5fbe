"""Times TRRGen's training loop beside a plain one, to the same validation loss."""

import random
import time
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot import Assistant
from reviewbot.models.trrgen import Config, Source, TRRGen
from reviewbot.models.vocabulary import PAD
from reviewbot.triage.analysis import vectors_of
from reviewbot_training.finetune import Trainer, schedule_for
from reviewbot_training.trrgen import Example, Schedule, collate, in_order, train
from speed.timing import Row

HELD_BACK = 200


class Baseline(nn.Module):
    """The same inputs and shape, on nn.Transformer."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.inputs = TRRGen(config)
        self.body = nn.Transformer(
            config.width, config.heads, 1, 1, config.feed_forward, batch_first=True
        )

    def forward(self, source: Source, reply: Tensor) -> Tensor:
        x, typed = self.inputs.embed_review(source), reply[:, :-1]
        padding = F.pad(source.words == PAD, (x.shape[1] - source.words.shape[1], 0))
        causal = self.body.generate_square_subsequent_mask(typed.shape[1], x.device)
        states = self.body(
            x,
            self.inputs.embed(typed),
            tgt_mask=causal,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        logits = self.inputs.logits(states).flatten(0, 1)
        return F.cross_entropy(logits, reply[:, 1:].flatten(), ignore_index=PAD, reduction="sum")


def train_baseline(
    config: Config,
    training: Sequence[Example],
    validation: Sequence[Example],
    schedule: Schedule,
    device: torch.device,
) -> Iterator[tuple[float, float]]:
    """Yield the seconds and the validation loss at each check. It samples as `train` does."""
    torch.manual_seed(0)
    model, rng, start = Baseline(config).to(device), random.Random(0), time.perf_counter()
    optimizer = torch.optim.AdamW(
        model.parameters(), schedule.rate, betas=(0.9, 0.98), weight_decay=0.1
    )
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule.share_of_rate)
    tokens = sum(len(example.reply) - 1 for example in validation)
    for step in range(1, schedule.steps + 1):
        batch = rng.choices(training, [example.weight for example in training], k=schedule.batch)
        source, reply = collate(batch, device)
        optimizer.zero_grad()
        (model.train()(source, reply) / (reply[:, 1:] != PAD).sum()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        rates.step()
        if step % schedule.check_every == 0:
            with torch.no_grad():
                losses = [
                    float(model.eval()(*collate(b, device))) for b in in_order(validation, 64)
                ]
            yield time.perf_counter() - start, sum(losses) / tokens


def rows(assistant: Assistant, app: str) -> Iterator[Row]:
    voice, device = assistant.pipeline(app).voice, assistant.device
    vectors = vectors_of(assistant.histories.embed(voice.history.pairs))
    trainer = Trainer(voice, vectors, device)
    examples = list(trainer.examples(len(vectors) - HELD_BACK).values())
    training, validation, model = examples[:-HELD_BACK], examples[-HELD_BACK:], trainer.bundle.model
    schedule, start = schedule_for(len(training)), time.perf_counter()
    ours: list[tuple[float, float]] = []
    train(
        model,
        training,
        validation,
        schedule,
        checked=lambda loss: ours.append((time.perf_counter() - start, loss)),
    )
    plain: list[tuple[float, float]] = []
    for check in train_baseline(model.config, training, validation, schedule, device):
        plain.append(check)
        if check[1] <= min(loss for _, loss in ours):
            break
    # The lowest loss that both reach.
    common = max(min(loss for _, loss in curve) for curve in (ours, plain))
    seconds, baseline = (next(t for t, loss in curve if loss <= common) for curve in (ours, plain))
    yield Row(
        f"Training on {len(examples):,} pairs, against nn.Transformer",
        seconds,
        baseline,
        f"to a loss of {common:.2f}",
    )
