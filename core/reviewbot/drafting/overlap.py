"""Scores a candidate by how many of the expected reply's words it has."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex
from scipy.sparse import csr_array, diags_array
from sklearn.feature_extraction.text import CountVectorizer

from reviewbot.drafting import recency
from reviewbot.drafting.editing import Template, fill
from reviewbot.models.encoder import Floats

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
class Candidates:
    grams: csr_array  # (candidates, grams), each weighted by its length
    sizes: Floats
    telling: csr_array  # unit rows of single words, with rare ones weighing most


@dataclass(frozen=True)
class Expectation:
    chances: Floats  # that each gram is in the reply
    lift: Floats  # of telling words, over what the stars alone predict


class Overlap:
    def __init__(self, replies: Sequence[Template], stars: Sequence[int]) -> None:
        self.counter = CountVectorizer(analyzer=grams, dtype=np.float32)
        self.present = csr_array(self.counter.fit_transform(replies))
        names = self.counter.get_feature_names_out()
        self.sizes = np.array([_size(gram) for gram in names], np.float32)
        rarity = 1 + np.log((1 + len(replies)) / (1 + self.present.sum(0)))
        self.rarity = np.float32(rarity * [gram.isalnum() for gram in names])
        self.telling = self._telling(self.present)
        near = np.exp(-4 * np.abs(np.arange(6)[:, None] - stars)) / 2 ** recency.ages(len(replies))
        self.usual = np.float32(near / near.sum(1, keepdims=True)) @ self.telling

    def _telling(self, present: csr_array) -> csr_array:
        rows = present @ diags_array(self.rarity)
        return csr_array(diags_array(1 / np.sqrt((rows * rows).sum(1) + 1e-6)) @ rows)

    def candidates(self, templates: Sequence[Template]) -> Candidates:
        present = csr_array(self.counter.transform(templates))
        sizes = np.array([_total_size(template) for template in templates], np.float32)
        return Candidates(
            csr_array(present @ diags_array(self.sizes)), sizes, self._telling(present)
        )

    def expect(self, weights: Floats, stars: int) -> Expectation:
        lift = weights @ self.telling - self.usual[stars]
        return Expectation(np.clip(weights @ self.present, 0, 1), lift)

    def score(self, candidates: Candidates, expected: Expectation) -> Floats:
        """The expected F-score, plus the reward for specific words."""
        shared = candidates.grams @ expected.chances
        size = RECALL * float(self.sizes @ expected.chances) + candidates.sizes
        score: Floats = (1 + RECALL) * shared / size + SPECIFIC * (
            candidates.telling @ expected.lift
        )
        return score


@lru_cache(maxsize=10_000)
def _total_size(template: Template) -> float:
    return sum(map(_size, grams(template)))


def _size(gram: str) -> float:
    return float(len(gram) ** 0.5)
