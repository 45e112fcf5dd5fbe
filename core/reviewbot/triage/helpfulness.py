"""Runs HSAPA: each review's helpfulness, and the words that the model attended to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from reviewbot.models.bundle import OWN, load_hsapa
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import Batch, describe
from reviewbot.models.hsapa_input import Cutter, Passages, word_spans
from reviewbot.profile import Profile
from reviewbot.triage.analysis import Analysis, Span

BATCH = 256
UNRATED = 0  # HSAPA has an input of its own for this


class Ranker:
    def __init__(self, encoder: Encoder, profile: Profile, adapted: Path | None = None) -> None:
        self.model = load_hsapa(adapted, encoder.device)
        self.table, self.cut = encoder.table, Cutter(encoder.pieces).cut
        about = describe(profile.name, profile.category, profile.description)
        self.metadata = Passages.of([self.cut(about)], self.table)

    def score(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        """Return the analyses with their `helpfulness` and `why`."""
        starts = range(0, len(analyses), BATCH)
        return [found for start in starts for found in self._batch(analyses[start : start + BATCH])]

    @torch.inference_mode()
    def _batch(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        reviews = [analysis.review for analysis in analyses]
        passages = Passages.of([self.cut(review.clipped) for review in reviews], self.table)
        rating = torch.tensor([r.rating or UNRATED for r in reviews], device=self.table.device)
        first = torch.zeros_like(rating)
        output = self.model(Batch(passages, rating, self.metadata, first, first + OWN))
        attention = torch.stack([output.attention["sentiment"], output.attention["product"]], 1)
        return [
            replace(
                analysis,
                helpfulness=round(probability, 4),
                why=tuple(_spans(analysis.review.text, _rescaled(weights))),
            )
            for analysis, probability, weights in zip(
                analyses,
                output.logits[:, 0].sigmoid().tolist(),
                attention.cpu().split(passages.word_counts.tolist()),
                strict=True,
            )
        ]


def _rescaled(weights: Tensor) -> list[list[float]]:
    """Scale from 0 at the weakest word to 1 at the strongest. Raw weights differ too little."""
    above = weights - weights.amin(0)
    return list((above / above.amax(0).clamp(min=1e-6)).tolist())


def _spans(text: str, weights: Sequence[Sequence[float]]) -> Iterator[Span]:
    done = 0
    for (start, end), (sentiment, product) in zip(word_spans(text), weights, strict=False):
        if start > done:
            yield Span(text[done:start])
        yield Span(text[start:end], round(sentiment, 2), round(product, 2))
        done = end
    if text[done:]:
        yield Span(text[done:])
