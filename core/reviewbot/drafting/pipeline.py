"""One app's way from an analysis to its drafts: candidates, then the guard, then their order."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from reviewbot.drafting.candidates import articles, issues, saved, starters
from reviewbot.drafting.candidates.composed import Composer, learn_frames
from reviewbot.drafting.candidates.history import PastReplies
from reviewbot.drafting.candidates.trrgen import Composition, Writer
from reviewbot.drafting.completion import Completer
from reviewbot.drafting.declared import Matches
from reviewbot.drafting.draft import MAX_DRAFTS, Candidate, Draft, Opening
from reviewbot.drafting.framing import Framing
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.overlap import Overlap
from reviewbot.drafting.reports import Report, Standing
from reviewbot.drafting.scoring import TOO_RISKY, WRONG_COST, Scored, Scorer, best_first, with_bonus
from reviewbot.drafting.sentence_filter import Reason
from reviewbot.drafting.voice import LanguageHabit, Voice, latest_replies
from reviewbot.issues import Issue
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle
from reviewbot.reviews import URGENT_FLAGS
from reviewbot.text.language import is_unclear
from reviewbot.triage.analysis import Analysis, Tone

MAX_DECLARED = 2  # a review may raise two problems
OFFER_DOUBTFUL = 0.2  # the chance from which a doubtful known issue is the last draft
RESCORED = 8  # the leading past replies that TRRGen scores too
TRRGEN_WEIGHT = 0.025  # more favours the developer's most typical wording over relevance
BASES = 3  # replies that get an opening, by each of two orders
USES_ADDRESS = 0.2  # the share of replies from which a form of "you" is the team's


class Pipeline:
    """`embeddings` has a row for each of the voice's pairs. With no bundle, TRRGen is left out."""

    def __init__(self, voice: Voice, embeddings: Floats, bundle: Bundle | None) -> None:
        self.voice = voice
        self.own = OwnVoice(voice, embeddings, bundle) if voice.usable else None
        self.composer = Composer(voice.filter, learn_frames(latest_replies(voice)))
        self.framing = cache(self._framing)

    def use(self, bundle: Bundle | None) -> None:
        """Take another TRRGen. Nothing that was fitted depends on it."""
        if self.own:
            self.own.use(bundle)

    def leading(
        self, analysis: Analysis, matches: Matches, declined: Collection[str]
    ) -> list[Draft]:
        """Return the drafts that `draft` will begin with, whatever the models write."""
        (scorer,) = self.scorers([analysis], [declined], [matches.fix_failed])
        sure, _ = _by_certainty(self._declared(scorer.guard, matches))
        return _finished(_first(sure), analysis, matches.fix_failed)

    def _framing(self, language: str) -> Framing:
        return Framing.learn(latest_replies(self.voice), language, self.voice.filter)

    def draft(
        self,
        analyses: Sequence[Analysis],
        openings: Sequence[Opening | None] | None = None,
        matches: Sequence[Matches] | None = None,
        declined: Sequence[Collection[str]] | None = None,
    ) -> list[list[Draft]]:
        """Return each review's drafts, best first."""
        matches = matches or [Matches()] * len(analyses)
        scorers = self.scorers(analyses, declined, [each.fix_failed for each in matches])
        nothing = [None] * len(scorers)
        writer = self.own and self.own.writer
        compositions = writer.write(analyses) if writer else nothing
        return [
            self._order(scorer, declared, self.pool(scorer, opening, composition))
            for scorer, declared, opening, composition in zip(
                scorers, matches, openings or nothing, compositions, strict=True
            )
        ]

    def scorers(
        self,
        analyses: Sequence[Analysis],
        declined: Sequence[Collection[str]] | None = None,
        have_fix: Sequence[bool] | None = None,
    ) -> list[Scorer]:
        own, count = self.own, len(analyses)
        if own:
            analyses = [
                replace(each, language=own.habit.usual)
                if is_unclear(each.review.text, each.review.language) and not each.review.written_in
                else each
                for each in analyses
            ]
        matches = own.matcher.match(analyses) if own else [None] * count
        about = zip(analyses, declined or [()] * count, have_fix or [False] * count, strict=True)
        return [
            Scorer(Guard(self.voice.filter, *each), match, own.overlap if own else None)
            for each, match in zip(about, matches, strict=True)
        ]

    def issue_draft(self, issue: Issue, report: Report, guard: Guard | None = None) -> Draft | None:
        """Return the issue's reply as this reviewer would get it, if they may."""
        analysis, known = report.analysis, self.voice.filter
        clear = not is_unclear(analysis.review.text, analysis.review.language)
        languages = [analysis.language] if clear else []
        languages += [self.own.habit.usual] if self.own else []
        found = issues.candidates(issue, report, languages, known.contacts, self.framing)
        return _passing(guard or Guard(known, analysis), found)

    def _declared(self, guard: Guard, matches: Matches) -> list[Draft]:
        """Draft from known issues, then from saved answers, then from one article."""
        found = [
            self.issue_draft(issue, report, guard)
            for issue, report in matches.issues
            if report.standing is Standing.REPORTS
            or (report.standing is Standing.DOUBTFUL and report.chance >= OFFER_DOUBTFUL)
        ]
        contacts = guard.filter.contacts
        found += [_passing(guard, [saved.candidate(*each, contacts)]) for each in matches.answers]
        readable = [guard.analysis.language, self.own.habit.usual if self.own else "en"]
        quoting = (
            candidate
            for article, chance in matches.articles
            for candidate in articles.candidates(article, chance, guard, self.framing)
            if candidate.language in readable
        )
        return [draft for draft in (*found, _passing(guard, quoting)) if draft]

    def pool(
        self, scorer: Scorer, written: Opening | None, composition: Composition | None = None
    ) -> list[Scored]:
        """Score past replies, the same with an opening, and starters."""
        analysis = scorer.guard.analysis
        past = self.own.candidates(scorer, composition) if self.own else []
        by_safety = sorted(past, key=lambda each: WRONG_COST * each.wrong - each.voice)
        bases = [
            each.candidate
            for ranked in (past, by_safety)
            for each in islice(filter(scorer.passes, ranked), BASES)
        ]
        if self.own and bases:
            bases += [self.own.past.courtesies(bases[0]), self.own.past.courtesies(bases[-1])]
        composed = [
            self.composer.compose(base, opening)
            for base in dict.fromkeys(bases)
            if base.sentences
            for opening in self._openings(analysis, written, base)
        ]
        built_in = self._starters(scorer.guard, written, self._starter_language(analysis))
        stands, praised = self.voice.filter.places.stands_alone, analysis.tone is Tone.PRAISE
        whole = [each for each in past if stands(each.candidate.sentences, praised)]
        return [*whole, *scorer.score([*composed, *built_in])]

    def _openings(
        self, analysis: Analysis, written: Opening | None, base: Candidate
    ) -> list[Opening]:
        """Return the openings that may go into one of the developer's replies."""
        found = [written] if written and base.language == "en" else []
        # The developer's own words for a problem are better than a built-in sentence.
        general = self.own and self.own.past.is_general(base) and analysis.vagueness < 0.5
        if self.own and general and base.language in starters.languages():
            other_address = starters.library(base.language).other_address.split()
            if self.own.matcher.relevance.share_with(other_address) < USES_ADDRESS:
                found.append(starters.subject_opening(analysis, base.language))
        return found

    def _starters(self, guard: Guard, written: Opening | None, language: str) -> list[Candidate]:
        analysis = guard.analysis
        openings = [written] if written and language == "en" else []
        thanks = starters.replies(starters.praise_kind(analysis), language, guard.filter.contacts)
        if not thanks:
            openings += starters.openings(guard, language)
        steps = starters.steps(guard, language)
        return thanks + [self.composer.begin(step, each) for each in openings for step in steps]

    def _reply_language(self, analysis: Analysis) -> str:
        return self.own.habit.reply_language(analysis.language) if self.own else analysis.language

    def _starter_language(self, analysis: Analysis) -> str:
        wanted = (self._reply_language(analysis), analysis.language, "en")
        return next(language for language in wanted if language in starters.languages())

    def _order(self, scorer: Scorer, matches: Matches, pool: Sequence[Scored]) -> list[Draft]:
        """Put what was declared first, then what a flag or an edit calls for, then the best."""
        guard, analysis = scorer.guard, scorer.guard.analysis
        sure, doubtful = _by_certainty(self._declared(guard, matches))

        def whole(kind: str, language: str) -> list[Draft]:
            found = scorer.score(starters.replies(kind, language, guard.filter.contacts))
            return [scorer.draft(each) for each in found if scorer.passes(each)]

        language, urgent = self._starter_language(analysis), starters.urgent_kind(analysis)
        if analysis.life_at_risk:
            drafts = _first(sure, whole(urgent, language))
        else:
            usual = self.own.usual(scorer, pool) if self.own else None
            best = scorer.choose(pool, self._reply_language(analysis), usual)
            follow_ups = whole(starters.follow_up_kind(analysis), language)
            drafts = _first(
                sure, whole(urgent, language)[:1], follow_ups[:1], map(scorer.draft, best)
            )

        if "safety" in analysis.flags and "crisis" in analysis.facts and not analysis.life_at_risk:
            drafts = _first(drafts[: MAX_DRAFTS - 1], whole("life_at_risk", language)[:1])

        theirs = analysis.language
        if theirs in starters.languages() and all(draft.language != theirs for draft in drafts):
            built_in = scorer.score(self._starters(guard, None, theirs))
            extra = whole(urgent, theirs) or map(
                scorer.draft, scorer.choose(built_in, theirs, None)
            )
            drafts = _first(drafts[: MAX_DRAFTS - 1], islice(extra, 1), drafts)
        if doubtful and not sure and not analysis.life_at_risk:
            drafts = _first(drafts[: MAX_DRAFTS - 1], doubtful[:1])
        return _finished(drafts, analysis, matches.fix_failed)


