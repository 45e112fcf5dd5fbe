"""Scores candidates against the predicted reply, and chooses up to three that differ."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, pairwise

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from reviewbot.drafting.draft import MAX_DRAFTS
from reviewbot.drafting.evidence import Match
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.relevance import Act
from reviewbot.drafting.voice import ages
from reviewbot.models.arrays import Floats
from reviewbot.text.editing import fill
from reviewbot.text.sentences import Sentences

# How much more a missing word costs than a spare one. Higher values choose longer drafts.
RECALL = 1.5
# The reward for words that this review makes likelier than its rating does. It trades overlap
# with the usual reply for relevance.
SPECIFIC = 1.3
# What a draft loses for being wrong and gains for answering, in the units of its F-score.
WRONG_COST = 2.0
ANSWER_GAIN = 1.0
# The chance of being wrong from which a reply may not be the first, second or third draft.
TOO_RISKY = (0.5, 0.2, 0.07)
RESCORED = 8  # the leading candidates that TRRGen scores too
TRRGEN_WEIGHT = 0.025  # more favours the developer's most typical wording over relevance
LIKELY_REPLIES = 60

AGREEMENT = 0.25  # how much the first draft gains from following likely replies word for word
ALIKE = 0.75  # drafts that share more of their words count as one
ABRIDGED = 1.0  # the cost of being only a longer or shorter form of a chosen draft
NEW_ACT = 0.05  # the share of words saved that a draft may give up to do something different
PLAUSIBLE = 0.08  # the probability of an act from which it earns all of that
OWN_SCORE = 0.1  # how much a later draft's own score counts beside what it adds
LATER_BET = 0.2  # and how much more its chances do

UNIT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+|\S")

TokenLosses = Callable[[Sequence[Sentences]], Floats]
"""Gives TRRGen's mean loss for each text as the reply to one review."""


@dataclass(frozen=True)
class Expectation:
    """The words and word pairs that the reply to one review is expected to have."""

    worth: Floats  # of each n-gram: its size times the probability that it is in the reply
    size: float
    lift: Floats  # of each word over what the rating alone predicts; rare ones weigh most


@dataclass(frozen=True)
class NgramTable:
    present: csr_array  # (replies, n-grams)
    sizes: Floats
    norms: Floats  # of each reply's words

    def scores(self, expected: Expectation) -> Floats:
        """Return the expected F-score, plus the reward for specific words."""
        shared, lift = self.present @ expected.worth, self.present @ expected.lift
        overlap = (1 + RECALL) * shared / (RECALL * expected.size + self.sizes)
        return np.asarray(overlap + SPECIFIC * lift / self.norms)


