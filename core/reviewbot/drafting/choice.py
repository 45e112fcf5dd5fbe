"""Chooses three drafts that differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from reviewbot.drafting.editing import Template
from reviewbot.drafting.repertoire import Act
from reviewbot.models.encoder import Floats

DRAFTS = 3
ALIKE = 0.75  # drafts that share more of their words count as one
NEW_ACT = 0.03  # the share of words saved that a draft may give up to do something different
MERIT = 0.1  # how much a later draft's own score counts beside what it adds


@dataclass(frozen=True)
class Option:
    template: Template
    text: str
    words: Sequence[str]
    score: float
    act: Act


def savings(drafts: Sequence[Sequence[str]], replies: Sequence[Sequence[str]]) -> Floats:
    """(drafts, replies): the share of each reply's words that starting from each draft spares."""
    edits = cdist(drafts, replies, scorer=Levenshtein.distance, dtype=np.float32)
    lengths = np.array([max(1, len(reply)) for reply in replies], np.float32)
    return np.asarray(np.maximum(0, 1 - edits / lengths), np.float32)


def choose(options: Sequence[Option], saved: Floats, chances: Floats) -> list[int]:
    """The best option, then those that most help where the earlier ones would miss.

    `saved` is (options, likely replies), and `chances` weighs those replies.
    """
    scores = np.array([option.score for option in options])
    chosen = [int(scores.argmax())]
    open_ = np.ones(len(options), bool)
    while len(chosen) < DRAFTS:
        last = options[chosen[-1]]
        open_ &= [Levenshtein.normalized_similarity(o.words, last.words) < ALIKE for o in options]
        if not open_.any():
            break
        acts = {options[place].act for place in chosen}
        worth = np.maximum(saved, saved[chosen].max(0)) @ chances + MERIT * scores
        worth += [NEW_ACT * (option.act not in acts) for option in options]
        chosen.append(int(np.where(open_, worth, -np.inf).argmax()))
    return chosen