class OwnVoice:
    """Replies made of the developer's sentences: past ones, and what their TRRGen composes."""

    def __init__(self, voice: Voice, embeddings: Floats, bundle: Bundle | None) -> None:
        self.matcher = Matcher(voice, embeddings)
        self.overlap = Overlap(self.matcher)
        self.past = PastReplies(self.matcher, self.overlap, voice.filter)
        self.habit = LanguageHabit(voice, self.matcher.relevance.usual_language)
        self.voice = voice
        self.use(bundle)

    def use(self, bundle: Bundle | None) -> None:
        self.writer = Writer(bundle, self.voice) if bundle else None
        self.completer = Completer(self.voice, self.matcher, self.writer)

    def __getstate__(self) -> dict[str, object]:
        """Leave out what `use` sets, which has the model."""
        return vars(self) | {"writer": None, "completer": None}

    def candidates(self, scorer: Scorer, composition: Composition | None) -> list[Scored]:
        guard = scorer.guard
        assert scorer.expected
        found = self.past.candidates(scorer.expected, guard)
        if not composition:
            return scorer.score(found)
        reply = composition.reply
        whole = reply and not any(guard.objection(sentence.text) for sentence in reply)
        if whole and self.past.in_language(reply, guard.analysis):
            found.append(self.past.candidate(reply, "trrgen"))
        ranked = scorer.score(found)
        if leaders := ranked[:RESCORED]:
            losses = composition.token_losses([each.candidate.sentences for each in leaders])
            ranked[:RESCORED] = map(with_bonus, leaders, TRRGEN_WEIGHT * (losses.max() - losses))
        return best_first(ranked)

    def usual(self, scorer: Scorer, pool: Sequence[Scored]) -> Scored | None:
        """Return the general reply that the team would most likely give, and that is safe here."""
        general = (
            each
            for each in pool
            if self.past.is_general(each.candidate) and each.wrong < TOO_RISKY[1]
        )
        ranked = sorted(general, key=lambda each: WRONG_COST * each.wrong - each.voice)
        return next((s for s in ranked if not scorer.assumes(s) and scorer.passes(s)), None)


