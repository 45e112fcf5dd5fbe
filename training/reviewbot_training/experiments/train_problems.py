r"""Trains the matcher for known issues, saved answers and help articles.

python -m reviewbot_training.experiments.train_problems DATA benchmarks/labels \
    core/reviewbot/models/weights/problems.safetensors
"""

import math
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.models.arrays import Floats
from reviewbot.models.classifiers import ReviewClassifier
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.problems import GIST, PIECE, ProblemMatcher, Readings, context_of
from reviewbot.reviews import Review
from reviewbot_training.experiments.fitting import EncodedTexts, minimise, save_weights
from reviewbot_training.experiments.problem_sheets import LIKES, MISSES, Sheet, decide, read_sheets

PASSES, RATE = 6, 8e-3
REVIEWS = 80  # of one app, in a step
HELD_BACK = 6  # one app in so many is kept for the calibration
INVENTED = 0.35  # the weight of an invented sheet; more costs accuracy on real reviews
TYPED = len(LIKES) + len(MISSES)


class Lesson:
    """A sheet's texts, encoded: its reviews, each problem's typed texts, titles, whole articles."""

    def __init__(self, sheet: Sheet, encoder: Encoder, classifier: ReviewClassifier) -> None:
        self.sheet = sheet
        typed = [problem[part] for problem in sheet.problems for part in (*LIKES, *MISSES)]
        typed += [each.title for each in sheet.articles] + [each.text for each in sheet.articles]
        texts = [*sheet.reviews, *(Review(text, None) for text in typed)]
        sizes = [len(sheet.reviews), TYPED * len(sheet.problems), *[len(sheet.articles)] * 2]
        every = torch.arange(len(texts))
        self.reviews, self.typed, self.titles, self.wholes = every.split(sizes)
        self.encoded = EncodedTexts(encoder, [each.text for each in texts])
        with torch.no_grad():
            self.context = context_of(classifier, self.encoded[every], texts)

    def read(self, model: ProblemMatcher, rows: Tensor) -> Readings:
        readings: Readings = model(self.encoded[rows], self.context[rows])
        return readings

    def loss(self, model: ProblemMatcher) -> Tensor:
        chosen = torch.randperm(len(self.reviews))[:REVIEWS]
        texts = torch.cat([chosen, self.typed])
        examples, problem_of = self._examples()
        # A typed example reports its own problem only. Its near misses may report any other.
        own = problem_of[:, None] == torch.arange(len(self.typed)) // TYPED
        is_like = torch.arange(len(self.typed)) % TYPED < len(LIKES)
        typed = torch.where(own | is_like, (own & is_like).float(), math.nan)
        labels = torch.cat([torch.from_numpy(self.sheet.reports)[problem_of][:, chosen], typed], 1)
        labels[examples[:, None] == texts] = math.nan
        alike = model.likenesses(self.read(model, examples), self.read(model, texts))
        loss = _loss(model.reports(alike), labels)
        if self.sheet.articles:
            chosen = torch.randperm(len(self.reviews))[: 2 * REVIEWS]
            parts = (self.read(model, rows) for rows in (self.titles, self.wholes, chosen))
            labels = torch.from_numpy(self.sheet.answers)[:, chosen]
            loss = loss + 3 * _loss(model.article_logits(*parts), labels)
        return loss * (INVENTED if self.sheet.is_invented else 1)

    def _examples(self) -> tuple[Tensor, Tensor]:
        """Choose each problem's typed examples and a review of it alone, and say whose each is."""
        reports, found = self.sheet.reports, []
        alone = np.count_nonzero(reports, 0) == 1
        for problem, rows in enumerate(self.typed.view(-1, TYPED).tolist()):
            real = np.flatnonzero(alone & (reports[problem] == 1)).tolist()
            found += [(row, problem) for row in rows[: len(LIKES)]]
            found += [(random.choice(real), problem)] if real else []
        examples, problem_of = torch.tensor(found).T
        return examples, problem_of

    @torch.no_grad()
    def problem_cases(self, model: ProblemMatcher) -> Iterator[tuple[Tensor, Floats]]:
        """Yield inputs and labels for each typed example, before and after five decisions."""
        reviews, typed = (self.read(model, rows).rows() for rows in (self.reviews, self.typed))
        for problem, labels in enumerate(self.sheet.reports):
            for like in typed[TYPED * problem :][: len(LIKES)]:
                inputs = model.problem_inputs([like], [], [], reviews)
                yield inputs, labels
                yes, no = decide(inputs[:, 0].sigmoid().numpy(), labels, 5, doubt=0.5)
                rest = labels.copy()
                rest[yes + no] = math.nan
                confirmed, rejected = ([reviews[index] for index in each] for each in (yes, no))
                yield model.problem_inputs([like], confirmed, rejected, reviews), rest

    @torch.no_grad()
    def article_cases(self, model: ProblemMatcher) -> Iterator[tuple[Tensor, Floats]]:
        if self.sheet.articles:
            parts = (self.titles, self.wholes, self.reviews)
            titles, wholes, reviews = (self.read(model, rows).rows() for rows in parts)
            for review, labels in zip(reviews, self.sheet.answers.T, strict=True):
                yield model.article_inputs(titles, wholes, review), labels


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    known = labels.isfinite()
    return F.binary_cross_entropy_with_logits(logits[known], labels[known])


