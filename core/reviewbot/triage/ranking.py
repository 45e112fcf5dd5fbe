"""HSAPA in service: each review's helpfulness, and the words that it attended to."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import Batch, describe
from reviewbot.models.hsapa_files import OWN, load_hsapa
from reviewbot.models.words import Cutter, Passages, word_spans
from reviewbot.profile import Profile
from reviewbot.triage.assessment import Assessment, Stretch, priority_of
from reviewbot.triage.findings import Finding

BATCH = 256


class Ranker:
    def __init__(self, encoder: Encoder, profile: Profile, adapted: Path | None = None) -> None:
        self.model = load_hsapa(adapted, encoder.device)
        self.table, self.cut = encoder.table, Cutter(encoder.pieces).cut
        about = describe(profile.name, profile.category, profile.description)
        self.metadata = Passages.of([self.cut(about)], self.table)

    def assess(self, findings: Sequence[Finding]) -> list[Assessment]:
        starts = range(0, len(findings), BATCH)
        return [found for start in starts for found in self._batch(findings[start : start + BATCH])]

    @torch.inference_mode()
    def _batch(self, findings: Sequence[Finding]) -> list[Assessment]:
        reviews = [finding.review for finding in findings]
        passages = Passages.of([self.cut(review.opening) for review in reviews], self.table)
        rating = torch.tensor([review.rating or 0 for review in reviews], device=self.table.device)
        first = torch.zeros_like(rating)
        verdict = self.model(Batch(passages, rating, self.metadata, first, first + OWN))
        attention = torch.stack([verdict.attention["sentiment"], verdict.attention["product"]], 1)
        return [
            Assessment(
                helpfulness=round(chance, 4),
                flags=finding.flags,
                priority=priority_of(chance, finding.flags),
                subject=finding.subject,
                language=finding.language,
                why=tuple(_stretches(finding.review.text, _spread(weights))),
            )
            for finding, chance, weights in zip(
                findings,
                verdict.logits[:, 0].sigmoid().tolist(),
                attention.cpu().split(passages.word_counts.tolist()),
                strict=True,
            )
        ]


def _spread(weights: Tensor) -> list[list[float]]:
    """From 0 at the weakest word to 1 at the strongest. Unspread, they differ too little."""
    above = weights - weights.amin(0)
    return list((above / above.amax(0).clamp(min=1e-6)).tolist())


def _stretches(text: str, weights: Sequence[Sequence[float]]) -> Iterator[Stretch]:
    done = 0
    for (start, end), (sentiment, product) in zip(word_spans(text), weights, strict=False):
        if start > done:
            yield Stretch(text=text[done:start])
        yield Stretch(
            text=text[start:end], sentiment=round(sentiment, 2), product=round(product, 2)
        )
        done = end
    if text[done:]:
        yield Stretch(text=text[done:])
