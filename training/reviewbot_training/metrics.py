"""Scores drafts against the replies that were really written."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sacrebleu
from sklearn.feature_extraction.text import TfidfVectorizer

from reviewbot.drafting.choice import savings


@dataclass(frozen=True)
class Scores:
    chrf: float
    bleu: float
    relevance: float | None  # None if no two reviews with the same stars had different replies
    saved: float


def score(drafts: Sequence[Sequence[str]], real: Sequence[str], stars: Sequence[int]) -> Scores:
    drafts = [offered or [""] for offered in drafts]
    first = [offered[0] for offered in drafts]
    best = [max(saved(offered, reply)) for offered, reply in zip(drafts, real, strict=True)]
    return Scores(
        chrf=sacrebleu.corpus_chrf(first, [real]).score,
        bleu=sacrebleu.corpus_bleu(first, [real], force=True).score,
        relevance=_relevance(first, real, stars),
        saved=100 * float(np.mean(best)),
    )


def saved(drafts: Sequence[str], real: str) -> list[float]:
    return [float(row[0]) for row in savings([draft.split() for draft in drafts], [real.split()])]


def _relevance(first: Sequence[str], real: Sequence[str], stars: Sequence[int]) -> float | None:
    """Of all pairs of a draft and a rival reply, the share in which its own reply is nearer."""
    rivals = [
        (own, rival)
        for own in range(len(real))
        for rival in range(len(real))
        if stars[own] == stars[rival] and real[own] != real[rival]
    ]
    if not rivals:
        return None
    weighing = TfidfVectorizer(sublinear_tf=True)
    replies = weighing.fit_transform(real)
    cosines = (weighing.transform(first) @ replies.T).toarray()
    margins = np.round([cosines[own, own] - cosines[own, rival] for own, rival in rivals], 6)
    return 50 + 50 * float(np.sign(margins).mean())
