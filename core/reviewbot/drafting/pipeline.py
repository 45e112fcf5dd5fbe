"""One app's way from an analysis to its drafts: candidates, then the guard, then their order."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import islice

from reviewbot.drafting.candidates import starters
from reviewbot.drafting.candidates.history import PastReplies
from reviewbot.drafting.candidates.saved import SavedAnswers
from reviewbot.drafting.candidates.trrgen import Writer
from reviewbot.drafting.completion import Completer
from reviewbot.drafting.draft import MAX_DRAFTS, Candidate, Draft
from reviewbot.drafting.evidence import SHORT_HISTORY, Match
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.scoring import Scorer, TokenLosses
from reviewbot.drafting.voice import LanguageHabit, Voice
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle, Calibration
from reviewbot.text.sentences import Sentences
from reviewbot.text.traits import Trait, traits
from reviewbot.triage.analysis import Analysis, Tone

MIN_DRAFTS = 2
ASKS = Trait.QUESTION | Trait.CONTACT_US  # for what the review may have said already
MAX_SAVED = 2  # a review may raise two problems
CLOSE = 0.6  # the cosine from which a past review is like this one
ENOUGH = 5  # replies to reviews of one mood, from which they come before the starters


class Pipeline:
    """`embeddings` has a row for each of the voice's pairs. With no bundle, TRRGen is left out."""

    def __init__(self, voice: Voice, embeddings: Floats, bundle: Bundle | None) -> None:
        self.voice = voice
        self.own = OwnVoice(voice, embeddings, bundle) if voice.usable else None

    def draft(
        self,
        analyses: Sequence[Analysis],
        saved: SavedAnswers | None = None,
        declined: Sequence[Collection[str]] | None = None,
    ) -> list[list[Draft]]:
        """Return each review's drafts, best first."""
        guards = [
            Guard(self.voice.filter, analysis, texts)
            for analysis, texts in zip(analyses, declined or [()] * len(analyses), strict=True)
        ]
        own = self.own.draft(guards) if self.own else [([], False)] * len(guards)
        return [self._order(guard, saved, *found) for guard, found in zip(guards, own, strict=True)]

    def _order(
        self, guard: Guard, answers: SavedAnswers | None, own: list[Draft], own_leads: bool
    ) -> list[Draft]:
        """Put saved answers first, then what a flag calls for, then the usual drafts."""
        analysis = guard.analysis
        wanted = self.own.habit.reply_language(analysis.language) if self.own else analysis.language
        language = next(filter(starters.library, (wanted, analysis.language, "en")))  # of starters
        candidates = answers.candidates(analysis, guard.filter.contacts) if answers else ()
        saved = list(islice(_passing(guard, candidates), MAX_SAVED))

        urgent = starters.urgent_kind(analysis)
        serious = _starters(guard, language, urgent)
        sure = analysis.life_at_risk or urgent in analysis.likely_flags
        if analysis.life_at_risk:
            drafts = _first(saved, serious)
        else:
            kind = starters.follow_up_kind(analysis) if analysis.review.earlier else ""
            follow_ups = _starters(guard, language, kind)[: MAX_DRAFTS - 1 - len(saved)]
            usual = self._usual(guard, own, own_leads, wanted, language)
            drafts = _first(saved, serious[:1] if sure else (), follow_ups, usual)

        if all(draft.language != analysis.language for draft in drafts):
            theirs = _starters(guard, analysis.language, urgent) if sure else []
            theirs = theirs or self._fallbacks(guard, analysis.language)[:1]
            drafts = _first(drafts[: MAX_DRAFTS - 1], theirs, drafts)
        return drafts

    def _usual(
        self, guard: Guard, own: list[Draft], own_leads: bool, wanted: str, starter_language: str
    ) -> list[Draft]:
        """Mix drafts in the developer's voice with starters. `wanted` is their usual language."""
        if wanted == guard.analysis.language:
            own = sorted(own, key=lambda draft: draft.language != wanted)
            # A reply in the wrong language does not lead, if a starter has the right one.
            if own and own[0].language != wanted == starter_language:
                own_leads = False
        long_history = len(self.voice.usable) >= SHORT_HISTORY
        if own_leads and long_history and len(own) >= MIN_DRAFTS:
            return own
        others = self._fallbacks(guard, starter_language)
        if own_leads and long_history:
            return _first(own, others)[:MIN_DRAFTS]
        if own_leads:
            return _first(own[: MAX_DRAFTS - 1], others, own)
        return _first(others[:1], own[:1], others, own)

    def _fallbacks(self, guard: Guard, language: str) -> list[Draft]:
        """Return starters. With a long history, only praise gets one for its subject."""
        found, short = _general(guard, language), len(self.voice.usable) < SHORT_HISTORY
        if short or guard.analysis.tone is Tone.PRAISE:
            found = _starters(guard, language, starters.subject_kind(guard.analysis)) + found
        return found if short else sorted(found, key=lambda draft: bool(traits(draft.text) & ASKS))


