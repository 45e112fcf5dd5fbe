"""Scores one review's candidates, whatever their source, and chooses up to three that differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from reviewbot.drafting.draft import MAX_DRAFTS, Candidate, Draft, Readiness
from reviewbot.drafting.evidence import Match
from reviewbot.drafting.features import features
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.overlap import Overlap, savings, words_of
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Kind
from reviewbot.models.suitability import Suitability
from reviewbot.text.editing import traits_of
from reviewbot.text.traits import Trait

# What a draft loses for being wrong and gains for answering, in the units of its overlap.
WRONG_COST = 3.0
ANSWER_GAIN = 1.0
RESTATED = 0.9  # the share of that gain for an opening: naming a problem does not solve it
BUILT_IN_COST = 0.15  # for having none of the developer's sentences, where there are some
NEXT_STEP = 0.15  # the gain for offering a complaint a way forward
# The chance of being wrong from which a candidate is passed over as first, second or third draft.
# If all are, the safest is taken, except as the third.
TOO_RISKY = (0.35, 0.15, 0.07)
OPENING_TOO_RISKY = 0.16  # in any place: only the team's own answer is worth a larger bet
PRECEDENT_WRONG = 0.12  # how often judges found even a one-off reply to the same review wrong
MAY_ASSUME, LIKE_REVIEW = 0.1, 0.6  # a probability and a cosine; only a first draft may so bet
CHECK_FROM = 0.2  # the chance of being wrong from which a draft is marked "check"
ASKS = Trait.CONTACT_US | Trait.QUESTION
LATER_SCORE = 0.05  # how much a later draft's score counts, beside the words that it adds
ALIKE = 0.75  # drafts that share more of their words count as one
ABRIDGED = 0.85  # and so do those of which the longer has this much of the shorter


@dataclass(frozen=True, eq=False)
class Scored:
    candidate: Candidate
    wrong: float  # the chance that it must be fixed before it is posted
    answers: float  # the chance that it takes up the review's point
    voice: float  # how near it is to what the developer would write, and other gains

    @property
    def score(self) -> float:
        gain = ANSWER_GAIN * (RESTATED if self.candidate.opening else 1)
        return self.voice + gain * self.answers - WRONG_COST * self.wrong

    @property
    def readiness(self) -> Readiness:
        if self.wrong >= CHECK_FROM:
            return "check"
        return "ready" if self.answers >= (1 - self.wrong) / 2 else "general"


class Scorer:
    """Scores for one review. With no history there is no `match` and no `overlap`."""

    def __init__(self, guard: Guard, match: Match | None, overlap: Overlap | None) -> None:
        self.guard, self.match, self.overlap = guard, match, overlap
        self.expected = overlap.expect(match) if overlap and match else None
        self.checked = cache(guard.check)  # it is slow and seldom refuses, so it is asked last

    def score(self, candidates: Iterable[Candidate]) -> list[Scored]:
        """Return the candidates with their scores, the best first."""
        distinct = list({each.sentences: each for each in candidates if each.sentences}.values())
        if not distinct:
            return []
        guard = self.guard
        guard.filter.read([text for each in distinct for text in each.besides_opening])
        rows = features(distinct, guard.analysis, guard.filter.classified, self.match)
        asks = [bool(traits_of(each.sentences) & ASKS) for each in distinct]
        voices = NEXT_STEP * np.array(asks) if guard.analysis.complains else np.zeros(len(asks))
        if self.overlap and self.expected:
            voices += self.overlap.table([each.sentences for each in distinct]).scores(
                self.expected
            )
            own = guard.filter.uses.keys()
            voices -= [BUILT_IN_COST * own.isdisjoint(each.besides_opening) for each in distinct]
        columns = (column.tolist() for column in (*Suitability.chances(rows), voices))
        return best_first(map(self._with_precedent, map(Scored, distinct, *columns)))

    def _with_precedent(self, scored: Scored) -> Scored:
        """Trust the reply to nearly the same review. The model has seen few, and doubts them."""
        candidate, doubt = scored.candidate, scored.wrong - PRECEDENT_WRONG
        if doubt <= 0 or candidate.opening or not self.match:
            return scored
        if not self.match.answered_the_same(candidate.besides_opening):
            return scored
        return replace(scored, wrong=PRECEDENT_WRONG, answers=scored.answers + doubt)

    def assumes(self, scored: Scored) -> bool:
        """Tell whether a sentence may assume something, and has answered no review like this."""
        match, known = self.match, self.guard.filter
        return match is not None and any(
            known.classified[text].kinds[Kind.ASSUMPTION] >= MAY_ASSUME
            and text in known.uses
            and match.precedent([text]) < LIKE_REVIEW
            for text in scored.candidate.besides_opening
        )

    def passes(self, scored: Scored) -> bool:
        return isinstance(self.checked(scored.candidate), Draft)

    def draft(self, scored: Scored) -> Draft:
        """Return a candidate that `passes`, with its confidence."""
        draft = self.checked(scored.candidate)
        assert isinstance(draft, Draft)
        readiness = "check" if draft.checks else scored.readiness
        confidence = round(1 - scored.wrong, 3)
        return draft.model_copy(update={"confidence": confidence, "readiness": readiness})

    def choose(self, pool: Sequence[Scored], language: str, usual: Scored | None) -> list[Scored]:
        """Choose the best in `language`, then the team's `usual` reply and those that add most."""
        leaders = [each for each in pool if each.candidate.language == language]
        first = self._take(best_first(leaders), 0) or self._take(best_first(pool), 0)
        if not first:
            return []
        chosen = [first]
        if usual and not _repeats(usual, first):
            chosen.append(usual)
        gain = self._gain(pool)
        while len(chosen) < MAX_DRAFTS:
            gains = gain(chosen)
            ranked = (pool[index] for index in np.argsort(-gains, kind="stable"))
            ranked = (each for each in ranked if not self.assumes(each))
            rest = [each for each in ranked if not any(_repeats(each, other) for other in chosen)]
            following = self._take(rest, len(chosen))
            if not following and len(chosen) == 1:  # a like one is better than no choice
                following = self._take([each for each in pool if each is not first], 1)
            if not following:
                break
            chosen.append(following)
        return [first, *best_first(chosen[1:])]

    def _take(self, ranked: Sequence[Scored], place: int) -> Scored | None:
        allowed = [
            each
            for each in ranked
            if each.wrong
            < min(TOO_RISKY[place], OPENING_TOO_RISKY if each.candidate.opening else 1)
        ]
        if place < MAX_DRAFTS - 1:
            allowed += sorted(ranked, key=lambda each: each.wrong)
        return next(filter(self.passes, allowed), None)

    def _gain(self, pool: Sequence[Scored]) -> Callable[[Sequence[Scored]], Floats]:
        """Return a function for what each candidate adds where the chosen ones would miss."""
        scores = LATER_SCORE * np.array([each.score for each in pool])
        if not (expected := self.expected):
            return lambda _: scores
        saved = savings([words_of(each.candidate.sentences) for each in pool], expected.replies)

        def gain(chosen: Sequence[Scored]) -> Floats:
            so_far = saved[[pool.index(each) for each in chosen]].max(0)
            return np.asarray(np.maximum(saved, so_far) @ expected.probabilities + scores)

        return gain


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda each: -each.score)


def with_bonus(scored: Scored, bonus: float) -> Scored:
    return replace(scored, voice=scored.voice + bonus)


def _repeats(a: Scored, b: Scored) -> bool:
    """Tell whether one adds nothing to the other. An opening is the point, so it counts alone."""
    first, second = a.candidate.opening, b.candidate.opening
    if (first and first.text) != (second and second.text):
        return bool(first and second and first.risk is second.risk is None) and _alike(a, b)
    return bool(first and first.risk is not None) or _alike(a, b)


def _alike(a: Scored, b: Scored) -> bool:
    x, y = words_of(a.candidate.sentences), words_of(b.candidate.sentences)
    shared = LCSseq.similarity(x, y) / max(1, min(len(x), len(y)))
    return Levenshtein.normalized_similarity(x, y) >= ALIKE or shared >= ABRIDGED
