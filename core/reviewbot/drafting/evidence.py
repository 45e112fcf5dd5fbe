"""What the history shows about whether a reply made of its sentences suits a new review."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy.sparse import csr_array

from reviewbot.drafting.relevance import Relevance, stems
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Classified, Kind
from reviewbot.models.suitability import Suitability
from reviewbot.reviews import PREDICTED_FLAGS, Pair
from reviewbot.text.phrases import says
from reviewbot.text.sentences import Sentences, adjacent
from reviewbot.text.traits import Trait, traits
from reviewbot.triage.analysis import Analysis, complaint_probability, subjects_of, vectors_of

# The shipped weights depend on the order and scale of every feature in this file.
TRAITS = (
    *(Trait.CONTACT_US, Trait.CONTACT, Trait.ADVICE, Trait.QUESTION, Trait.REINSTALL),
    *(Trait.REGRET, Trait.DELIGHT, Trait.CHEER, Trait.DEPENDENT),
)
NEIGHBOURS = 10
SHORT_HISTORY = 50  # replies. `Suitability` was fitted on longer ones, and misjudges these.
FAR = 0.45  # in a short history, a specific sentence needs a past review with this cosine


@dataclass(frozen=True, eq=False)
class Match:
    """How one review relates to the history."""

    analysis: Analysis
    weights: Floats  # of each past reply in the predicted one; some may be negative
    cosines: Floats  # to each past review


class Evidence:
    """Gives `Suitability` its features. `self.rows` numbers the past sentences."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        replies: Sequence[Sentences],
        embeddings: Floats,
        relevance: Relevance,
        classified: Mapping[str, Classified],
    ) -> None:
        self.rows = {text: row for row, text in enumerate(relevance.uses)}
        self.answered = _table(relevance.uses.values(), len(pairs))  # (sentences, pairs)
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
        self.has_stem = _table(([self.stems[s] for s in each] for each in found), len(self.stems))
        self.topical = np.array([stem in relevance.topical for stem in self.stems], np.float32)
        self.echoed = np.array([stem in relevance.echoed for stem in self.stems], np.float32)
        self.specific = np.array(list(map(relevance.is_specific, self.rows)))
        self.about_sentences = np.column_stack(
            [
                np.sqrt([classified[text].kinds for text in self.rows]),
                [[trait in traits(text) for trait in TRAITS] for text in self.rows],
                self.specific,
                np.log([len(text) for text in self.rows]) - 4,
                np.log(self.uses) / 3,
                np.log(self.uses / len(pairs)) / 3 + 1,
                self.uses == 1,
                (self.rating - 3) / 2,
                2 * self.complaint - 1,
                4 * self.own_cosine - 1,
                2 * np.linalg.norm(self.subjects, axis=1) - 1,
            ]
        ).astype(np.float32)

    @torch.inference_mode()
    def chances(self, match: Match, replies: Sequence[Sentences]) -> tuple[Floats, Floats]:
        """Return each reply's chance of being wrong under the review, and of answering it."""
        if len(match.cosines) < SHORT_HISTORY:
            far = self.specific & (self._nearest(match.cosines) < FAR)
            unfounded = [any(far[self.rows[s.text]] for s in reply) for reply in replies]
            return np.array(unfounded, np.float32), np.zeros(len(replies), np.float32)
        logits = _model()(torch.from_numpy(self.features(match, replies)))
        wrong, _, answers = logits.softmax(1).numpy().T
        return wrong, answers

    def features(self, match: Match, replies: Sequence[Sentences]) -> Floats:
        """Return a row for each reply: its sentences' extremes and means, then the whole's."""
        rows = [self.rows[sentence.text] for reply in replies for sentence in reply]
        sizes = np.array(list(map(len, replies)))
        starts = sizes.cumsum() - sizes
        both = self._about_both(match)
        each = np.hstack([self.about_sentences[rows], both[rows]])
        parts = [
            np.maximum.reduceat(each, starts),
            np.minimum.reduceat(each, starts),
            np.add.reduceat(each, starts) / sizes[:, None],
            each[starts, : len(Kind)],
            np.tile(_about_review(match.analysis), (len(replies), 1)),
            list(map(self._about_reply, replies)),
        ]
        return np.hstack(parts, dtype=np.float32)

    def _about_reply(self, reply: Sentences) -> list[float]:
        """Say how far it is from anything that the developer wrote, and how long it is."""
        texts = tuple(sentence.text for sentence in reply)
        return [
            texts in self.wholes,
            ("", texts[0]) in self.joined,
            sum(pair not in self.joined for pair in adjacent(reply)),
            math.log(len(texts)),
            math.log(sum(map(len, texts))) - 5,
        ]

    def _about_both(self, match: Match) -> Floats:
        answered, analysis, cosines = self.answered, match.analysis, match.cosines
        nearest = self._nearest(cosines)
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
            5 * (cosine - 0.2),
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

    def _nearest(self, cosines: Floats) -> Floats:
        """Return the highest cosine among the reviews that each sentence answered."""
        return np.maximum.reduceat(cosines[self.answered.indices], self.answered.indptr[:-1])

    def _mean(self, by_pair: Floats) -> Floats:
        """Average a value over the reviews that each sentence answered."""
        return np.asarray(((self.answered @ by_pair).T / self.uses).T, np.float32)


def _about_review(analysis: Analysis) -> Floats:
    text = analysis.review.clipped
    features = [
        *2 * np.sqrt(subjects_of(analysis.embedding)),
        *(flag in analysis.flags for flag in PREDICTED_FLAGS),
        *(says(cue, text) for cue in ("reinstalled", "wrote_already", "fault")),
        "?" in text,
        analysis.complains,
        2 * analysis.complaint_probability - 1,
        (analysis.rating - 3) / 2,
        np.log(8 + len(text)) - 4.5,
    ]
    return np.array(features, np.float32)


@cache
def _model() -> Suitability:
    return Suitability.shipped(torch.device("cpu"))  # too small to gain from a GPU


def _table(rows: Iterable[Iterable[int]], columns: int) -> csr_array:
    """Build a sparse table that has 1 in the given columns of each row."""
    lists = [sorted(set(row)) for row in rows]
    indices = np.array([column for row in lists for column in row], np.int32)
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    return csr_array((np.ones(len(indices), np.float32), indices, starts), (len(lists), columns))
