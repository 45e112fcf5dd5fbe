"""HSAPA, from "An Attention Model of Customer Expectation to Improve Review Helpfulness
Prediction" (Qu, Li, Farkas and Rose, 2020).

Two hierarchical BiLSTMs read a review. One attends by its stars, the other by its product.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.encoder import WIDTH
from reviewbot.models.hsapa_input import Passages

UNSEEN = 0  # the id of a product that has no vector of its own
LENGTH_STEPS = 24
ONE_GRID_RUNS = 16  # up to this many runs are faster in one grid than in several
MAX_METADATA = 300  # characters


@dataclass(frozen=True)
class Config:
    # Both off is HBiLSTM; sentiment alone is HSA, and product alone is HPA.
    sentiment: bool = True
    product: bool = True
    # Not in the paper: the classifier also sees the review's length and stars.
    features: bool = True
    products: int = 1
    outputs: int = 1
    width: int = 96
    hidden: int = 64  # in each direction
    dropout: float = 0.2


@dataclass(frozen=True)
class Batch:
    reviews: Passages
    rating: Tensor  # (batch,), 1 to 5, or 0 if unknown
    metadata: Passages  # of the distinct products
    described_by: Tensor  # (batch,), each review's index in `metadata`
    product: Tensor  # (batch,) ids


@dataclass(frozen=True)
class Verdict:
    logits: Tensor  # (batch, outputs)
    attention: dict[str, Tensor]  # for each branch, (all words,); a review's weights sum to one


def describe(title: str, category: str, description: str) -> str:
    """Join an app's metadata into the text that the product's CNN reads."""
    return f"{title} {category.replace('_', ' ').lower()} {description}".strip()[:MAX_METADATA]


class Layout:
    """Runs of rows, such as sentences of words, laid out as grids for an LSTM.

    Each direction has its padding last, where it changes no state. On a CPU, runs of similar
    length share a grid, since torch's packed sequences train slowly there. A GPU uses one.
    """

    def __init__(self, sizes: Tensor, device: torch.device) -> None:
        self.count, self.run_of = len(sizes), torch.repeat_interleave(sizes).to(device)
        starts = sizes.cumsum(0) - sizes
        if device.type == "cpu" and len(sizes) > ONE_GRID_RUNS:
            buckets = (2 * sizes.clamp(min=2).log2()).ceil()
        else:
            buckets = torch.zeros_like(sizes)
        self.shapes, forward, backward, real = [], [], [], []
        for bucket in buckets.unique():
            first, size = starts[buckets == bucket, None], sizes[buckets == bucket, None]
            steps = torch.arange(int(size.max()))
            self.shapes.append((len(size), len(steps)))
            forward.append((first + steps.minimum(size - 1)).flatten())
            backward.append((first + (size - 1 - steps).clamp(min=0)).flatten())
            real.append((steps < size).flatten())
        cells = torch.cat(real).nonzero()[:, 0]
        # For each direction: the row in each cell, and the cell of each row.
        self.directions = [
            (rows.to(device), cells[rows[cells].argsort()].to(device))
            for rows in (torch.cat(forward), torch.cat(backward))
        ]

    def states(self, rows: Tensor, lstms: nn.ModuleList) -> Tensor:
        """Run one LSTM in each direction, giving (rows, 2 * hidden) states."""
        halves = []
        for lstm, (row_in, cell_of) in zip(lstms, self.directions, strict=True):
            grids = rows.index_select(0, row_in).split([math.prod(s) for s in self.shapes])
            read = (lstm(g.unflatten(0, s))[0] for g, s in zip(grids, self.shapes, strict=True))
            halves.append(torch.cat([grid.flatten(0, 1) for grid in read]).index_select(0, cell_of))
        return torch.cat(halves, 1)

    def sums(self, rows: Tensor) -> Tensor:
        """Add up the rows of each run."""
        return rows.new_zeros(self.count, rows.shape[1]).index_add(0, self.run_of, rows)


class Level(nn.Module):
    """A BiLSTM over words or sentences, pooled by v·tanh(W h + W q + b), or evenly with no q."""

    def __init__(self, width: int, config: Config, attends: bool) -> None:
        super().__init__()
        self.lstms = nn.ModuleList(
            nn.LSTM(width, config.hidden, batch_first=True) for _ in range(2)
        )
        if attends:
            self.state = nn.Linear(2 * config.hidden, config.hidden)
            self.query = nn.Linear(config.hidden, config.hidden, bias=False)
            self.score = nn.Linear(config.hidden, 1, bias=False)

    def forward(self, rows: Tensor, layout: Layout, query: Tensor | None) -> tuple[Tensor, Tensor]:
        """Return (runs, 2 * hidden) summaries, and each row's (rows, 1) weight in its run."""
        states = layout.states(rows, self.lstms)
        if query is None:
            scores = states.new_ones(len(states), 1)
        else:
            queries = self.query(query).index_select(0, layout.run_of)
            scores = self.score(torch.tanh(self.state(states) + queries)).exp()  # tanh bounds it
        weights = scores / layout.sums(scores)[layout.run_of]
        return layout.sums(weights * states), weights