class Scorer:
    def __init__(self, matcher: Matcher) -> None:
        self.replies, self.act = matcher.replies, matcher.relevance.act
        self.evidence = matcher.evidence
        self.words = cache(lambda reply: fill(reply, "").split())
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
        return Expectation(worth, float(worth.sum()), lift)

    def table(self, replies: Sequence[Sentences]) -> NgramTable:
        present = self._present(replies)
        sizes = np.array([self._row(reply)[1] for reply in replies], np.float32)
        return NgramTable(present, sizes, np.sqrt(present @ self.squares + 1e-6))

    def choose(
        self,
        replies: Sequence[Sentences],
        match: Match,
        expected: Expectation,
        passes: Callable[[Sentences], bool],
        token_losses: TokenLosses | None,
    ) -> dict[Sentences, float]:
        """Choose the best reply, then those that help most where the earlier ones would miss.

        Each comes with the share of words that it is expected to save. `passes` is slow and seldom
        false, so it is asked only about replies that get far enough.
        """
        risk, answering = self.evidence.chances(match, replies)
        bets = ANSWER_GAIN * answering - WRONG_COST * risk
        scores = self.table(replies).scores(expected) + bets
        if token_losses:
            order = np.argsort(-scores, kind="stable")
            replies = [replies[i] for i in order]
            risk, bets, scores = risk[order], bets[order], scores[order]
            leaders = list(
                islice((i for i, reply in enumerate(replies) if passes(reply)), RESCORED)
            )
            if leaders:
                losses = token_losses([replies[index] for index in leaders])
                scores[leaders] += TRRGEN_WEIGHT * (losses.max() - losses)

        likely, probabilities = self._likely(match)
        saved = savings(list(map(self.words, replies)), list(map(self.words, likely)))
        # Doing something else is worth little where the developer would never do it.
        likely_acts = np.array(list(map(self.act, likely)))
        plausible = {
            act: min(1, probabilities[likely_acts == act].sum() / PLAUSIBLE) for act in Act
        }
        merit = OWN_SCORE * scores + LATER_BET * bets
        worth = AGREEMENT * saved @ probabilities + scores
        chosen: list[int] = []
        while len(chosen) < MAX_DRAFTS:
            if chosen:
                merit -= [self._repetition(reply, replies[chosen[-1]]) for reply in replies]
                plausible[self.act(replies[chosen[-1]])] = 0
                novelty = [NEW_ACT * plausible[self.act(reply)] for reply in replies]
                worth = np.maximum(saved, saved[chosen].max(0)) @ probabilities + merit + novelty
            worth[risk >= TOO_RISKY[len(chosen)]] = -math.inf
            ranked = np.argsort(-worth, kind="stable")[: np.isfinite(worth).sum()].tolist()
            if (best := next((index for index in ranked if passes(replies[index])), None)) is None:
                break
            chosen.append(best)
        return {replies[index]: float(saved[index] @ probabilities) for index in chosen}

    def _likely(self, match: Match) -> tuple[list[Sentences], Floats]:
        """Return what the developer might really write, with the probability of each."""
        rows = np.argsort(-match.weights)[:LIKELY_REPLIES]
        weights = np.maximum(match.weights[rows], 1e-6)
        return [self.replies[row] for row in rows], weights / weights.sum()

    def _repetition(self, reply: Sentences, chosen: Sentences) -> float:
        a, b = self.words(reply), self.words(chosen)
        if Levenshtein.normalized_similarity(a, b) >= ALIKE:
            return math.inf
        shorter = min(len(a), len(b))
        # A bare "Thanks for your review" is part of many replies, yet does something else.
        if self.act(reply) is not self.act(chosen) and shorter <= 12:
            return 0
        return ABRIDGED * max(0, LCSseq.similarity(a, b) / max(1, shorter) - 0.7)

    def _read(self, reply: Sentences) -> tuple[NDArray[np.int32], float]:
        """Return the columns of its known n-grams, and the size of all of them."""
        found = _ngrams(reply)
        known = [self.columns[ngram] for ngram in found if ngram in self.columns]
        return np.array(known, np.int32), sum(map(_size, found))

    def _present(self, replies: Sequence[Sentences]) -> csr_array:
        rows = [self._row(reply)[0] for reply in replies]
        columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)], dtype=np.int32)
        ones = np.ones(len(columns), np.float32)
        return csr_array((ones, columns, starts), (len(rows), len(self.columns)))


def savings(drafts: Sequence[Sequence[str]], replies: Sequence[Sequence[str]]) -> Floats:
    """Return the share of each reply's words that each draft saves, as (drafts, replies)."""
    edits = cdist(drafts, replies, scorer=Levenshtein.distance, dtype=np.float32)
    lengths = np.array([max(1, len(reply)) for reply in replies], np.float32)
    return np.asarray(np.maximum(0, 1 - edits / lengths), np.float32)


@lru_cache(maxsize=10_000)
def _ngrams(reply: Sentences) -> tuple[str, ...]:
    units = UNIT.findall(fill(reply, "").lower())
    return tuple(map(sys.intern, sorted({*units, *map(" ".join, pairwise(units))})))


def _size(ngram: str) -> float:
    return float(len(ngram) ** 0.5)
