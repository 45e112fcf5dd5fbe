"""Proposes past replies for a review, and scores any candidate against what the history expects."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from reviewbot.arrays import Floats
from reviewbot.drafting.choice import Likely, Option
from reviewbot.drafting.editing import Template, fill, until
from reviewbot.drafting.guards import Guards
from reviewbot.drafting.matcher import Matcher
from reviewbot.drafting.overlap import Expectation, Overlap
from reviewbot.drafting.repertoire import Act, Repertoire
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.text.language import foreign
from reviewbot.text.traits import stars_named
from reviewbot.triage.meanings import Meanings

SHORTLIST = 30
# Beyond the shortlist, it looks this far for general replies and for ones that do something else.
SEARCH = 300
LIKELY_REPLIES = 60
# Specifics need an earlier review at least FAR alike, and lose score until it is CLOSE.
# Higher values give more general drafts.
FAR = 0.45
CLOSE = 0.6
FAR_PENALTY = 0.5
THIN = 50  # replies; with fewer, starters keep a place
ENOUGH = 5  # replies to reviews of one mood, from which they lead the starters


@dataclass(frozen=True)
class Match:
    """How one review relates to the history."""

    weights: Floats
    expected: Expectation
    language: str
    familiar: bool
    closeness: Callable[[str], float]  # of a sentence


class Recall:
    def __init__(self, voice: Voice, meanings: Meanings) -> None:
        pairs = [voice.history.pairs[place] for place in voice.usable]
        self.vectors = meanings.vectors[voice.usable]
        self.replies = [voice.templates[place] for place in voice.usable]
        self.matcher = Matcher(pairs, meanings[voice.usable])
        self.overlap = Overlap(self.replies, [pair.review.rating or 3 for pair in pairs])
        self.repertoire = Repertoire([pair.review for pair in pairs], self.replies, self.vectors)
        self.moods = Counter((pair.review.rating or 3) > 3 for pair in pairs)
        self.distinct = list(dict.fromkeys(reversed(self.replies)))  # the newest wins a tie
        self.candidates = self.overlap.candidates(self.distinct)
        self.words = cache(lambda template: fill(template, "").split())
        self.kind = cache(lambda place: self._kind(self.distinct[place]))

    def match(self, situations: Sequence[Situation], meanings: Meanings) -> list[Match]:
        stars, texts = [s.stars for s in situations], [s.text for s in situations]
        weights = self.matcher.weights(meanings, stars, texts)
        return [
            Match(
                row,
                self.overlap.expect(row, situation.stars),
                situation.language,
                self._familiar(situation) or bool(alike.max() >= CLOSE),
                cache(
                    partial(
                        self.repertoire.closeness,
                        situation=situation,
                        similarities=alike,
                        weights=row,
                    )
                ),
            )
            for situation, row, alike in zip(
                situations, weights, meanings.vectors @ self.vectors.T, strict=True
            )
        ]

    def _familiar(self, situation: Situation) -> bool:
        """Thanks for one compliment do for the next, and a long history has general replies."""
        any_will_do = situation.subject == "praise" or len(self.replies) >= THIN
        return self.moods[situation.stars > 3] >= (1 if any_will_do else ENOUGH)

    def propose(self, match: Match, guards: Guards) -> list[Template]:
        scores = self.candidates.scores(match.expected)
        found: list[Template] = []
        kinds: set[tuple[Act, int]] = set()
        for rank, place in enumerate(np.argsort(-scores, kind="stable").tolist()):
            if rank >= SEARCH and len(found) >= SHORTLIST // 2:
                break
            template = self.distinct[place]
            if len(found) >= SHORTLIST and self.kind(place) in kinds:
                continue
            if not guards.allows(template):
                template = guards.salvage(template) if rank < SHORTLIST or not found else ()
            if template and self.fits(template, match):
                kinds.add(self._kind(template))
                found.append(template)
        return list(dict.fromkeys(found))

    def _kind(self, template: Template) -> tuple[Act, int]:
        return self.repertoire.act(template), len(self.words(template)) // 8

    def rehearse(self) -> None:
        """Works out ahead of time what the first reviews would each have to."""
        for place, template in enumerate(self.distinct):
            self.kind(place)
            language = self.repertoire.language_of(template)
            for sentence in template:
                stars_named(sentence.text)
                foreign(sentence.text, language)

    def fits(self, template: Template, match: Match) -> bool:
        """Whether it is in a language for this reviewer, with no specifics meant for another."""
        return _closeness(template, match) >= FAR and (
            self.repertoire.language_of(template) in (self.repertoire.language, match.language)
        )

    def last_resort(self, match: Match, guards: Guards) -> list[Template]:
        """For a review like none before: the general openings of past replies, if there are any."""
        openings = (
            guards.salvage(until(template, lambda text: match.closeness(text) < FAR))
            for template in self.distinct
        )
        return [t for t in dict.fromkeys(openings) if t and self.fits(t, match)][:SHORTLIST]

    def options(self, templates: Sequence[Template], match: Match) -> list[Option]:
        scores = self.overlap.candidates(templates).scores(match.expected)
        options = []
        for template, score in zip(templates, scores.tolist(), strict=True):
            miss = FAR_PENALTY * max(0, CLOSE - _closeness(template, match))
            act = self.repertoire.act(template)
            options.append(Option(template, self.words(template), score - miss, act, miss))
        return options

    def nearest(self, vector: Floats, count: int) -> list[Template]:
        """The replies to the reviews that are most alike."""
        places = np.argsort(-(self.vectors @ vector))[: 10 * count]
        return list(dict.fromkeys(self.replies[place] for place in places))[:count]

    def likely(self, match: Match) -> Likely:
        places = np.argsort(-match.weights)[:LIKELY_REPLIES]
        replies = [self.replies[place] for place in places]
        chances = np.maximum(match.weights[places], 1e-6)
        acts = [self.repertoire.act(reply) for reply in replies]
        return Likely([self.words(reply) for reply in replies], acts, chances / chances.sum())


def _closeness(template: Template, match: Match) -> float:
    return min(match.closeness(sentence.text) for sentence in template)