class OwnVoice:
    """Drafts made of the developer's sentences: past replies, and what TRRGen composes."""

    def __init__(self, voice: Voice, embeddings: Floats, bundle: Bundle | None) -> None:
        self.matcher = Matcher(voice, embeddings)
        self.scorer = Scorer(self.matcher)
        self.past = PastReplies(self.matcher, self.scorer, voice.filter)
        self.writer = Writer(bundle, voice) if bundle else None
        self.calibration = bundle.calibration if bundle else Calibration()
        self.completer = Completer(voice, self.matcher, self.writer)
        self.habit = LanguageHabit(voice, self.matcher.relevance.usual_language)
        self.moods = Counter(rating > 3 for rating in self.matcher.ratings)

    def draft(self, guards: Sequence[Guard]) -> list[tuple[list[Draft], bool]]:
        """Return each review's drafts, and whether the history knows enough for them to lead."""
        analyses = [guard.analysis for guard in guards]
        written = self.writer.write(analyses) if self.writer else [((), None)] * len(guards)
        return [
            (self._choose(guard, match, *each), self._familiar(match))
            for guard, match, each in zip(
                guards, self.matcher.match(analyses), written, strict=True
            )
        ]

    def _choose(
        self, guard: Guard, match: Match, composed: Sentences, token_losses: TokenLosses | None
    ) -> list[Draft]:
        expected = self.scorer.expect(match)
        candidates = {each.sentences: each for each in self.past.candidates(match, expected, guard)}
        whole = not any(guard.objection(sentence.text) for sentence in composed)
        if composed and whole and self.past.in_language(composed, match):
            candidates[composed] = self.past.candidate(composed, "trrgen")
        if not candidates:
            return []
        checked = cache(lambda reply: list(_passing(guard, [candidates[reply]])))
        chosen = self.scorer.choose(
            list(candidates), match, expected, lambda reply: bool(checked(reply)), token_losses
        )
        return _first(
            checked(reply)[0].model_copy(update={"confidence": self.calibration.confidence(saving)})
            for reply, saving in chosen.items()
        )

    def _familiar(self, match: Match) -> bool:
        # Thanks for one compliment do for the next, and a long history has general replies.
        analysis = match.analysis
        any_will_do = analysis.subject == "praise" or self.moods.total() >= SHORT_HISTORY
        same_mood = self.moods[analysis.meant_rating > 3]
        return same_mood >= (1 if any_will_do else ENOUGH) or match.cosines.max() >= CLOSE


def _passing(guard: Guard, candidates: Iterable[Candidate]) -> Iterable[Draft]:
    return (draft for draft in map(guard.check, candidates) if isinstance(draft, Draft))


def _starters(guard: Guard, language: str, kind: str) -> list[Draft]:
    """Return the starters of one kind, with those that lose a sentence last."""

    def loses_a_sentence(candidate: Candidate) -> bool:
        return any(guard.objection(sentence.text, candidate) for sentence in candidate.sentences)

    candidates = starters.candidates(kind, language, guard.filter.contacts)
    return list(_passing(guard, sorted(candidates, key=loses_a_sentence)))


def _general(guard: Guard, language: str) -> list[Draft]:
    kinds = (starters.general_kind(guard.analysis), "unclear")
    return [draft for kind in kinds for draft in _starters(guard, language, kind)]


def _first(*sources: Iterable[Draft]) -> list[Draft]:
    """Take drafts in order until there are enough, skipping a text that is already there."""
    distinct: dict[str, Draft] = {}
    for source in sources:
        for draft in source:
            distinct.setdefault(draft.text, draft)
    return list(distinct.values())[:MAX_DRAFTS]
