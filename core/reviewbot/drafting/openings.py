"""Has TRRGen name a review's point, and estimates the chance that it has distorted it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import regex

from reviewbot.drafting.draft import Opening
from reviewbot.drafting.guard import opening_objection
from reviewbot.drafting.relevance import stems
from reviewbot.drafting.scoring import WRONG_COST
from reviewbot.models.arrays import Floats
from reviewbot.models.encoder import Encoder
from reviewbot.models.opener import Written
from reviewbot.models.suitability import OpeningGate
from reviewbot.reviews import URGENT_FLAGS, Review
from reviewbot.text.phrases import fold
from reviewbot.triage.analysis import Analysis, Tone, subjects_of

SHORTEST_REVIEW = 10  # characters
LEADS = ("Sorry that", "Thanks for suggesting", "Thanks for asking", "Glad that")
WORD = regex.compile(r"[\w']+")
NEGATION = regex.compile(r"\b(?:no|not|never|nothing|without|unable|cannot|\w+n'?t)\b")
LINK = regex.compile(r"\b(?:and|but|because|so|when|after|before|while|if|since|until|instead)\b|,")


def has_a_point(analysis: Analysis) -> bool:
    """Tell whether an opening is worth writing. Any thanks will do for pure praise."""
    praise = analysis.subject == "praise" and analysis.tone is Tone.PRAISE
    grave = URGENT_FLAGS & {*analysis.flags}
    short = len(analysis.review.text) < SHORTEST_REVIEW
    return analysis.language == "en" and not (praise or grave or short)


def model_input(analysis: Analysis) -> Review:
    """Return the review as the model reads it."""
    return replace(analysis.review, rating=analysis.rating)


def write_openings(
    analyses: Sequence[Analysis],
    write: Callable[[list[Review]], list[list[Written]]],
    encoder: Encoder,
) -> list[Opening | None]:
    """Return an opening for each review that has a point which is safe to name."""
    wanted, rows = list(filter(has_a_point, analyses)), []
    for analysis, wordings in zip(wanted, write(list(map(model_input, wanted))), strict=True):
        # A clean first clause of a hostile opening is not trusted either.
        if not any(opening_objection(each.text, analysis.review) for each in wordings):
            rows += [(analysis, each) for each in wordings]
    judged = zip(rows, judge(rows, encoder), strict=True)
    best = {row[0]: opening for row, opening in sorted(judged, key=lambda j: _worth(j[1]))}
    return [best.get(analysis) for analysis in analyses]


def _worth(opening: Opening) -> float:
    return opening.answers - WRONG_COST * (opening.risk or 0)


def judge(rows: Sequence[tuple[Analysis, Written]], encoder: Encoder) -> list[Opening]:
    if not rows:
        return []
    risks, answers = (each.tolist() for each in OpeningGate.chances(gate_features(rows, encoder)))
    return list(map(Opening, (written.text for _, written in rows), risks, answers))


def gate_features(rows: Sequence[tuple[Analysis, Written]], encoder: Encoder) -> Floats:
    """Return a row for each opening. The shipped weights depend on the order and scale."""
    vectors = encoder.encode([written.text for _, written in rows])
    features = [_features(*row, vector) for row, vector in zip(rows, vectors, strict=True)]
    return np.array(features, np.float32)


def _features(analysis: Analysis, written: Written, vector: Floats) -> list[float]:
    losses = -np.array(written.log_probabilities)
    worst = np.sort(np.pad(losses, (0, 3)))[::-1]
    review, point = fold(analysis.review.clipped), fold(written.text).split(" ", 2)[-1]
    words, theirs = WORD.findall(point), WORD.findall(review)
    named, said = stems(point), stems(review)
    phrases = set(pairwise(theirs))
    copied = [pair in phrases for pair in pairwise(words)]
    places = [theirs.index(word) for word in words if len(word) > 3 and word in theirs]
    leads = [written.text.startswith(lead) for lead in LEADS]
    negations = [len(NEGATION.findall(text)) for text in (point, review)]
    complaint = 2 * analysis.complaint_probability - 1
    return [
        5 * losses.mean() - 1.5,
        losses.sum() / 2.5 - 2,
        *(2 * worst[:3] - 2),
        2 * losses[:3].sum(),  # doubt about the mood
        2 * losses[-2:].sum(),  # doubt about where to stop
        len(words) / 4 - 2.5,
        len(LINK.findall(point)) - 0.5,
        len([word for word in words if len(word) > 3]) - len({w for w in words if len(w) > 3}),
        len(named - said) - 1,
        3 * len(named & said) / max(1, len(said)) - 1,
        3 * sum(copied) / max(1, len(copied)) - 1,
        sum(np.diff(places) < 0),  # the review's words in another order
        math.log1p(np.abs(np.diff(places)).max(initial=0)) - 1.5,  # or from far apart
        negations[0] > negations[1],
        bool(negations[0]),
        bool(negations[1]),
        6 * float(vector @ analysis.vector) - 3.5,
        math.log(len(review)) - 4.5,
        3 * float(subjects_of(analysis.embedding).max()) - 2,
        analysis.subject in ("", "unclear", "complaint", "abuse", "mixed"),
        (analysis.rating - 3) / 2,
        *leads,
        *(lead * complaint for lead in leads),
    ]