def _passing(guard: Guard, candidates: Iterable[Candidate]) -> Draft | None:
    """Return the first that passes, of several forms of one reply."""
    for found in map(guard.check, candidates):
        if isinstance(found, Draft):
            return found
        if found is Reason.DECLINED:
            break
    return None


def _by_certainty(declared: Sequence[Draft]) -> tuple[list[Draft], list[Draft]]:
    doubtful = [draft for draft in declared if "unsure_match" in draft.checks]
    return [draft for draft in declared if draft not in doubtful][:MAX_DECLARED], doubtful


def _first(*sources: Iterable[Draft]) -> list[Draft]:
    """Take drafts in order until there are enough, skipping a text that is already there."""
    distinct: dict[str, Draft] = {}
    for source in sources:
        for draft in source:
            distinct.setdefault(draft.text, draft)
    return list(distinct.values())[:MAX_DRAFTS]


def _finished(drafts: Sequence[Draft], analysis: Analysis, fix_failed: bool) -> list[Draft]:
    """Hold each confidence to the one before it: a plainer draft is safer, but not better."""
    finished: list[Draft] = []
    needs_care = bool(URGENT_FLAGS & {*analysis.flags})
    for draft in drafts:
        confidence = min(each.confidence for each in (*finished, draft))
        readiness = "check" if needs_care or fix_failed else draft.readiness
        checks = (*draft.checks, "fix_failed") if fix_failed else draft.checks
        changes = {"confidence": confidence, "readiness": readiness, "checks": checks}
        finished.append(draft.model_copy(update=changes))
    return finished
