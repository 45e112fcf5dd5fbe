"""Chooses three drafts that differ."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist

from reviewbot.arrays import Floats
from reviewbot.drafting.editing import Template
from reviewbot.drafting.repertoire import Act

DRAFTS = 3
AGREEMENT = 0.25  # how much the first draft gains from following likely replies word for word
ALIKE = 0.75  # drafts that share more of their words count as one
ABRIDGED = 1.0  # the cost of being a mere longer or shorter form of a chosen draft
NEW_ACT = 0.05  # the share of words saved that a draft may give up to do something different
PLAUSIBLE = 0.08  # the chance of an act from which it earns all of that
MERIT = 0.1  # how much a later draft's own score counts beside what it adds


@dataclass(frozen=True)
class Option:
    template: Template
    words: Sequence[str]
    score: float
    act: Act
    miss: float  # how far its specifics are from this review


@dataclass(frozen=True)
class Likely:
    """What the developer might really write."""

    words: Sequence[Sequence[str]]
    acts: Sequence[Act]
    chances: Floats

    def chance_of(self, act: Act) -> float:
        return float(self.chances[[used is act for used in self.acts]].sum())

    def saving(self, draft: Sequence[str]) -> float:
        return float(savings([draft], self.words)[0] @ self.chances)


def savings(drafts: Sequence[Sequence[str]], replies: Sequence[Sequence[str]]) -> Floats:
    """(drafts, replies): the share of each reply's words that starting from each draft spares."""
    edits = cdist(drafts, replies, scorer=Levenshtein.distance, dtype=np.float32)
    lengths = np.array([max(1, len(reply)) for reply in replies], np.float32)
    return np.asarray(np.maximum(0, 1 - edits / lengths), np.float32)


def choose(
    options: Sequence[Option], likely: Likely, usable: Callable[[Option], object]
) -> list[Option]:
    """The best option, then those that most help where the earlier ones would miss."""
    saved = savings([option.words for option in options], likely.words)
    merit = np.array([MERIT * option.score - option.miss for option in options])
    # Doing something else is worth little where the developer would never do it.
    plausible = {act: min(1, likely.chance_of(act) / PLAUSIBLE) for act in Act}
    worth = AGREEMENT * saved @ likely.chances + [option.score for option in options]
    chosen: list[int] = []
    while True:
        ranked = np.argsort(-worth, kind="stable")[: np.isfinite(worth).sum()].tolist()
        best = next((place for place in ranked if usable(options[place])), None)
        if best is None:
            break
        chosen.append(best)
        if len(chosen) == DRAFTS:
            break
        merit -= [_repetition(option, options[best]) for option in options]
        plausible[options[best].act] = 0
        novelty = [NEW_ACT * plausible[option.act] for option in options]
        worth = np.maximum(saved, saved[chosen].max(0)) @ likely.chances + merit + novelty
    return [options[place] for place in chosen]


def _repetition(a: Option, b: Option) -> float:
    if Levenshtein.normalized_similarity(a.words, b.words) >= ALIKE:
        return math.inf
    shorter = min(len(a.words), len(b.words))
    contained = LCSseq.similarity(a.words, b.words) / max(1, shorter)
    # A bare "Thanks for your review" lies within many a reply, yet does something else.
    return ABRIDGED * max(0, contained - 0.7) if a.act is b.act or shorter > 12 else 0
