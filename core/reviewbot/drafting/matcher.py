"""Kernel ridge regression from a review to the past pairs that predict its reply."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import strsv
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from threadpoolctl import threadpool_limits

from reviewbot.arrays import Floats
from reviewbot.drafting import recency
from reviewbot.reviews import Pair
from reviewbot.triage.meanings import Meanings

# Tuned on the newest replies of eight apps' histories.
SHARPNESS = 3.0  # higher trusts only reviews of very like meaning
SUBJECT = 0.25  # higher saves more words, and blurs problems that share a subject
SPELLING = 0.5  # for what the encoder blurs, such as error codes and feature names
LENGTH = 0.3
STAR_REACH = 3.3
AGE_UNIT = 900
AGE_REACH = 4.0  # lower follows a change of habit sooner, and forgets rare answers sooner
NOISE = 1.5  # higher averages over more pairs
OLD_NOISE = 0.8
STALE_NOISE = 3.0
BLOCK = 128  # rows of the kernel, few enough to stay in the CPU's cache

_letters = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(4, 4),
    n_features=2**18,
    alternate_sign=False,
    norm=None,
    dtype=np.float32,
)


@dataclass(frozen=True)
class Points:
    vectors: Floats
    subjects: Floats
    spellings: csr_array
    stars: Floats
    lengths: Floats
    ages: Floats

    def __getitem__(self, rows: slice) -> "Points":
        return Points(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def spelling_columns(self) -> csr_array:
        return csr_array(self.spellings.T)


def kernel(a: Points, b: Points) -> Floats:
    def gap(x: Floats, y: Floats) -> Floats:
        return np.asarray(np.abs(x[:, None] - y))

    alike = np.exp(SHARPNESS * (a.vectors @ b.vectors.T - 1))
    alike += SUBJECT * (a.subjects @ b.subjects.T) ** 2
    alike += SPELLING * (a.spellings @ b.spelling_columns).toarray()
    alike += LENGTH * np.exp(-(gap(a.lengths, b.lengths) ** 2) / 4) + 0.1
    alike *= 0.5 + np.exp(-gap(a.ages, b.ages) / AGE_REACH)
    alike *= 0.06 + np.exp(-gap(a.stars, b.stars) / STAR_REACH)
    return np.asarray(alike, np.float32)


class Matcher:
    def __init__(self, pairs: Sequence[Pair], meanings: Meanings) -> None:
        texts = [pair.review.text for pair in pairs]
        stars = [pair.review.rating or 3 for pair in pairs]
        letters, ages = _letters.transform(texts), recency.ages(len(pairs), AGE_UNIT)
        self.rarity = TfidfTransformer(sublinear_tf=True).fit(letters)
        self.past = self._points(meanings, stars, texts, letters, ages)
        noise = NOISE * (1 + OLD_NOISE * self.past.ages)
        noise *= [STALE_NOISE if pair.stale else 1 for pair in pairs]
        # NumPy's idle threads would spin, and so halve the speed of torch's own.
        threadpool_limits(1, "blas")
        gram = np.zeros((len(pairs), len(pairs)), np.float32)
        for start in range(0, len(pairs), BLOCK):  # the factor reads only one triangle
            end = start + BLOCK
            gram[start:end, :end] = kernel(self.past[:end], self.past[start:end]).T
        gram[np.diag_indices(len(pairs))] += noise
        self.factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)

    def _points(
        self,
        meanings: Meanings,
        stars: Sequence[int],
        texts: Sequence[str],
        letters: csr_array,
        ages: Floats,
    ) -> Points:
        spellings = csr_array(self.rarity.transform(letters))
        lengths = np.log(np.array([8 + len(text) for text in texts], np.float32))
        return Points(
            meanings.vectors,
            np.sqrt(meanings.subjects),
            spellings,
            np.array(stars, np.float32),
            lengths,
            ages,
        )

    def solve(self, rows: Floats) -> Floats:
        if len(rows) > 1:
            return np.asarray(cho_solve(self.factor, rows.T, check_finite=False).T)
        upper, _ = self.factor  # for one row, LAPACK would first copy all of it
        return np.asarray(strsv(upper, strsv(upper, rows[0], trans=1))[None])

    def weights(self, meanings: Meanings, stars: Sequence[int], texts: Sequence[str]) -> Floats:
        """(reviews, pairs): each expected reply as a mix of past ones. Weights may be negative."""
        ages = np.zeros(len(texts), np.float32)
        new = self._points(meanings, stars, texts, _letters.transform(texts), ages)
        weights = self.solve(kernel(new, self.past))
        # A short history leaves weight unspent, which would predict too short a reply.
        return np.asarray(weights / np.maximum(weights.sum(1, keepdims=True), 0.05), np.float32)
