"""Tells whether a review reports the problem of an example, or is answered by a help article.

Each piece of one text looks for its best partner in the other, as in ColBERT (Khattab and Zaharia,
2020), so a problem is found in a long review too. Its inputs include the review classifier's
outputs, so it must be trained again whenever that is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.arrays import Floats
from reviewbot.models.classifiers import HIDDEN, SIGNS, ReviewClassifier, Shipped, cues_of
from reviewbot.models.encoder import WIDTH, Encoded, Encoder
from reviewbot.reviews import SUBJECTS, Progress, Review, digest, no_progress

PIECE, GIST, KIND = 96, 128, 16
CONTEXT = len(SUBJECTS) + len(SIGNS) + HIDDEN
# A summary's parts: the encoder's vector, its gist, the mean piece, subjects, kind and length.
PARTS = (WIDTH, GIST, PIECE, len(SUBJECTS), KIND, 2)
LIKENESSES = 11
MOST_PAIRS = 10_000_000  # of pieces, compared at once
TOPIC_WEIGHTS = (0.9, 1, 0.85)  # of the gist, the mean piece and the subjects
UNRELATED = -4.0  # the logit below which a decided review says nothing about another


@dataclass(frozen=True)
class Readings:
    """What the matcher knows of some texts."""

    summaries: Tensor  # (texts, sum(PARTS))
    pieces: Tensor  # (all pieces, PIECE + 1): a unit vector, and its share of its text
    sizes: Tensor  # (texts,)

    def __len__(self) -> int:
        return len(self.sizes)

    def rows(self) -> list[Floats]:
        """Return one flat row for each text."""
        parts = zip(self.summaries, self.pieces.split(self.sizes.tolist()), strict=True)
        return [torch.cat([summary, pieces.flatten()]).cpu().numpy() for summary, pieces in parts]

    @classmethod
    def of(cls, rows: Sequence[Floats]) -> "Readings":
        cut = sum(PARTS)
        return cls(
            torch.from_numpy(np.array([row[:cut] for row in rows])),
            torch.from_numpy(np.concatenate([row[cut:] for row in rows])).view(-1, PIECE + 1),
            torch.tensor([(len(row) - cut) // (PIECE + 1) for row in rows]),
        )


def context_of(classifier: ReviewClassifier, encoded: Encoded, texts: Sequence[Review]) -> Tensor:
    """Return (texts, CONTEXT): what the review classifier makes of each text."""
    subjects, signs = classifier(encoded, cues_of(texts).to(encoded.vectors.device))
    phrases = classifier.pooled(encoded)[:, :HIDDEN]
    return torch.cat([subjects.softmax(1), signs.sigmoid(), phrases / 10], 1)


class Verdict(nn.Module):
    """Turns likenesses into a logit."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.direct = nn.Linear(inputs, 1)
        self.hidden = nn.Sequential(nn.Linear(inputs, 48), nn.GELU(), nn.Linear(48, 1))

    def forward(self, likenesses: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):  # 16 bits are too coarse for a logit
            logits: Tensor = self.direct(likenesses) + 2 * self.hidden(likenesses)
        return logits[..., 0]


