"""Finds what a review is about, its tone and language, and whether it needs a person."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Literal

import numpy as np

from reviewbot.models.arrays import Floats
from reviewbot.reviews import (
    DAY,
    FACTS,
    FLAGS,
    PREDICTED_FLAGS,
    SUBJECTS,
    Fact,
    Flag,
    Progress,
    Review,
    digest,
    no_progress,
    now,
)
from reviewbot.text.language import language_of
from reviewbot.text.phrases import says

if TYPE_CHECKING:  # `Analysis` is also used where torch is not loaded
    from reviewbot.models.classifiers import ReviewClassifier
    from reviewbot.models.encoder import Encoder

RULES_VERSION = 2  # raise it when a rule here changes, so that stored analyses are made again

Priority = Literal["person", "high", "normal", "low"]

# The probability from which each flag is raised. Lower values miss fewer, and raise more in error.
FLAG_FROM = {
    "safety": 0.25,
    "legal": 0.1,
    "privacy": 0.35,
    "billing": 0.4,
    "already_contacted": 0.35,
}
SAFETY_IN_PRAISE = 0.5  # thanks for better sleep or less anxiety sound much like a safety report
DOUBT_FROM = 0.02  # of `safety`, in a review that has words for suicide or abuse
LIKELY_FROM = 0.85  # from here on, a flag also decides the first draft
CRISIS_FROM = 0.85  # a crisis line under a figure of speech is a wrong reply
FACT_FROM = 0.35  # lower leaves out more advice that would have helped
RECENT_EDIT = 30 * DAY
VAGUE = [SUBJECTS.index(name) for name in ("praise", "mixed", "abuse", "complaint", "unclear")]
STATES_BELOW = 0.6  # of vagueness; higher puts more mere grumbles into topics
SUBJECT_FROM = 0.37  # below this, a general reply is better than a guess

# The probability of a complaint from which a cheerful draft is ruled out, for one to five stars.
# Lower values take the thanks away from real praise.
COMPLAINT_FROM = {1: 0.3, 2: 0.3, 3: 0.5, 4: 0.6, 5: 0.7}
CERTAIN_COMPLAINT = 0.9  # below this, too many five-star reviews are real praise
PRAISE_BELOW = {4: 0.1, 5: 0.35}

# Of the reviews in real inboxes, about an eighth are then high and a third low.
HIGH_FROM = 0.25
LOW_BELOW = 0.02


class Tone(Enum):
    PRAISE = auto()
    MIXED = auto()
    COMPLAINT = auto()


@dataclass(frozen=True)
class Span:
    """A word, or the text between two. Each attention runs from 0 to 1 within the review."""

    text: str
    sentiment: float = 0
    product: float = 0


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything that the models found in one review."""

    review: Review
    embedding: Floats  # the encoder's vector, then the probability of each subject
    rating: int  # the review's own, or an estimate from its words if it has none
    subject: str  # empty if none is likely enough
    language: str
    tone: Tone
    complaint_probability: float
    complains: bool  # enough to rule out "glad you like it"
    flags: tuple[Flag, ...]
    likely_flags: tuple[Flag, ...]  # those that were not raised merely to be safe
    life_at_risk: bool
    signs: dict[str, float]  # the probability of each predicted flag and each fact
    helpfulness: float = 0  # this and `why` come from HSAPA
    why: tuple[Span, ...] = ()  # the review's text, in order

    @property
    def vector(self) -> Floats:
        return vectors_of(self.embedding)

    @property
    def facts(self) -> set[Fact]:
        return {fact for fact in FACTS if self.signs[fact] >= FACT_FROM}

    @property
    def vagueness(self) -> float:
        """Return the probability that the review names no particular problem or wish."""
        return float(subjects_of(self.embedding)[VAGUE].sum())

    @property
    def states_problem(self) -> bool:
        """Tell whether it names a problem or a wish."""
        return self.vagueness < STATES_BELOW

    @property
    def meant_rating(self) -> int:
        """Return the rating to compare past reviews by. A five-star complaint counts as two."""
        return 2 if self.tone is Tone.COMPLAINT and self.rating == 5 else self.rating

    @property
    def priority(self) -> Priority:
        return priority_of(self.flags, self.helpfulness)


@dataclass(frozen=True)
class Triaged:
    """What is shown of an `Analysis` that was made in another process, or an earlier run."""

    review: Review
    helpfulness: float
    flags: tuple[Flag, ...]
    priority: Priority
    subject: str
    language: str
    why: tuple[Span, ...]


def priority_of(flags: Sequence[Flag], helpfulness: float) -> Priority:
    if flags:
        return "person"
    if helpfulness >= HIGH_FROM:
        return "high"
    return "low" if helpfulness < LOW_BELOW else "normal"


