"""Describes a candidate from any source, and its review, to the `Suitability` model.

The shipped weights depend on the order and scale of every feature here and in evidence.py.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from reviewbot.drafting.draft import Candidate, Opening
from reviewbot.drafting.evidence import COLUMNS, Match
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import ACTS, Classified, Kind
from reviewbot.text.phrases import says
from reviewbot.text.traits import Trait, traits
from reviewbot.triage.analysis import Analysis, subjects_of

TRAITS = (Trait.CONTACT, Trait.ADVICE, Trait.QUESTION, Trait.DELIGHT, Trait.DEPENDENT)
# What a sentence does, beside the sign that the review has been through that.
REPEATS = (
    (Trait.CONTACT_US, "already_contacted"),
    (Trait.UPDATE, "updated"),
    (Trait.REINSTALL, "reinstalled"),
    (Trait.RESTART, "restarted"),
    (Trait.ASK_DEVICE, "device"),
    (Trait.ASK_ERROR, "error"),
)
OWN_COLUMNS = len(Kind) + len(ACTS) + len(TRAITS) + 1
ENGLISH_LEADS = ("Sorry", "Thanks for sugg", "Thanks for ask", "Glad")


def features(
    candidates: Sequence[Candidate],
    analysis: Analysis,
    classified: Mapping[str, Classified],
    match: Match | None,
) -> Floats:
    """Return a row for each: its sentences' extremes and means, its opening, and the review."""
    replies = [candidate.besides_opening or [""] for candidate in candidates]
    texts = list({text: None for reply in replies for text in reply if text})
    table = _about_sentences(texts, analysis, classified, match)
    places = {text: row for row, text in enumerate([*texts, ""])}
    each = table[[places[text] for reply in replies for text in reply]]
    sizes = np.array(list(map(len, replies)))
    starts = sizes.cumsum() - sizes
    parts = [
        np.maximum.reduceat(each, starts),
        np.minimum.reduceat(each, starts),
        np.add.reduceat(each, starts) / sizes[:, None],
        each[starts, : len(Kind)],
        np.tile(_about_review(analysis, match), (len(replies), 1)),
        [_about_reply(candidate, match) for candidate in candidates],
        [_about_opening(candidate.opening, analysis) for candidate in candidates],
    ]
    return np.hstack(parts, dtype=np.float32)


def _about_sentences(
    texts: Sequence[str],
    analysis: Analysis,
    classified: Mapping[str, Classified],
    match: Match | None,
) -> Floats:
    """Return a row for each sentence, and one of zeros for a reply that is only an opening."""
    found = [classified[text] for text in texts]
    own = np.array(list(map(_about_sentence, texts, found))).reshape(len(texts), OWN_COLUMNS)
    acts = own[:, len(Kind) : len(Kind) + len(ACTS)]
    repeats = sum(acts[:, ACTS.index(act)] * analysis.signs[sign] for act, sign in REPEATS)
    columns: list[ArrayLike] = [
        own,
        3 * repeats,
        3 * acts[:, ACTS.index(Trait.ASK_WHAT)] * (1 - analysis.vagueness),
        [5 * (float(each.vector @ analysis.vector) - 0.2) for each in found],
        match.of(texts) if match else np.zeros((len(texts), COLUMNS)),
    ]
    return np.pad(np.column_stack(columns), ((0, 1), (0, 0))).astype(np.float32)


@lru_cache(maxsize=20_000)
def _about_sentence(text: str, classified: Classified) -> Floats:
    patterns = [trait in traits(text) for trait in TRAITS]
    columns = [*np.sqrt(classified.kinds), *classified.acts, *patterns, math.log(len(text)) - 4]
    return np.array(columns, np.float32)


def _about_reply(candidate: Candidate, match: Match | None) -> list[float]:
    """Say how far it is from anything that the developer wrote, and how long it is."""
    texts, size = candidate.besides_opening, sum(len(s.text) for s in candidate.sentences)
    length = [math.log(len(candidate.sentences)), math.log(size) - 5]
    if not (match and texts and texts[0] in match.evidence.rows):
        return [0, 1, 1, 0, *length]
    joined = match.evidence.joined
    begins, ends = ("", texts[0]) in joined, (texts[-1], "") in joined
    cuts = sum(pair not in joined for pair in pairwise(texts))
    return [tuple(texts) in match.evidence.wholes, begins, ends, cuts, *length]


def _about_opening(opening: Opening | None, analysis: Analysis) -> list[float]:
    risk = opening.risk if opening else None
    text = opening.text if opening and risk is not None else ""
    for_subject = bool(opening and risk is None and not opening.plain)
    return [
        2 * bool(text),
        2 * for_subject,
        2 * bool(opening and opening.plain),
        0 if risk is None else math.log((risk + 0.01) / (1.01 - risk)) + 1.5,
        4 * (opening.answers - 0.5) if opening and text else 0,
        for_subject * 6 * (float(subjects_of(analysis.embedding).max()) - 0.6),
        for_subject * 2 * (analysis.subject in ("bug", "transaction", "question")),  # names little
        *(text.startswith(lead) for lead in ENGLISH_LEADS),
    ]


def _about_review(analysis: Analysis, match: Match | None) -> Floats:
    text = analysis.review.clipped
    columns = [
        *2 * np.sqrt(subjects_of(analysis.embedding)),
        *analysis.signs.values(),
        *(says(cue, text) for cue in ("wrote_already", "fault")),
        "?" in text,
        analysis.complains,
        2 * analysis.vagueness - 1,
        2 * analysis.complaint_probability - 1,
        (analysis.rating - 3) / 2,
        np.log(8 + len(text)) - 4.5,
        np.log(min(600, len(match.cosines) if match else 0) + 1) / 2 - 3,
    ]
    return np.array(columns, np.float32)