@torch.no_grad()
def untrained(lessons: Sequence[Lesson]) -> ProblemMatcher:
    """Begin from the encoder's own likeness, kept in its principal components."""
    model, sample = ProblemMatcher(), [each.encoded[each.reviews[:20]] for each in lessons]
    states = model.norm(torch.cat([each.states for each in sample]))
    model.norm.bias.sub_(states.mean(0))
    _, spread, axes = torch.pca_lowrank(states, PIECE)
    model.piece.weight.copy_(2 * (axes * spread.sqrt().mean() / spread.sqrt()).T)
    vectors = torch.cat([each.vectors for each in sample])
    model.gist.weight.copy_(2 * torch.pca_lowrank(vectors, GIST)[2].T)
    for verdict in (model.reports, model.answers):
        verdict.direct.weight.zero_()
        verdict.direct.weight[0, :7] = torch.tensor([1.2, *[0.3] * 6])
        verdict.direct.bias.fill_(-4)
    return model


@torch.no_grad()
def calibrate(scale: nn.Linear, cases: Iterator[tuple[Tensor, Floats]]) -> None:
    inputs, labels = map(np.concatenate, zip(*cases, strict=True))
    known = np.isfinite(labels)
    fitted = LogisticRegression().fit(inputs[known], labels[known])
    scale.weight.copy_(torch.from_numpy(fitted.coef_))
    scale.bias.copy_(torch.from_numpy(fitted.intercept_))


def fit(lessons: Sequence[Lesson]) -> tuple[ProblemMatcher, list[Lesson]]:
    """Return the matcher, and the lessons that were used only to calibrate it."""
    torch.manual_seed(0)
    random.seed(0)
    real = [each.sheet for each in lessons if not each.sheet.is_invented]
    apps = sorted({sheet.reviews[0].app for sheet in real})[::HELD_BACK]
    held_back = [each for each in lessons if each.sheet.reviews[0].app in apps]
    taught = [each for each in lessons if each not in held_back]
    model = untrained(taught)
    minimise(lambda row: taught[int(row)].loss(model), model, len(taught), PASSES, RATE, batch=1)
    calibrate(model.problem_scale, (c for each in held_back for c in each.problem_cases(model)))
    calibrate(model.article_scale, (c for each in held_back for c in each.article_cases(model)))
    return model, held_back


def main(data: Path, labels: Path, output: Path) -> None:
    cpu = torch.device("cpu")
    encoder, classifier = Encoder(ENCODER.folder(), cpu), ReviewClassifier.shipped(cpu)
    sheets = [sheet for sheet in read_sheets(data, labels) if not sheet.is_test]
    save_weights(fit([Lesson(sheet, encoder, classifier) for sheet in sheets])[0], output)
    print(f"Trained on {sum(len(sheet.problems) for sheet in sheets)} problems")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
