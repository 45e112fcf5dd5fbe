"""Drafts for held-back reviews, compares with the real replies, and calibrates confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import Ridge

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.editing import fill
from reviewbot.drafting.pipeline import Drafter
from reviewbot.drafting.voice import Voice
from reviewbot.models.bundle import Calibration
from reviewbot.reviews import Progress, Review
from reviewbot.triage.examiner import Examiner
from reviewbot_training import baselines
from reviewbot_training.metrics import Scores, saved, score

BATCH = 50


@dataclass(frozen=True)
class Case:
    review: Review
    real: str
    draft: str
    nearest: str


@dataclass(frozen=True)
class Report:
    scores: dict[str, Scores]
    cases: list[Case]
    calibration: Calibration


def evaluate(voice: Voice, drafter: Drafter, examiner: Examiner, progress: Progress) -> Report:
    """`drafter` knows the earlier part of a history, and drafts for the rest of it. Names, and
    whatever else may not be offered, are left out on both sides."""
    earlier = drafter.voice
    cut = len(earlier.templates)
    held_back = [place for place in voice.usable if place >= cut]
    reviews = [replace(voice.history.pairs[place].review, author="") for place in held_back]
    real = [fill(voice.templates[place], "") for place in held_back]

    findings = examiner.examine(reviews)
    drafts: list[list[Draft]] = []
    for start in range(0, len(reviews), BATCH):
        drafts += drafter.draft(findings[start : start + BATCH])
        progress("Scoring held-back replies", len(drafts), len(reviews))
    if drafter.own:
        drafter.own.writer = None
    recalled = drafter.draft(findings)

    past = [earlier.history.pairs[place].review for place in earlier.usable]
    replies = [fill(earlier.templates[place], "") for place in earlier.usable]
    systems = {
        "reviewbot": _texts(drafts),
        "reviewbot without TRRGen": _texts(recalled),
        "nearest past reply": baselines.nearest(past, replies, reviews),
        "canned reply": baselines.canned(past, replies, reviews),
    }
    stars = [review.rating or 3 for review in reviews]
    cases = zip(reviews, real, systems["reviewbot"], systems["nearest past reply"], strict=True)
    return Report(
        {name: score(offered, real, stars) for name, offered in systems.items()},
        [Case(review, reply, "".join(ours[:1]), near[0]) for review, reply, ours, near in cases],
        calibrate(drafts, real),
    )


def _texts(drafts: Sequence[Sequence[Draft]]) -> list[list[str]]:
    return [[draft.text for draft in offered] for offered in drafts]


def calibrate(drafts: Sequence[Sequence[Draft]], real: Sequence[str]) -> Calibration:
    """Ridge regression of the errors of uncalibrated drafts, so that a few cases move it little."""
    drafts = [[draft for draft in offered if draft.source != "starter"] for offered in drafts]
    predicted = np.array([draft.confidence for offered in drafts for draft in offered])
    actual = [s for texts, r in zip(_texts(drafts), real, strict=True) for s in saved(texts, r)]
    if not actual:
        return Calibration()
    terms = np.column_stack([predicted, np.ones_like(predicted)])
    slope, intercept = Ridge(fit_intercept=False).fit(terms, actual - predicted).coef_
    return Calibration(slope=max(0.1, 1 + slope), intercept=intercept)