class Branch(nn.Module):
    def __init__(self, config: Config, attends: bool = True) -> None:
        super().__init__()
        self.words = Level(config.width, config, attends)
        self.sentences = Level(2 * config.hidden, config, attends)

    def forward(
        self, x: Tensor, words: Layout, sentences: Layout, query: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Return (batch, 2 * hidden) vectors, and each word's weight times its sentence's."""
        summaries, alpha = self.words(x, words, None if query is None else query[sentences.run_of])
        vectors, beta = self.sentences(summaries, sentences, query)
        return vectors, (alpha * beta[words.run_of])[:, 0]


class Product(nn.Module):
    """tanh(W₁ p₁ + W₂ p₂ + b): p₁ from a CNN over the metadata, and p₂ from the id."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(config.width, config.hidden, 3, padding=1)
        self.dense = nn.Linear(config.hidden, config.hidden)
        self.ids = nn.Embedding(config.products, config.hidden, padding_idx=UNSEEN)
        nn.init.zeros_(self.ids.weight)  # so that a product starts out as an unseen one
        self.mix = nn.Linear(2 * config.hidden, config.hidden)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        grid = nn.utils.rnn.pad_sequence(x.split(batch.metadata.word_counts.tolist()), True)
        padding = torch.arange(grid.shape[1]) >= batch.metadata.word_counts[:, None, None]
        maps = F.relu(self.convolution(grid.mT)).masked_fill(padding.to(x.device), 0)
        related = self.dense(maps.amax(2))[batch.described_by]
        return torch.tanh(self.mix(torch.cat([related, self.ids(batch.product)], 1)))


class HSAPA(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.dropout = nn.Dropout(config.dropout)
        self.embed = nn.Sequential(
            nn.LayerNorm(WIDTH, elementwise_affine=False),
            nn.Linear(WIDTH, config.width),
            self.dropout,
        )
        self.ratings = nn.Embedding(6, config.hidden)
        self.branches = nn.ModuleDict()
        if config.sentiment:
            self.branches["sentiment"] = Branch(config)
        if config.product:
            self.product = Product(config)
            self.branches["product"] = Branch(config)
        if not self.branches:
            self.branches["plain"] = Branch(config, attends=False)
        width = 2 * config.hidden * len(self.branches)
        if config.features:
            self.features = nn.Linear(LENGTH_STEPS + 6, config.hidden)
            width += config.hidden
        self.classifier = nn.Linear(width, config.outputs)

    def forward(self, batch: Batch) -> Verdict:
        x = self.embed(batch.reviews.words)
        queries = {"sentiment": self.ratings(batch.rating)}
        if self.config.product:
            queries["product"] = self.product(self.embed(batch.metadata.words), batch)
        words = Layout(batch.reviews.sentence_sizes, x.device)
        sentences = Layout(batch.reviews.sentence_counts, x.device)
        parts, attention = [], {}
        for name, branch in self.branches.items():
            vectors, attention[name] = branch(x, words, sentences, queries.get(name))
            parts.append(self.dropout(vectors))
        if self.config.features:
            parts.append(F.gelu(self.features(_features(batch))))
        return Verdict(self.classifier(torch.cat(parts, 1)), attention)


def _features(batch: Batch) -> Tensor:
    """Encode the length as soft steps from 7 to 3,000 characters, and the stars as one-hot."""
    steps = torch.linspace(2, 8, LENGTH_STEPS, device=batch.rating.device)
    length = torch.tanh(3 * (batch.reviews.characters[:, None].log1p() - steps))
    return torch.cat([length / 2, 2 * F.one_hot(batch.rating, 6)], 1)
