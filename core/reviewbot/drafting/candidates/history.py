"""Candidates from the developer's past replies: whole, or cut down to their general sentences."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from reviewbot.drafting.draft import Candidate, Source
from reviewbot.drafting.evidence import Match
from reviewbot.drafting.guard import Guard, SentenceFilter
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.scoring import Expectation, Scorer
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Kind
from reviewbot.text.editing import without
from reviewbot.text.language import foreign
from reviewbot.text.sentences import Sentences
from reviewbot.text.traits import stars_named
from reviewbot.triage.analysis import Tone

LIKELY = 40  # replies whose words are most like the predicted reply's
USUAL = 15  # replies that were lately given most often for these stars
SEARCH = 300  # replies that are looked at to find each of those
SPECIFIC_FROM = 0.4  # the probability of an answer, an assumption or a fragment


class PastReplies:
    def __init__(self, matcher: Matcher, scorer: Scorer, sentence_filter: SentenceFilter) -> None:
        self.relevance, self.filter = matcher.relevance, sentence_filter
        self.distinct = list(dict.fromkeys(reversed(matcher.replies)))  # the newest wins a tie
        self.table = scorer.table(self.distinct)
        places = {reply: place for place, reply in enumerate(self.distinct)}
        rows = [places[reply] for reply in matcher.replies]
        self.usual = [np.bincount(rows, weights).astype(np.float32) for weights in scorer.by_rating]
        self.general = cache(self._general)

    def candidates(self, match: Match, expected: Expectation, guard: Guard) -> list[Candidate]:
        analysis = match.analysis

        @cache
        def unsuitable(text: str) -> bool:
            tones = {self.relevance.tone(text), analysis.tone}
            return tones == {Tone.PRAISE, Tone.COMPLAINT} or bool(guard.objection(text))

        def best(scores: Floats, count: int) -> Iterator[Sentences]:
            ranked = np.argsort(-scores, kind="stable")[:SEARCH].tolist()
            cut = (without(self.distinct[i], unsuitable, self.filter.is_fragment) for i in ranked)
            return islice(
                (reply for reply in cut if reply and self.in_language(reply, match)), count
            )

        found = [*best(self.table.scores(expected), LIKELY)]
        found += best(self.usual[analysis.meant_rating], USUAL)
        found += [
            each for each in map(self.general, found) if each and self.in_language(each, match)
        ]
        return [self.candidate(reply, "history") for reply in dict.fromkeys(found)]

    def candidate(self, reply: Sentences, source: Source) -> Candidate:
        return Candidate(reply, source, self.relevance.language_of(reply))

    def in_language(self, reply: Sentences, match: Match) -> bool:
        languages = (self.relevance.usual_language, match.analysis.language)
        return self.relevance.language_of(reply) in languages

    def warm_up(self) -> None:
        """Fill the caches that the first reviews would otherwise wait for."""
        for reply in filter(None, {*self.distinct, *map(self.general, self.distinct)}):
            self.relevance.act(reply)
            language = self.relevance.language_of(reply)
            for sentence in reply:
                stars_named(sentence.text)
                foreign(sentence.text, language)

    def _general(self, reply: Sentences) -> Sentences:
        def is_specific(text: str) -> bool:
            kinds = self.filter.classified[text].kinds
            return bool(kinds[Kind.ANSWER : Kind.STATUS].sum() > SPECIFIC_FROM)

        return without(reply, is_specific, self.filter.is_fragment)
