"""Predicts the developer's reply to a review as a mix of past replies, by kernel regression."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import strsv
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from reviewbot.drafting.evidence import Evidence, Match
from reviewbot.drafting.relevance import Relevance
from reviewbot.drafting.voice import Voice, ages
from reviewbot.models.arrays import Floats
from reviewbot.text.sentences import Sentences
from reviewbot.triage.analysis import Analysis, embeddings_of, subjects_of, vectors_of

# Tuned on the newest replies of eight apps' histories.
SHARPNESS = 3.0  # higher trusts only reviews of very similar meaning
SUBJECT = 0.25  # higher saves more words, and blurs problems that share a subject
SPELLING = 0.5  # for what the encoder blurs, such as error codes and feature names
LENGTH = 0.3
RATING_REACH = 3.3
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
class Features:
    """What the kernel compares reviews by."""

    vectors: Floats
    subjects: Floats
    spellings: csr_array
    ratings: Floats
    lengths: Floats
    ages: Floats

    def __getitem__(self, rows: slice) -> "Features":
        return Features(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def spelling_columns(self) -> csr_array:
        return csr_array(self.spellings.T)


def kernel(a: Features, b: Features) -> Floats:
    def gap(x: Floats, y: Floats) -> Floats:
        return np.asarray(np.abs(x[:, None] - y))

    alike = np.exp(SHARPNESS * (a.vectors @ b.vectors.T - 1))
    alike += SUBJECT * (a.subjects @ b.subjects.T) ** 2
    alike += SPELLING * (a.spellings @ b.spelling_columns).toarray()
    alike += LENGTH * np.exp(-(gap(a.lengths, b.lengths) ** 2) / 4) + 0.1
    alike *= 0.5 + np.exp(-gap(a.ages, b.ages) / AGE_REACH)
    alike *= 0.06 + np.exp(-gap(a.ratings, b.ratings) / RATING_REACH)
    return np.asarray(alike, np.float32)


class Matcher:
    """`embeddings` has a row for each of the voice's pairs. Only the usable pairs are kept."""

    def __init__(self, voice: Voice, embeddings: Floats) -> None:
        pairs = [voice.history.pairs[index] for index in voice.usable]
        self.replies = [voice.replies[index] for index in voice.usable]
        self.ratings = [pair.rating for pair in pairs]
        texts = [pair.review.text for pair in pairs]
        letters = _letters.transform(texts)
        self.rarity = TfidfTransformer(sublinear_tf=True).fit(letters)
        self.past = self._features(
            embeddings[voice.usable], self.ratings, texts, letters, ages(len(pairs), AGE_UNIT)
        )
        noise = NOISE * (1 + OLD_NOISE * self.past.ages)
        noise *= [STALE_NOISE if pair.stale else 1 for pair in pairs]
        gram = np.zeros((len(pairs), len(pairs)), np.float32)
        for start in range(0, len(pairs), BLOCK):  # the factor reads only one triangle
            end = start + BLOCK
            gram[start:end, :end] = kernel(self.past[:end], self.past[start:end]).T
        gram[np.diag_indices(len(pairs))] += noise
        self.factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
        self.relevance = Relevance(pairs, self.replies, self.past.vectors)
        self.evidence = Evidence(
            pairs, self.replies, embeddings[voice.usable], self.relevance, voice.filter.classified
        )

    def match(self, analyses: Sequence[Analysis]) -> list[Match]:
        texts = [analysis.review.clipped for analysis in analyses]
        ratings = [analysis.meant_rating for analysis in analyses]
        now = np.zeros(len(texts), np.float32)
        new = self._features(
            embeddings_of(analyses), ratings, texts, _letters.transform(texts), now
        )
        weights = self.solve(kernel(new, self.past))
        # A short history leaves weight unspent, which would predict too short a reply.
        weights = weights / np.maximum(weights.sum(1, keepdims=True), 0.05)
        spellings = (new.spellings @ self.past.spelling_columns).toarray()
        rows = zip(analyses, weights, new.vectors @ self.past.vectors.T, spellings, strict=True)
        return [Match(*row, self.evidence) for row in rows]

    def nearest_replies(self, analysis: Analysis, count: int) -> list[Sentences]:
        """Return the replies to the most similar reviews."""
        rows = np.argsort(-(self.past.vectors @ analysis.vector))[: 10 * count]
        return list(dict.fromkeys(self.replies[row] for row in rows))[:count]

    def solve(self, rows: Floats) -> Floats:
        if len(rows) > 1:
            return np.asarray(cho_solve(self.factor, rows.T, check_finite=False).T)
        upper, _ = self.factor  # for one row, LAPACK would first copy all of it
        return np.asarray(strsv(upper, strsv(upper, rows[0], trans=1))[None])

    def _features(
        self,
        embeddings: Floats,
        ratings: Sequence[int],
        texts: Sequence[str],
        letters: csr_array,
        pair_ages: Floats,
    ) -> Features:
        return Features(
            vectors_of(embeddings),
            np.sqrt(subjects_of(embeddings)),
            csr_array(self.rarity.transform(letters)),
            np.array(ratings, np.float32),
            np.log(np.array([8 + len(text) for text in texts], np.float32)),
            pair_ages,
        )
