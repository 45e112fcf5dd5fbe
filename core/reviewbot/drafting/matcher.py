"""Kernel ridge regression from a review to the past pairs that predict its reply."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from reviewbot.drafting import recency
from reviewbot.models.encoder import Floats
from reviewbot.reviews import Pair

# Fitted by gradient descent on the error in the words of held-back replies, across eight apps.
SHARPNESS = 3.0  # higher trusts only reviews of very like meaning
LENGTH_WEIGHT = 0.45
STAR_REACH = 3.3
AGE_UNIT = 900
AGE_REACH = 6.0  # lower follows a change of habit sooner, and forgets rare answers sooner
NOISE = 3.5  # higher averages over more pairs
STALE_NOISE = 3.0


@dataclass(frozen=True)
class Points:
    vectors: Floats
    stars: Floats
    lengths: Floats
    ages: Floats

    @classmethod
    def of(cls, vectors: Floats, stars: Sequence[int], texts: Sequence[str], ages: Floats) -> "Points":
        lengths = np.log(np.array([8 + len(text) for text in texts], np.float32))
        return cls(vectors, np.array(stars, np.float32), lengths, ages)


def kernel(a: Points, b: Points) -> Floats:
    def gap(x: Floats, y: Floats) -> Floats:
        return np.abs(x[:, None] - y)

    content = np.exp(SHARPNESS * (a.vectors @ b.vectors.T - 1))
    content += LENGTH_WEIGHT * np.exp(-(gap(a.lengths, b.lengths) ** 2) / 4) + 0.1
    content *= 0.5 + np.exp(-gap(a.ages, b.ages) / AGE_REACH)
    content *= 0.06 + np.exp(-gap(a.stars, b.stars) / STAR_REACH)
    return np.asarray(content, np.float32)


class Matcher:
    def __init__(self, pairs: Sequence[Pair], vectors: Floats) -> None:
        self.past = Points.of(
            vectors,
            [pair.review.rating or 3 for pair in pairs],
            [pair.review.text for pair in pairs],
            recency.ages(len(pairs), AGE_UNIT),
        )
        noise = NOISE * (1 + 0.35 * self.past.ages)
        noise *= [STALE_NOISE if pair.stale else 1 for pair in pairs]
        gram = kernel(self.past, self.past)
        gram[np.diag_indices(len(pairs))] += noise
        self.factor = cho_factor(gram, overwrite_a=True, check_finite=False)

    def weights(self, vectors: Floats, stars: Sequence[int], texts: Sequence[str]) -> Floats:
        """(reviews, pairs): each expected reply as a mix of past ones. Some weights are negative."""
        new = Points.of(vectors, stars, texts, np.zeros(len(texts), np.float32))
        weights: Floats = cho_solve(self.factor, kernel(self.past, new), check_finite=False).T
        # A short history leaves weight unspent, which would predict too short a reply.
        return np.asarray(weights / np.maximum(weights.sum(1, keepdims=True), 0.05), np.float32)