class ProblemMatcher(Shipped):
    WEIGHTS = "problems"

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(2 * WIDTH), nn.Dropout(0.3)
        self.piece = nn.Linear(2 * WIDTH, PIECE, bias=False)
        self.weight = nn.Sequential(nn.Linear(2 * WIDTH, 32), nn.GELU(), nn.Linear(32, 1))
        self.gist = nn.Linear(WIDTH, GIST, bias=False)
        self.kind = nn.Linear(CONTEXT, KIND)
        self.subjects = nn.Parameter(torch.eye(len(SUBJECTS)))
        self.reports = Verdict(LIKENESSES + KIND)
        self.answers = Verdict(2 * (LIKENESSES + KIND))
        # Fitted afterwards, on other apps, so that a probability means what it says.
        self.problem_scale, self.article_scale = nn.Linear(3, 1), nn.Linear(2, 1)

    @property
    def version(self) -> str:
        """Return a value that changes with the weights."""
        return digest(self.problem_scale.weight.tolist())

    def forward(self, encoded: Encoded, context: Tensor) -> Readings:
        states, text_of = self.dropout(self.norm(encoded.states)), _text_of(encoded.sizes)
        pieces = F.normalize(self.piece(states).float())
        weights = self.weight(states).float().clamp(-8, 8).exp()
        totals = weights.new_zeros(len(context), 1).index_add(0, text_of, weights)
        shares = weights / totals[text_of]
        mean = pieces.new_zeros(len(context), PIECE).index_add(0, text_of, pieces * shares)
        summary = [
            encoded.vectors,
            F.normalize(self.gist(self.dropout(encoded.vectors)).float()),
            F.normalize(mean),
            context[:, : len(SUBJECTS)].sqrt(),
            self.kind(context).float().tanh(),
            torch.cat([encoded.sizes[:, None], totals], 1).log() / 3,
        ]
        return Readings(torch.cat(summary, 1), torch.cat([pieces, shares], 1), encoded.sizes)

    def likenesses(self, examples: Readings, reviews: Readings) -> Tensor:
        """Return (examples, reviews, LIKENESSES + KIND) features."""
        cosines = reviews.pieces[:, :-1] @ examples.pieces[:, :-1].T
        found, back = _best(cosines, reviews.sizes).T, _best(cosines.T, examples.sizes).T
        *vectors, subjects, kinds, lengths = zip(
            examples.summaries.split(PARTS, 1), reviews.summaries.split(PARTS, 1), strict=True
        )
        columns = torch.broadcast_tensors(
            _weighted(found, examples),
            _weighted(torch.sigmoid(10 * (found - 0.6)), examples),
            _weighted(back, reviews).T,
            *((a @ b.T).float() for a, b in vectors),
            (subjects[0] @ self.subjects @ subjects[1].T).float(),
            *lengths[0].T[:, :, None],
            *lengths[1].T[:, None],
        )
        alike = 5 * (torch.stack(columns, -1) - 0.4)
        return torch.cat([alike, kinds[0][:, None] * kinds[1]], -1)

    def article_logits(self, titles: Readings, wholes: Readings, reviews: Readings) -> Tensor:
        """Return (articles, reviews) logits, before calibration."""
        both = [self.likenesses(titles, reviews), self.likenesses(wholes, reviews)]
        logits: Tensor = self.answers(torch.cat(both, -1))
        return logits

    @torch.inference_mode()
    def read(
        self,
        encoder: Encoder,
        classifier: ReviewClassifier,
        texts: Sequence[Review],
        progress: Progress = no_progress,
    ) -> list[Floats]:
        """Return a row for `Readings.of` for each text. The matcher itself stays on the CPU."""
        rows: dict[int, Floats] = {}
        for indices, encoded in encoder.batches([each.text for each in texts], progress):
            context = context_of(classifier, encoded, [texts[index] for index in indices])
            on_cpu = Encoded(encoded.vectors.cpu(), encoded.states.cpu(), encoded.sizes.cpu())
            rows.update(zip(indices, self(on_cpu, context.cpu()).rows(), strict=True))
        return [rows[index] for index in range(len(texts))]

    @torch.inference_mode()
    def problem_inputs(
        self,
        like: Sequence[Floats],
        confirmed: Sequence[Floats],
        rejected: Sequence[Floats],
        reviews: Sequence[Floats],
    ) -> Tensor:
        """Return (reviews, 3): the best example's logit, and the pull of each kind of decision."""
        examples = Readings.of([*like, *confirmed, *rejected])
        step = max(1, MOST_PAIRS // (len(examples.pieces) * 128))
        chunks = (Readings.of(reviews[at : at + step]) for at in range(0, len(reviews), step))
        logits = torch.cat([self.reports(self.likenesses(examples, each)) for each in chunks], 1)
        typed, *decided = logits.split([len(like), len(confirmed), len(rejected)])
        pulls = ((each - UNRELATED).relu().sum(0) / (len(each) + 1) for each in decided)
        return torch.stack([typed.amax(0), *pulls], 1)

    @torch.inference_mode()
    def problem_chances(
        self,
        like: Sequence[Floats],
        confirmed: Sequence[Floats],
        rejected: Sequence[Floats],
        reviews: Sequence[Floats],
    ) -> list[float]:
        """Return the chance that each review reports the problem of the examples in `like`."""
        inputs = self.problem_inputs(like, confirmed, rejected, reviews)
        return list(self.problem_scale(inputs)[:, 0].sigmoid().tolist())

    @torch.inference_mode()
    def article_inputs(
        self, titles: Sequence[Floats], wholes: Sequence[Floats], review: Floats
    ) -> Tensor:
        """Return (articles, 2): each one's logit, and how far it is behind the best."""
        logits = self.article_logits(*map(Readings.of, (titles, wholes, [review])))
        return torch.cat([logits, logits - logits.max()], 1)

    @torch.inference_mode()
    def article_chances(
        self, titles: Sequence[Floats], wholes: Sequence[Floats], review: Floats
    ) -> list[float]:
        """Return the chance that each article answers the review."""
        inputs = self.article_inputs(titles, wholes, review)
        return list(self.article_scale(inputs)[:, 0].sigmoid().tolist())


def topic_gist(row: Floats) -> Floats:
    """Return a unit vector for a review's problem, by which reviews are grouped."""
    parts = np.split(row, np.cumsum(PARTS))[1:4]
    joined = np.concatenate([w * part for w, part in zip(TOPIC_WEIGHTS, parts, strict=True)])
    return np.asarray(joined / np.linalg.norm(joined), np.float32)


def gist_of(row: Floats) -> Floats:
    """Return the part of a row by whose dot products a long list can first be shortened."""
    return row[: sum(PARTS[:3])]


def _text_of(sizes: Tensor) -> Tensor:
    return torch.repeat_interleave(sizes)


def _best(cosines: Tensor, sizes: Tensor) -> Tensor:
    """Reduce (pieces, others) to (texts, others), by each text's best piece."""
    return torch.stack([part.max(0).values for part in cosines.split(sizes.tolist())]).float()


def _weighted(values: Tensor, readings: Readings) -> Tensor:
    """Reduce (pieces, others) to (texts, others), by each piece's share of its text."""
    empty = values.new_zeros(len(readings), values.shape[1])
    return empty.index_add(0, _text_of(readings.sizes), values * readings.pieces[:, -1:])
