"""Scores drafts against the replies that were really written, beside two simple baselines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import sacrebleu
from sklearn.feature_extraction.text import TfidfVectorizer

from reviewbot.assistant import Assistant
from reviewbot.drafting.audit import SetAside, set_aside
from reviewbot.drafting.draft import Draft, Opening
from reviewbot.drafting.overlap import savings
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.voice import Voice
from reviewbot.reviews import Pair, Progress, Reply, Review
from reviewbot.text.editing import fill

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
    draft: Draft


@dataclass(frozen=True)
class Report:
    held_back: int
    scores: dict[str, Scores]
    comparisons: list[Comparison]
    set_aside: list[SetAside]


def evaluate(voice: Voice, pipeline: Pipeline, assistant: Assistant, progress: Progress) -> Report:
    """Draft for the part of the voice's history that the pipeline does not know.

    Names, and whatever else may not be offered, are left out on both sides.
    """
    past = _masked_pairs(pipeline.voice, 0)
    held_back = _masked_pairs(voice, len(pipeline.voice.replies))
    real = [pair.reply.text for pair in held_back]
    analyses = assistant.analyser.analyse([pair.review for pair in held_back])
    drafts: list[list[Draft]] = []
    openings: list[Opening | None] = []
    for start in range(0, len(analyses), BATCH):
        batch = analyses[start : start + BATCH]
        openings += assistant.openings(voice.history.app, batch) or [None] * len(batch)
        drafts += pipeline.draft(batch, openings[start:])
        progress("Scoring held-back replies", len(drafts), len(analyses))
    if pipeline.own:
        pipeline.own.writer = None
    systems = {
        "reviewbot": _texts(drafts),
        "reviewbot without TRRGen": _texts(pipeline.draft(analyses, openings)),
        "nearest past reply": nearest(past, held_back),
        "canned reply": canned(past, held_back),
    }
    ratings = [pair.rating for pair in held_back]
    rows = zip(held_back, drafts, strict=True)
    return Report(
        len(held_back),
        {name: score(offered, real, ratings) for name, offered in systems.items()},
        [Comparison(pair.review, pair.reply.text, ours[0]) for pair, ours in rows if ours],
        set_aside(voice),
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
