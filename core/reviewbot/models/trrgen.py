"""TRRGen, from "A Transformer-Based Approach for Improving App Review Response Generation".

One encoder and one decoder layer, post-norm, with sinusoidal positions. Equation numbers are the
paper's.
"""

import math
from dataclasses import dataclass
from typing import Literal, Self

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.dropout import Dropout
from reviewbot.models.packing import Packing
from reviewbot.models.vocabulary import PAD

MAX_POSITIONS = 256

Fusion = Literal["none", "added", "token"]


class Config(BaseModel, frozen=True):
    # The bounds keep a stranger's bundle from asking for all memory.
    vocabulary: int = Field(gt=0, le=100_000)
    categories: int = Field(default=1, gt=0, le=10_000)
    width: int = Field(default=128, gt=0, le=1024)
    heads: int = Field(default=4, gt=0, le=32)
    feed_forward: int = Field(default=512, gt=0, le=4096)
    dropout: float = 0.1
    # The defaults are TRRGen. Both "added" is TRRGen-Sum, and both "token" is TRRGen-Order.
    rating: Fusion = "added"
    category: Fusion = "token"
    # Ours: the width of a review vector that leads the input, with the reply's age. 0 for neither.
    context: int = Field(default=0, ge=0, le=1024)


@dataclass(frozen=True)
class Source:
    words: Tensor  # (batch, length)
    rating: Tensor  # (batch,), 1 to 5
    category: Tensor  # (batch,)
    vector: Tensor  # (batch, context)
    age: Tensor  # (batch,), 0 for a reply written now

    def to(self, device: torch.device) -> Self:
        return type(self)(*(part.to(device) for part in vars(self).values()))

    def select(self, rows: Tensor) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))


@dataclass(frozen=True)
class Memory:
    """The encoded review, as the decoder attends to it."""

    keys_values: Tensor  # (2, batch, heads, length, head width)
    visible: Tensor  # (batch, 1, 1, length)

    def select(self, rows: Tensor | slice) -> Self:
        return type(self)(self.keys_values[:, rows], self.visible[rows])


class Attention(nn.Module):
    """Equations 4 to 6, then the residual and the norm of equation 8."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.query = nn.Linear(config.width, config.width)
        self.key_value = nn.Linear(config.width, 2 * config.width)
        self.out = nn.Linear(config.width, config.width)
        self.dropout = Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.width)

    def keys_values(self, x: Tensor, packing: Packing | None = None) -> Tensor:
        """`x` is (batch, length, width), or packed."""
        both: Tensor = packing.spread(self.key_value(x)) if packing else self.key_value(x)
        return both.view(*both.shape[:2], 2, self.heads, -1).permute(2, 0, 3, 1, 4)

    def forward(
        self,
        x: Tensor,
        keys_values: Tensor,
        visible: Tensor | None = None,
        causal: bool = False,
        packing: Packing | None = None,
    ) -> Tensor:
        query = packing.spread(self.query(x)) if packing else self.query(x)
        query, (keys, values) = query.unflatten(-1, (self.heads, -1)).transpose(1, 2), keys_values
        z = F.scaled_dot_product_attention(query, keys, values, visible, is_causal=causal)
        z = z.transpose(1, 2).flatten(2)
        normed: Tensor = self.norm(x + self.dropout(self.out(packing.pack(z) if packing else z)))
        return normed


class FeedForward(nn.Module):
    """Equations 7 and 9."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)
        self.dropout = Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor) -> Tensor:
        normed: Tensor = self.norm(x + self.dropout(self.down(self.up(x).relu_())))
        return normed