def urgency(flags: Sequence[Flag], helpfulness: float) -> tuple[int, float]:
    """Return a key that sorts the most urgent review first."""
    return min(map(FLAGS.index, flags), default=len(FLAGS)), -helpfulness


def most_urgent_first(analyses: Sequence[Analysis]) -> list[Analysis]:
    return sorted(analyses, key=lambda each: urgency(each.flags, each.helpfulness))


def embeddings_of(analyses: Sequence[Analysis]) -> Floats:
    return np.array([analysis.embedding for analysis in analyses])


def vectors_of(embeddings: Floats) -> Floats:
    return np.ascontiguousarray(embeddings[..., : -len(SUBJECTS)])


def subjects_of(embeddings: Floats) -> Floats:
    return embeddings[..., -len(SUBJECTS) :]


class Analyser:
    def __init__(self, encoder: "Encoder", classifier: "ReviewClassifier") -> None:
        self.encoder, self.classifier = encoder, classifier
        self.version = digest(classifier.out.bias.tolist())  # changes with the weights

    def analyse(
        self, reviews: Sequence[Review], progress: Progress = no_progress
    ) -> list[Analysis]:
        embeddings, signs = self._predict(reviews, progress)
        return [_analysis(*parts) for parts in zip(reviews, embeddings, signs, strict=True)]

    def embed(self, reviews: Sequence[Review], progress: Progress = no_progress) -> Floats:
        """Return each review's `Analysis.embedding`, which is all that a past review needs."""
        return self._predict(reviews, progress)[0]

    def _predict(self, reviews: Sequence[Review], progress: Progress) -> tuple[Floats, Floats]:
        vectors, subjects, signs = self.classifier.read(self.encoder, reviews, progress)
        return np.hstack([vectors, subjects]), signs


def _analysis(review: Review, embedding: Floats, signs: Floats) -> Analysis:
    subjects, complaint = subjects_of(embedding), complaint_probability(vectors_of(embedding))
    subject = SUBJECTS[subjects.argmax()] if subjects.max() >= SUBJECT_FROM else ""
    rating = review.rating or round(5 - 4 * complaint)
    tone, complains = _tone(review.clipped, rating, complaint)

    found: dict[str, float] = dict(zip((*PREDICTED_FLAGS, *FACTS), signs.tolist(), strict=True))
    probabilities = found | {"edited": recently_edited(review)}
    # A figure of speech costs a person one look, and a miss may cost far more.
    alarming = says("life_at_risk", review.clipped) and found["safety"] >= DOUBT_FROM
    life_at_risk = found["crisis"] >= CRISIS_FROM
    needed = FLAG_FROM | ({"safety": SAFETY_IN_PRAISE} if subject == "praise" else {})
    flags = tuple(
        flag
        for flag in FLAGS
        if probabilities[flag] >= needed.get(flag, LIKELY_FROM)
        or (flag == "safety" and (alarming or life_at_risk))
    )
    return Analysis(
        review,
        embedding,
        rating=rating,
        subject=subject,
        language=review.written_in or language_of(review.clipped, review.language),
        tone=tone,
        complaint_probability=complaint,
        complains=complains,
        flags=flags,
        likely_flags=tuple(flag for flag in flags if probabilities[flag] >= LIKELY_FROM),
        life_at_risk=life_at_risk,
        signs=found,
    )


def recently_edited(review: Review) -> bool:
    """Tell whether it changed after its reply, and not so long ago that it is only history."""
    edited = review.earlier is not None and review.earlier.edited
    return edited and (review.at is None or now() - review.at < RECENT_EDIT)


def _tone(text: str, rating: int, complaint: float) -> tuple[Tone, bool]:
    """Return the tone, and whether the review complains at all. Words count as well as stars."""
    fault = says("fault", text)
    complains = complaint >= COMPLAINT_FROM[rating] or (fault and complaint > 0.2)
    if complaint > CERTAIN_COMPLAINT or (
        complains and (rating <= 2 or (fault and complaint > 0.5))
    ):
        return Tone.COMPLAINT, complains
    praises = complaint < PRAISE_BELOW.get(rating, 0) and not fault
    return Tone.PRAISE if praises else Tone.MIXED, complains


def complaint_probability(vector: Floats) -> float:
    weights, bias = _tone_probe()
    return float(1 / (1 + np.exp(-(vector @ weights + bias))))


@cache
def _tone_probe() -> tuple[Floats, float]:
    fitted = json.loads(files("reviewbot.models").joinpath("weights/tone.json").read_bytes())
    return np.array(fitted["weights"], np.float32), fitted["bias"]
