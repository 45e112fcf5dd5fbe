"""Runs HSAPA: each review's helpfulness, and the words that the model attended to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from reviewbot.models.bundle import OWN, load_hsapa
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import Batch, describe
from reviewbot.models.hsapa_input import Cutter, Passages, word_spans
from reviewbot.profile import Profile
from reviewbot.text.phrases import fold, words
from reviewbot.text.sentences import UNSPACED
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
                why=tuple(_spans(analysis.review.text, weights.tolist())),
            )
            for analysis, probability, weights in zip(
                analyses,
                output.logits[:, 0].sigmoid().tolist(),
                attention.cpu().split(passages.word_counts.tolist()),
                strict=True,
            )
        ]


def _spans(text: str, weights: Sequence[Sequence[float]]) -> Iterator[Span]:
    places = list(word_spans(text))[: len(weights)]
    meant = np.array([_means_something(text[start:end]) for start, end in places], bool)
    scaled = np.zeros((len(places), 2))
    if meant.any():  # from the weakest such word to the strongest: raw weights differ too little
        above = np.array(weights)[: len(places)][meant]
        above -= above.min(0)
        scaled[meant] = above / np.maximum(above.max(0), 1e-6)
    done = 0
    for (start, end), (sentiment, product) in zip(places, scaled.round(2).tolist(), strict=True):
        if start > done:
            yield Span(text[done:start])
        yield Span(text[start:end], sentiment, product)
        done = end
    if text[done:]:
        yield Span(text[done:])


def _means_something(word: str) -> bool:
    """Tell a word that says what the review is about from "the" and "my"."""
    key = fold(word)
    short = len(key) < 3 and not UNSPACED.search(key)
    common = key in ENGLISH_STOP_WORDS or key in words("determiner", "binder", "starter", "speech")
    return key[0].isalnum() and not (short or common)
