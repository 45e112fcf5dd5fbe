"""What the history shows about whether each of its sentences suits a new review."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from reviewbot.drafting.relevance import Relevance, stems
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Classified
from reviewbot.reviews import Pair
from reviewbot.text.sentences import Sentences, adjacent
from reviewbot.triage.analysis import Analysis, complaint_probability, subjects_of, vectors_of

NEIGHBOURS = 10
SAME_MEANING = 0.85  # a cosine
# Where more reviews than NEIGHBOURS are that close, the encoder may be unable to tell them apart,
# as in casual Korean. They must then be spelled this much alike too.
SAME_SPELLING = 0.3
COLUMNS = 23  # what it knows of a sentence. The shipped weights depend on their order and scale.


@dataclass(frozen=True, eq=False)
class Match:
    """How one review relates to the history."""

    analysis: Analysis
    weights: Floats  # of each past reply in the predicted one; some may be negative
    cosines: Floats  # to each past review
    spellings: Floats  # the same, by their letters
    evidence: "Evidence"

    def of(self, sentences: Sequence[str]) -> Floats:
        """Return (sentences, COLUMNS) features, with zeros for one that is not in the history."""
        return self._table[[self.evidence.rows.get(text, -1) for text in sentences]]

    def precedent(self, sentences: Sequence[str]) -> float:
        """Return the cosine up to which each of the sentences has answered a review like this."""
        rows = [self.evidence.rows.get(text) for text in sentences]
        return min((0 if row is None else float(self.nearest[row]) for row in rows), default=0)

    def answered_the_same(self, sentences: Sequence[str]) -> bool:
        """Tell whether each of the sentences has answered nearly the same review."""
        rows = [self.evidence.rows.get(text) for text in sentences]
        return bool(rows) and all(row is not None and self._same[row] for row in rows)

    @cached_property
    def _same(self) -> Floats:
        same = self.cosines >= SAME_MEANING
        if same.sum() > NEIGHBOURS:
            same &= self.spellings >= SAME_SPELLING
        return np.asarray(self.evidence.answered @ same, np.float32)

    @cached_property
    def nearest(self) -> Floats:
        """Return the highest cosine among the reviews that each sentence answered."""
        answered = self.evidence.answered
        return np.maximum.reduceat(self.cosines[answered.indices], answered.indptr[:-1])

    @cached_property
    def _table(self) -> Floats:
        table = np.hstack([self.evidence.about_sentences, self.evidence.for_review(self)])
        return np.pad(table, ((0, 1), (0, 0)))


class Evidence:
    """`self.rows` numbers the past sentences."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        replies: Sequence[Sentences],
        embeddings: Floats,
        relevance: Relevance,
        classified: Mapping[str, Classified],
    ) -> None:
        self.rows = {text: row for row, text in enumerate(relevance.uses)}
        self.answered = sparse_table(
            [sorted({*used}) for used in relevance.uses.values()], len(pairs)
        )
        self.uses = self.answered.sum(1)
        self.vectors = np.array([classified[text].vector for text in self.rows])
        past_vectors = vectors_of(embeddings)
        self.own_cosine = (self._mean(past_vectors) * self.vectors).sum(1)
        self.subjects = self._mean(np.sqrt(subjects_of(embeddings)))
        self.rating = self._mean(np.array([pair.rating for pair in pairs], np.float32))
        self.complaint = self._mean(np.array(list(map(complaint_probability, past_vectors))))

        self.wholes = {tuple(sentence.text for sentence in reply) for reply in set(replies)}
        self.joined = {pair for reply in set(replies) for pair in adjacent(reply)}

        found = [stems(text) for text in self.rows]
        self.stems = {stem: n for n, stem in enumerate(sorted(frozenset().union(*found)))}
        self.has_stem = sparse_table(
            [[self.stems[s] for s in each] for each in found], len(self.stems)
        )
        self.topical = np.array([stem in relevance.topical for stem in self.stems], np.float32)
        self.echoed = np.array([stem in relevance.echoed for stem in self.stems], np.float32)
        self.about_sentences = np.column_stack(
            [
                np.ones(len(self.rows)),
                list(map(relevance.is_specific, self.rows)),
                np.log(self.uses) / 3,
                np.log(self.uses / len(pairs)) / 3 + 1,
                self.uses == 1,
                (self.rating - 3) / 2,
                2 * self.complaint - 1,
                4 * self.own_cosine - 1,
                2 * np.linalg.norm(self.subjects, axis=1) - 1,
            ]
        ).astype(np.float32)

    def for_review(self, match: Match) -> Floats:
        answered, analysis, cosines = self.answered, match.analysis, match.cosines
        nearest = match.nearest
        support = np.clip(answered @ match.weights, 0, 1)
        neighbours = np.zeros_like(cosines)
        neighbours[np.argsort(-cosines)[:NEIGHBOURS]] = 1
        said = np.zeros(len(self.stems), np.float32)
        said[[self.stems[s] for s in stems(analysis.review.clipped) if s in self.stems]] = 1
        cosine = self.vectors @ analysis.vector
        columns = [
            5 * (nearest - 0.6),
            5 * (nearest - cosines.max()) + 1,
            5 * (self._mean(cosines) - cosines.mean()),
            3 * np.sqrt(support),
            np.log((support + 0.01) / (self.uses / len(cosines) + 0.01)),
            np.log1p(answered @ neighbours),
            5 * (cosine - self.own_cosine),
            3 * (self.subjects @ np.sqrt(subjects_of(analysis.embedding))) - 1.5,
            np.abs(self.rating - analysis.meant_rating) / 2,
            2 * (self.complaint - analysis.complaint_probability),
            2 * np.abs(self.complaint - analysis.complaint_probability),
            *(
                np.log1p(self.has_stem @ chosen)
                for chosen in (
                    self.topical * said,
                    self.topical * (1 - said),
                    self.echoed * (1 - said),
                )
            ),
        ]
        return np.array(columns, np.float32).T

    def _mean(self, by_pair: Floats) -> Floats:
        """Average a value over the reviews that each sentence answered."""
        return np.asarray(((self.answered @ by_pair).T / self.uses).T, np.float32)


def sparse_table(rows: Sequence[Sequence[int]], columns: int) -> csr_array:
    """Build a table that has 1 in the given columns of each row."""
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    indices = np.fromiter(chain.from_iterable(rows), np.int32, starts[-1])
    return csr_array((np.ones(len(indices), np.float32), indices, starts), (len(rows), columns))
