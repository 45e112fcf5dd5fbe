"""Measures how near a text is to what the developer would write to a review."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from reviewbot.drafting.evidence import Match, sparse_table
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.voice import ages
from reviewbot.models.arrays import Floats
from reviewbot.text.contacts import contacts_in
from reviewbot.text.editing import fill
from reviewbot.text.sentences import Sentences

# How much more a missing word costs than a spare one. Higher values choose longer drafts.
RECALL = 1.5
# The reward for words that this review makes likelier than its rating does. It trades overlap
# with the usual reply for relevance.
SPECIFIC = 2.0
LIKELY_REPLIES = 60
# A sentence is abandoned once the team's old habit would have used it this often since its last
# use. That is how a changed address or template shows.
MISSED_USES, ABANDONED_COST = 8, 0.3

UNIT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+|\S")


@dataclass(frozen=True)
class Expectation:
    """What the developer's reply to one review is expected to be."""

    worth: Floats  # of each n-gram: its size times the probability that it is in the reply
    size: float
    lift: Floats  # of each word over what the rating alone predicts; rare ones weigh most
    replies: list[list[str]]  # the words of the likeliest replies
    probabilities: Floats  # of each of those


@dataclass(frozen=True)
class NgramTable:
    present: csr_array  # (replies, n-grams)
    sizes: Floats
    norms: Floats  # of each reply's words
    abandoned: Floats  # 1 for a reply with a sentence that the team has stopped using

    def scores(self, expected: Expectation) -> Floats:
        """Return the expected F-score, plus the reward for specific words."""
        shared, lift = self.present @ expected.worth, self.present @ expected.lift
        overlap = (1 + RECALL) * shared / (RECALL * expected.size + self.sizes)
        return np.asarray(overlap + SPECIFIC * lift / self.norms - ABANDONED_COST * self.abandoned)


class Overlap:
    def __init__(self, matcher: Matcher) -> None:
        self.replies = matcher.replies
        self.abandoned = {
            text
            for text, used in matcher.relevance.uses.items()
            if not matcher.relevance.is_specific(text) or contacts_in(text)
            if (len(used) - 1) / (used[-1] + 1) * (len(self.replies) - used[-1]) > MISSED_USES
        }
        distinct = {reply: index for index, reply in enumerate(dict.fromkeys(self.replies))}
        self.rows = np.array([distinct[reply] for reply in self.replies])  # in `past`
        ngrams = sorted({ngram for reply in distinct for ngram in _ngrams(reply)})
        self.columns = {ngram: column for column, ngram in enumerate(ngrams)}
        self.sizes = np.array(list(map(_size, ngrams)), np.float32)
        self._row = lru_cache(10_000)(self._read)
        uses = np.bincount(self.rows) @ self._present(list(distinct))
        rarity = 1 + np.log((1 + len(self.replies)) / (1 + uses))
        # Only single words count. Both the candidate and the expectation weigh them, so square it.
        self.squares = np.asarray(rarity**2 * [ngram.isalnum() for ngram in ngrams], np.float32)
        self.past = self.table(list(distinct))
        self.past_columns = self.past.present.T
        gaps = np.abs(np.arange(6)[:, None] - matcher.ratings)
        near = np.exp(-4 * gaps) / 2 ** ages(len(self.replies))
        self.by_rating = near / near.sum(1, keepdims=True)

    def expect(self, match: Match) -> Expectation:
        usual = self.by_rating[match.analysis.meant_rating]
        likely, unusual = (
            np.bincount(self.rows, weights).astype(np.float32)
            for weights in (match.weights, match.weights - usual)
        )
        worth = self.sizes * np.clip(self.past_columns @ likely, 0, 1)
        lift = self.squares * (self.past_columns @ (unusual / self.past.norms))
        rows = np.argsort(-match.weights)[:LIKELY_REPLIES]
        weights = np.maximum(match.weights[rows], 1e-6)
        replies = [words_of(self.replies[row]) for row in rows]
        return Expectation(worth, float(worth.sum()), lift, replies, weights / weights.sum())

    def table(self, replies: Sequence[Sentences]) -> NgramTable:
        present = self._present(replies)
        sizes = np.array([self._row(reply)[1] for reply in replies], np.float32)
        abandoned = [any(s.text in self.abandoned for s in reply) for reply in replies]
        norms = np.sqrt(present @ self.squares + 1e-6)
        return NgramTable(present, sizes, norms, np.array(abandoned, np.float32))

    def _read(self, reply: Sentences) -> tuple[list[int], float]:
        """Return the columns of its known n-grams, and the size of all of them."""
        found = _ngrams(reply)
        known = [self.columns[ngram] for ngram in found if ngram in self.columns]
        return known, sum(map(_size, found))

    def _present(self, replies: Sequence[Sentences]) -> csr_array:
        return sparse_table([self._row(reply)[0] for reply in replies], len(self.columns))


def savings(drafts: Sequence[Sequence[str]], replies: Sequence[Sequence[str]]) -> Floats:
    """Return the share of each reply's words that each draft saves, as (drafts, replies)."""
    edits = cdist(drafts, replies, scorer=Levenshtein.distance, dtype=np.float32)
    lengths = np.array([max(1, len(reply)) for reply in replies], np.float32)
    return np.asarray(np.maximum(0, 1 - edits / lengths), np.float32)


@lru_cache(maxsize=20_000)
def words_of(reply: Sentences) -> list[str]:
    return fill(reply, "").split()


@lru_cache(maxsize=10_000)
def _ngrams(reply: Sentences) -> tuple[str, ...]:
    units = UNIT.findall(fill(reply, "").lower())
    return tuple(map(sys.intern, sorted({*units, *map(" ".join, pairwise(units))})))


def _size(ngram: str) -> float:
    return float(len(ngram) ** 0.5)
