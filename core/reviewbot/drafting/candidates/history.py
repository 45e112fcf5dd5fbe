"""Candidates from the developer's past replies."""

from functools import cache

import numpy as np

from reviewbot.drafting.draft import Candidate, Source
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.matching import FAR, Match, Matcher
from reviewbot.drafting.relevance import Act
from reviewbot.drafting.scoring import Expectation, Scorer
from reviewbot.text.editing import until
from reviewbot.text.language import foreign
from reviewbot.text.sentences import Sentences
from reviewbot.text.traits import stars_named

SHORTLIST = 30
# Beyond the shortlist, it looks this far for general replies and for ones that do something else.
SEARCH = 300


class PastReplies:
    def __init__(self, matcher: Matcher, scorer: Scorer) -> None:
        self.relevance, self.words = matcher.relevance, scorer.words
        self.distinct = list(dict.fromkeys(reversed(matcher.replies)))  # the newest wins a tie
        self.table = scorer.table(self.distinct)
        self.kind = cache(lambda index: self._kind(self.distinct[index]))

    def candidates(self, match: Match, expected: Expectation, guard: Guard) -> list[Candidate]:
        found = self._shortlist(match, expected, guard) or self._general_openings(match, guard)
        return [self.candidate(reply, "history") for reply in dict.fromkeys(found)]

    def candidate(self, reply: Sentences, source: Source) -> Candidate:
        return Candidate(reply, source, self.relevance.language_of(reply))

    def fits(self, reply: Sentences, match: Match) -> bool:
        """Tell whether it is in a language for this reviewer, with no specifics for another."""
        languages = (self.relevance.usual_language, match.analysis.language)
        return match.closeness_of(reply) >= FAR and self.relevance.language_of(reply) in languages

    def warm_up(self) -> None:
        """Fill the caches that the first reviews would otherwise wait for."""
        for index, reply in enumerate(self.distinct):
            self.kind(index)
            language = self.relevance.language_of(reply)
            for sentence in reply:
                stars_named(sentence.text)
                foreign(sentence.text, language)

    def _shortlist(self, match: Match, expected: Expectation, guard: Guard) -> list[Sentences]:
        found: list[Sentences] = []
        kinds: set[tuple[Act, int]] = set()
        ranked = np.argsort(-self.table.scores(expected), kind="stable").tolist()
        for rank, index in enumerate(ranked):
            if rank >= SEARCH and len(found) >= SHORTLIST // 2:
                break
            reply = self.distinct[index]
            if len(found) >= SHORTLIST and self.kind(index) in kinds:
                continue
            if any(guard.objection(sentence.text) for sentence in reply):
                reply = until(reply, guard.objection) if rank < SHORTLIST or not found else ()
            if reply and self.fits(reply, match):
                kinds.add(self._kind(reply))
                found.append(reply)
        return found

    def _general_openings(self, match: Match, guard: Guard) -> list[Sentences]:
        """Answer a review like none before with the general start of past replies."""
        openings = (
            until(until(reply, lambda text: match.closeness(text) < FAR), guard.objection)
            for reply in self.distinct
        )
        return [r for r in dict.fromkeys(openings) if r and self.fits(r, match)][:SHORTLIST]

    def _kind(self, reply: Sentences) -> tuple[Act, int]:
        return self.relevance.act(reply), len(self.words(reply)) // 8
