"""Scores a candidate by how many of the expected reply's words it has."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reviewbot.arrays import Floats
from reviewbot.drafting import recency
from reviewbot.drafting.editing import Template, fill

# How much more a missing word costs than a spare one. Higher values choose longer drafts.
RECALL = 1.5
# The reward for words that this review makes likelier than its stars do. It trades overlap
# with the usual reply for relevance.
SPECIFIC = 1.3

UNIT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+|\S")


@lru_cache(maxsize=10_000)
def grams(template: Template) -> tuple[str, ...]:
    units = UNIT.findall(fill(template, "").lower())
    return tuple(map(sys.intern, sorted({*units, *map(" ".join, pairwise(units))})))


@dataclass(frozen=True)
class Expectation:
    worth: Floats  # of each gram: its size times the chance that it is in the reply
    size: float  # of the reply
    lift: (
        Floats  # of telling words, over what the stars alone predict, with rare ones weighing most
    )


@dataclass(frozen=True)
class Candidates:
    present: csr_array  # (candidates, grams)
    sizes: Floats
    norms: Floats  # of each one's telling words

    def scores(self, expected: Expectation) -> Floats:
        """The expected F-score, plus the reward for specific words."""
        shared, lift = self.present @ expected.worth, self.present @ expected.lift
        fit = (1 + RECALL) * shared / (RECALL * expected.size + self.sizes)
        return np.asarray(fit + SPECIFIC * lift / self.norms)


class Overlap:
    def __init__(self, replies: Sequence[Template], stars: Sequence[int]) -> None:
        distinct = {reply: place for place, reply in enumerate(dict.fromkeys(replies))}
        self.wording = np.array([distinct[reply] for reply in replies])  # each one's row in `past`
        names = sorted({gram for reply in distinct for gram in grams(reply)})
        self.columns = {gram: column for column, gram in enumerate(names)}
        self.sizes = np.array(list(map(_size, names)), np.float32)
        self._row = lru_cache(10_000)(self._read)
        uses = np.bincount(self.wording) @ self._present(list(distinct))
        rarity = 1 + np.log((1 + len(replies)) / (1 + uses))
        # Only single words tell. Both a candidate and the expectation weigh them, hence the square.
        self.squares = np.asarray(rarity**2 * [gram.isalnum() for gram in names], np.float32)
        self.past = self.candidates(list(distinct))
        self.holders = self.past.present.T
        near = np.exp(-4 * np.abs(np.arange(6)[:, None] - stars)) / 2 ** recency.ages(len(replies))
        self.usual = near / near.sum(1, keepdims=True)

    def _read(self, template: Template) -> tuple[NDArray[np.int32], float]:
        """The columns of its known grams, and the size of all of them."""
        found = grams(template)
        known = [self.columns[gram] for gram in found if gram in self.columns]
        return np.array(known, np.int32), sum(map(_size, found))

    def _present(self, templates: Sequence[Template]) -> csr_array:
        rows = [self._row(template)[0] for template in templates]
        columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)], dtype=np.int32)
        ones = np.ones(len(columns), np.float32)
        return csr_array((ones, columns, starts), (len(rows), len(self.columns)))

    def candidates(self, templates: Sequence[Template]) -> Candidates:
        present = self._present(templates)
        sizes = np.array([self._row(template)[1] for template in templates], np.float32)
        return Candidates(present, sizes, np.sqrt(present @ self.squares + 1e-6))

    def expect(self, weights: Floats, stars: int) -> Expectation:
        """`weights` has one for each past reply."""
        likely, unusual = (
            np.bincount(self.wording, each).astype(np.float32)
            for each in (weights, weights - self.usual[stars])
        )
        worth = self.sizes * np.clip(self.holders @ likely, 0, 1)
        lift = self.squares * (self.holders @ (unusual / self.past.norms))
        return Expectation(worth, float(worth.sum()), lift)


def _size(gram: str) -> float:
    return float(len(gram) ** 0.5)