class TRRGen(nn.Module):
    positions: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.words = nn.Embedding(config.vocabulary, config.width)  # also the output layer
        nn.init.normal_(self.words.weight, std=config.width**-0.5)
        self.ratings = nn.Embedding(6, config.width)
        self.categories = nn.Embedding(config.categories, config.width)
        if config.context:
            self.vector = nn.Linear(config.context, config.width)
            self.age = nn.Linear(1, config.width)
        self.register_buffer("positions", sinusoids(config.width), persistent=False)
        self.dropout = Dropout(config.dropout)
        self.encoder_attention = Attention(config)
        self.encoder_feed_forward = FeedForward(config)
        self.self_attention = Attention(config)
        self.cross_attention = Attention(config)
        self.decoder_feed_forward = FeedForward(config)

    @property
    def device(self) -> torch.device:
        return self.positions.device

    def embed(self, ids: Tensor) -> Tensor:
        x: Tensor = self.words(ids) * math.sqrt(self.config.width)
        return x + self.positions[: ids.shape[1]]

    def embed_review(self, source: Source) -> Tensor:
        """Equations 10 and 11 (or 14 to 17): (batch, leading + length, width)."""
        x, leading = self.embed(source.words), []
        for fusion, feature in (
            (self.config.category, self.categories(source.category)),
            (self.config.rating, self.ratings(source.rating)),
        ):
            if fusion == "added":
                x = x + feature[:, None]
            elif fusion == "token":
                leading.append(feature)
        if self.config.context:
            # A unit vector's parts are tiny; scaled, they weigh as much as a word's.
            leading.append(self.vector(source.vector * math.sqrt(self.config.context)))
            leading.append(self.age(source.age[:, None]))
        return torch.cat([*(token[:, None] for token in leading), x], dim=1)

    def encode(self, source: Source) -> Memory:
        x, attention = self.embed_review(source), self.encoder_attention
        real = F.pad(source.words != PAD, (x.shape[1] - source.words.shape[1], 0), value=True)
        packing, visible = Packing(real), real[:, None, None]
        x = self.dropout(packing.pack(x))
        x = attention(x, attention.keys_values(x, packing), visible, packing=packing)
        x = self.encoder_feed_forward(x)
        return Memory(self.cross_attention.keys_values(x, packing), visible)

    def attend(self, reply: Tensor, packing: Packing | None = None) -> Tensor:
        """The decoder's first half, which no review changes: (batch, length) ids to states."""
        x, attention = self.embed(reply), self.self_attention
        x = self.dropout(packing.pack(x) if packing else x)
        states: Tensor = attention(x, attention.keys_values(x, packing), None, True, packing)
        return states

    def attend_at(self, reply: Tensor, last: Tensor) -> Tensor:
        """Run `attend` for one position of each row only, giving (batch, 1, width) states."""
        x, positions = self.embed(reply), torch.arange(reply.shape[1], device=self.device)
        query = x.take_along_dim(last[:, None, None], 1)
        visible = positions <= last[:, None, None, None]
        states: Tensor = self.self_attention(query, self.self_attention.keys_values(x), visible)
        return states

    def attend_to_review(
        self, states: Tensor, memory: Memory, packing: Packing | None = None
    ) -> Tensor:
        """The second half, in which each state meets the review, and no other state."""
        x = self.cross_attention(states, memory.keys_values, memory.visible, packing=packing)
        attended: Tensor = self.decoder_feed_forward(x)
        return attended

    def logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.words.weight)

    def token_loss(self, memory: Memory, reply: Tensor, first: int = 0) -> Tensor:
        """Each token's cross-entropy, (batch, length - 1 - first), and 0 on padding."""
        targets = reply[:, 1:, None]
        packing, scored = Packing(targets[..., 0] != PAD), Packing(targets[:, first:, 0] != PAD)
        states = self.attend(reply[:, :-1], packing)
        if first:
            states = scored.pack(packing.spread(states)[:, first:])
        logits = self.logits(self.attend_to_review(states, memory, scored))
        losses = F.cross_entropy(logits, scored.pack(targets[:, first:])[:, 0], reduction="none")
        return scored.spread(losses[:, None])[..., 0]


def sinusoids(width: int) -> Tensor:
    rates = 10_000 ** (-torch.arange(0, width, 2) / width)
    angles = torch.arange(MAX_POSITIONS)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
