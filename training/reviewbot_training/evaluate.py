"""Scores drafts against the replies that were really written, beside two simple baselines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import sacrebleu
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.scoring import savings
from reviewbot.drafting.voice import Voice
from reviewbot.models.bundle import Calibration
from reviewbot.reviews import Pair, Progress, Reply, Review
from reviewbot.text.editing import fill
from reviewbot.triage.analysis import Analyser

BATCH = 50
RATING_PENALTY = 0.1


@dataclass(frozen=True)
class Scores:
    chrf: float
    bleu: float
    relevance: float | None  # None if no two reviews with the same rating had different replies
    saved: float


@dataclass(frozen=True)
class Comparison:
    review: Review
    real: str
    draft: str
    nearest: str


@dataclass(frozen=True)
class Report:
    scores: dict[str, Scores]
    comparisons: list[Comparison]
    calibration: Calibration


def evaluate(voice: Voice, pipeline: Pipeline, analyser: Analyser, progress: Progress) -> Report:
    """Draft for the part of the voice's history that the pipeline does not know.

    Names, and whatever else may not be offered, are left out on both sides.
    """
    past = _masked_pairs(pipeline.voice, 0)
    held_back = _masked_pairs(voice, len(pipeline.voice.replies))
    real = [pair.reply.text for pair in held_back]
    analyses = analyser.analyse([pair.review for pair in held_back])
    drafts: list[list[Draft]] = []
    for start in range(0, len(analyses), BATCH):
        drafts += pipeline.draft(analyses[start : start + BATCH])
        progress("Scoring held-back replies", len(drafts), len(analyses))
    if pipeline.own:
        pipeline.own.writer = None
    systems = {
        "reviewbot": _texts(drafts),
        "reviewbot without TRRGen": _texts(pipeline.draft(analyses)),
        "nearest past reply": nearest(past, held_back),
        "canned reply": canned(past, held_back),
    }
    ratings = [pair.rating for pair in held_back]
    rows = zip(held_back, systems["reviewbot"], systems["nearest past reply"], strict=True)
    return Report(
        {name: score(offered, real, ratings) for name, offered in systems.items()},
        [Comparison(p.review, p.reply.text, "".join(ours[:1]), near[0]) for p, ours, near in rows],
        calibrate(drafts, real),
    )


def _masked_pairs(voice: Voice, start: int) -> list[Pair]:
    pairs, replies = voice.history.pairs, voice.replies
    return [
        Pair(replace(pairs[index].review, author=""), Reply(fill(replies[index], "")))
        for index in voice.usable
        if index >= start
    ]


def _texts(drafts: Sequence[Sequence[Draft]]) -> list[list[str]]:
    return [[draft.text for draft in offered] for offered in drafts]


def calibrate(drafts: Sequence[Sequence[Draft]], real: Sequence[str]) -> Calibration:
    """Fit the errors of raw confidences by ridge regression, so that a few cases move it little."""
    drafts = [[draft for draft in offered if draft.source != "starter"] for offered in drafts]
    predicted = np.array([draft.confidence for offered in drafts for draft in offered])
    actual = [s for texts, r in zip(_texts(drafts), real, strict=True) for s in saved(texts, r)]
    if not actual:
        return Calibration()
    terms = np.column_stack([predicted, np.ones_like(predicted)])
    slope, intercept = Ridge(fit_intercept=False).fit(terms, actual - predicted).coef_
    return Calibration(slope=max(0.1, 1 + slope), intercept=intercept)


def score(drafts: Sequence[Sequence[str]], real: Sequence[str], ratings: Sequence[int]) -> Scores:
    drafts = [offered or [""] for offered in drafts]
    first = [offered[0] for offered in drafts]
    best = [max(saved(offered, reply)) for offered, reply in zip(drafts, real, strict=True)]
    return Scores(
        chrf=sacrebleu.corpus_chrf(first, [real]).score,
        bleu=sacrebleu.corpus_bleu(first, [real], force=True).score,
        relevance=_relevance(first, real, ratings),
        saved=100 * float(np.mean(best)),
    )


def saved(drafts: Sequence[str], real: str) -> list[float]:
    """Return the share of the real reply's words that each draft saves."""
    return [float(row[0]) for row in savings([draft.split() for draft in drafts], [real.split()])]


def _relevance(first: Sequence[str], real: Sequence[str], ratings: Sequence[int]) -> float | None:
    """Measure how often a draft is nearer its own real reply than another review's."""
    others = [
        (own, other)
        for own in range(len(real))
        for other in range(len(real))
        if ratings[own] == ratings[other] and real[own] != real[other]
    ]
    if not others:
        return None
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    replies = vectorizer.fit_transform(real)
    cosines = (vectorizer.transform(first) @ replies.T).toarray()
    margins = np.round([cosines[own, own] - cosines[own, other] for own, other in others], 6)
    return 50 + 50 * float(np.sign(margins).mean())


def canned(past: Sequence[Pair], new: Sequence[Pair]) -> list[list[str]]:
    """Offer the three commonest replies for the review's rating."""
    usual = {}
    for rating in {pair.rating for pair in new}:
        alike = [pair for pair in past if pair.rating == rating] or past
        usual[rating] = [text for text, _ in Counter(p.reply.text for p in alike).most_common(3)]
    return [usual[pair.rating] for pair in new]


def nearest(past: Sequence[Pair], new: Sequence[Pair]) -> list[list[str]]:
    """Offer the replies to the three reviews that are most alike in spelling and rating."""
    spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    known = spelling.fit_transform([pair.review.text for pair in past])
    alike = (spelling.transform([pair.review.text for pair in new]) @ known.T).toarray()
    ratings = [[pair.rating for pair in pairs] for pairs in (new, past)]
    alike -= RATING_PENALTY * np.abs(np.subtract.outer(*ratings))
    return [[past[index].reply.text for index in np.argsort(-row)[:3]] for row in alike]
