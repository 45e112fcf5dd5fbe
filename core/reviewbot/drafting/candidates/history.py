"""Candidates from the developer's past replies: whole, or cut down to their general sentences."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice

import numpy as np

from reviewbot.drafting.draft import Candidate, Source
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.overlap import Expectation, Overlap
from reviewbot.drafting.sentence_filter import SentenceFilter
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Kind
from reviewbot.text.language import foreign
from reviewbot.text.sentences import Sentences
from reviewbot.text.traits import stars_named
from reviewbot.triage.analysis import Analysis, Tone

LIKELY = 40  # replies whose words are most like the predicted reply's
USUAL = 15  # replies that were lately given most often for these stars
SEARCH = 300  # replies that are looked at to find each of those
SPECIFIC_FROM = 0.4  # the probability of an answer, an assumption or a fragment
TOPICAL_FROM = 0.1  # the same, for a sentence with words that belong to one topic


class PastReplies:
    def __init__(self, matcher: Matcher, overlap: Overlap, sentence_filter: SentenceFilter) -> None:
        self.relevance, self.filter = matcher.relevance, sentence_filter
        self.distinct = list(dict.fromkeys(reversed(matcher.replies)))  # the newest wins a tie
        self.table = overlap.table(self.distinct)
        places = {reply: place for place, reply in enumerate(self.distinct)}
        rows = [places[reply] for reply in matcher.replies]
        self.usual = [
            np.bincount(rows, weights).astype(np.float32) for weights in overlap.by_rating
        ]
        self.general = lru_cache(20_000)(self._general)

    def candidates(self, expected: Expectation, guard: Guard) -> list[Candidate]:
        analysis = guard.analysis

        @cache
        def unsuitable(text: str) -> bool:
            tones = {self.relevance.tone(text), analysis.tone}
            return tones == {Tone.PRAISE, Tone.COMPLAINT} or bool(guard.objection(text))

        def best(scores: Floats, count: int) -> Iterator[Sentences]:
            ranked = np.argsort(-scores, kind="stable")[:SEARCH].tolist()
            cut = (self.filter.without(self.distinct[i], unsuitable) for i in ranked)
            return islice(
                (reply for reply in cut if reply and self.in_language(reply, analysis)), count
            )

        found = [*best(self.table.scores(expected), LIKELY)]
        found += best(self.usual[analysis.meant_rating], USUAL)
        found += [
            each for each in map(self.general, found) if each and self.in_language(each, analysis)
        ]
        return [self.candidate(reply, "history") for reply in dict.fromkeys(found)]

    def candidate(self, reply: Sentences, source: Source) -> Candidate:
        return Candidate(reply, source, self.relevance.language_of(reply))

    def is_general(self, candidate: Candidate) -> bool:
        """Tell whether it is all the developer's own, and says nothing about any one problem."""
        own = candidate.source != "starter" and not candidate.opening
        return own and self.general(candidate.sentences) == candidate.sentences

    def courtesies(self, candidate: Candidate) -> Candidate:
        """Return the reply without its answer and its next step."""

        def does_more(text: str) -> bool:
            return bool(self.filter.classified[text].kinds[Kind.COURTESY] < 1 - SPECIFIC_FROM)

        return replace(candidate, sentences=self.filter.without(candidate.sentences, does_more))

    def in_language(self, reply: Sentences, analysis: Analysis) -> bool:
        languages = (self.relevance.usual_language, analysis.language)
        return self.relevance.language_of(reply) in languages

    def warming(self) -> Iterator[None]:
        """Fill the caches that the first reviews would otherwise wait for, a reply at a time."""
        for whole in self.distinct:
            for reply in filter(None, (whole, self.general(whole))):
                language = self.relevance.language_of(reply)
                for sentence in reply:
                    stars_named(sentence.text)
                    foreign(sentence.text, language)
            yield

    def _general(self, reply: Sentences) -> Sentences:
        def is_specific(text: str) -> bool:
            kinds = self.filter.classified[text].kinds
            limit = TOPICAL_FROM if self.relevance.is_specific(text) else SPECIFIC_FROM
            return bool(kinds[Kind.ANSWER : Kind.STATUS].sum() > limit)

        return self.filter.without(reply, is_specific)
