"""The training loop that the small shipped models share."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.encoder import Encoded, Encoder

BATCH = 64


class EncodedTexts:
    """Encodes texts once, and gives any batch of them."""

    def __init__(self, encoder: Encoder, texts: Sequence[str]) -> None:
        self.rows: dict[int, tuple[Tensor, Tensor]] = {}
        for indices, encoded in encoder.batches(texts):
            states = encoded.states.half().split(encoded.sizes.tolist())
            self.rows.update(zip(indices, zip(encoded.vectors, states, strict=True), strict=True))

    def __getitem__(self, batch: Tensor) -> Encoded:
        vectors, states = zip(*(self.rows[index] for index in batch.tolist()), strict=True)
        sizes = torch.tensor(list(map(len, states)), device=vectors[0].device)
        return Encoded(torch.stack(vectors), torch.cat([each.float() for each in states]), sizes)


def minimise(
    loss: Callable[[Tensor], Tensor],
    model: nn.Module,
    rows: int,
    passes: int,
    rate: float,
    batch: int = BATCH,
) -> None:
    """Train the model. `loss` is given the indices of a batch."""
    optimizer = torch.optim.AdamW(model.train().parameters(), rate, weight_decay=0.1)
    batches = [each for _ in range(passes) for each in torch.randperm(rows).split(batch)]
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 20, 1 - step / len(batches))
    )
    for indices in batches:
        optimizer.zero_grad()
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            value = loss(indices)
        value.backward()
        optimizer.step()
        rates.step()
    model.eval()


def known_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Sum the loss over yes-or-no outputs. A label of NaN is unknown, and adds nothing."""
    losses = F.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none")
    return (losses * labels.isfinite()).sum(1).mean()


def yes_or_no(names: Sequence[str], found: Sequence[str] | None) -> list[float]:
    return [math.nan if found is None else name in found for name in names]


def save_weights(model: nn.Module, path: Path) -> None:
    save_file({name: part.half().cpu() for name, part in model.state_dict().items()}, path)
    path.chmod(0o644)
