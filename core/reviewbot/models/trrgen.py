"""TRRGen, from "A Transformer-Based Approach for Improving App Review Response Generation".

One encoder and one decoder layer, post-norm, with sinusoidal positions. Equation numbers are the
paper's.
"""

import math
from dataclasses import dataclass
from typing import Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.vocabulary import PAD

MAX_POSITIONS = 256

Fusion = Literal["none", "added", "token"]


@dataclass(frozen=True)
class Config:
    vocabulary: int
    categories: int = 1
    width: int = 128
    heads: int = 4
    feed_forward: int = 512
    dropout: float = 0.1
    # The defaults are TRRGen. Both "added" is TRRGen-Sum, and both "token" is TRRGen-Order.
    rating: Fusion = "added"
    category: Fusion = "token"
    # Not in the paper: the review's vector, of this width, and the reply's age are two more
    # leading tokens. 0 leaves both out.
    context: int = 0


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
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.width)

    def keys_values(self, x: Tensor) -> Tensor:
        """Project (batch, length, width) to (2, batch, heads, length, head width)."""
        both: Tensor = self.key_value(x).unflatten(-1, (2, self.heads, -1))
        return both.permute(2, 0, 3, 1, 4)

    def forward(
        self, x: Tensor, keys_values: Tensor, visible: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        query = self.query(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = keys_values
        z = F.scaled_dot_product_attention(query, keys, values, visible, is_causal=causal)
        normed: Tensor = self.norm(x + self.dropout(self.out(z.transpose(1, 2).flatten(2))))
        return normed


class FeedForward(nn.Module):
    """Equations 7 and 9."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)
        self.dropout = nn.Dropout(config.dropout)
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
        self.dropout = nn.Dropout(config.dropout)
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
        """Apply equations 10 and 11 (or 14 to 17), giving (batch, leading + length, width)."""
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
            # Scale the unit vector up, so that it weighs as much as a word.
            leading.append(self.vector(source.vector * math.sqrt(self.config.context)))
            leading.append(self.age(source.age[:, None]))
        return torch.cat([*(token[:, None] for token in leading), x], dim=1)

    def encode(self, source: Source) -> Memory:
        """Run the encoder layer over a batch of reviews."""
        x = self.dropout(self.embed_review(source))
        leading = x.shape[1] - source.words.shape[1]
        visible = F.pad(source.words != PAD, (leading, 0), value=True)[:, None, None]
        x = self.encoder_attention(x, self.encoder_attention.keys_values(x), visible)
        return Memory(self.cross_attention.keys_values(self.encoder_feed_forward(x)), visible)

    def attend(self, reply: Tensor) -> Tensor:
        """Run the decoder's self-attention: (batch, length) ids to (batch, length, width) states.

        With one decoder layer, these states do not depend on the review.
        """
        x = self.dropout(self.embed(reply))
        states: Tensor = self.self_attention(x, self.self_attention.keys_values(x), causal=True)
        return states

    def attend_at(self, reply: Tensor, last: Tensor) -> Tensor:
        """Run `attend` for one position of each row only, giving (batch, 1, width) states."""
        x, positions = self.embed(reply), torch.arange(reply.shape[1], device=self.device)
        query = x.take_along_dim(last[:, None, None], 1)
        visible = positions <= last[:, None, None, None]
        states: Tensor = self.self_attention(query, self.self_attention.keys_values(x), visible)
        return states

    def attend_to_review(self, states: Tensor, memory: Memory) -> Tensor:
        """Run the rest of the decoder layer, which takes each state by itself."""
        x = self.cross_attention(states, memory.keys_values, memory.visible)
        attended: Tensor = self.decoder_feed_forward(x)
        return attended

    def logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.words.weight)

    def token_loss(self, memory: Memory, reply: Tensor, first: int = 0) -> Tensor:
        """Return each token's cross-entropy, (batch, length - 1 - first), with 0 for padding."""
        targets = reply[:, 1 + first :]
        real = targets != PAD
        states = self.attend(reply[:, :-1])[:, first:]
        states = self.cross_attention(states, memory.keys_values, memory.visible)
        # Half or more of a batch is often padding, so the two widest layers skip it.
        logits = self.logits(self.decoder_feed_forward(states[real]))
        losses = F.cross_entropy(logits, targets[real], reduction="none")
        return losses.new_zeros(targets.shape).masked_scatter(real, losses)


def sinusoids(width: int) -> Tensor:
    """Build the (MAX_POSITIONS, width) positional encoding of equations 1 and 2."""
    rates = 10_000 ** (-torch.arange(0, width, 2) / width)
    angles = torch.arange(MAX_POSITIONS)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
