"""Drafts in the developer's own voice: recall and TRRGen propose, and three are chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from reviewbot.drafting.choice import Option, choose
from reviewbot.drafting.draft import Draft, Worded
from reviewbot.drafting.guards import Guards, checks
from reviewbot.drafting.habits import LanguageHabit
from reviewbot.drafting.recall import Match, Recall
from reviewbot.drafting.voice import Voice
from reviewbot.drafting.writer import Reading, Writer
from reviewbot.models.bundle import Bundle, Calibration
from reviewbot.triage.meanings import Meanings

JUDGED = 8  # the leading candidates that TRRGen scores
JUDGE = 0.025  # its say: more favours the developer's most typical wording over relevance


@dataclass(frozen=True)
class Offer:
    drafts: list[Worded]
    language: str  # in which the developer would answer
    familiar: bool  # the history has enough reviews like this one to lead with


class OwnVoice:
    """`meanings` has a row for each of the voice's pairs. With no bundle, recall works alone."""

    def __init__(self, voice: Voice, meanings: Meanings, bundle: Bundle | None) -> None:
        self.recall = Recall(voice, meanings)
        self.habit = LanguageHabit(voice, self.recall.repertoire.language)
        self.writer = Writer(bundle, voice) if bundle else None
        self.calibration = bundle.calibration if bundle else Calibration()

    def offers(self, guards: Sequence[Guards], meanings: Meanings) -> list[Offer]:
        situations = [each.situation for each in guards]
        matches = self.recall.match(situations, meanings)
        readings = (
            self.writer.read(situations, meanings.vectors) if self.writer else [None] * len(guards)
        )
        return [
            Offer(
                self._drafts(each, match, reading),
                self.habit.reply_language(match.language),
                match.familiar,
            )
            for each, match, reading in zip(guards, matches, readings, strict=True)
        ]

    def _drafts(self, guards: Guards, match: Match, reading: Reading | None) -> list[Worded]:
        language_of = self.recall.repertoire.language_of
        composed = reading.composed if reading else ()
        proposed = self.recall.propose(match, guards) or self.recall.last_resort(match, guards)
        if composed and self.recall.fits(composed, match):
            proposed.append(composed)
        allowed = list(filter(guards.allows, dict.fromkeys(proposed)))
        if not allowed:
            return []
        # Finishing is slow and seldom fails, so it is tried only on those that get far enough.
        text_of = cache(lambda template: guards.finish(template, language_of(template)))
        options = self.recall.options(allowed, match)
        ranked = sorted(options, key=lambda option: -option.score)
        leaders = list(islice((option for option in ranked if text_of(option.template)), JUDGED))
        if not leaders:
            return []
        if reading:
            options = _judged(ranked, leaders, reading)
        likely = self.recall.likely(match)
        drafts: dict[str, Worded] = {}  # by text, since shortening can make two the same
        for option in choose(options, likely, lambda option: text_of(option.template)):
            draft = Draft(
                text=text_of(option.template),
                source="trrgen" if option.template == composed else "history",
                confidence=self.calibration.confidence(likely.saving(option.words)),
                checks=checks(option.template),
            )
            drafts.setdefault(draft.text, Worded(draft, language_of(option.template)))
        return list(drafts.values())


def _judged(options: Sequence[Option], leaders: Sequence[Option], reading: Reading) -> list[Option]:
    """Raises the score of each leading option by how much likelier TRRGen finds it."""
    surprises = reading.surprise([option.template for option in leaders])
    raised = {
        option.template: replace(option, score=option.score + bonus)
        for option, bonus in zip(leaders, JUDGE * (surprises.max() - surprises), strict=True)
    }
    return [raised.get(option.template, option) for option in options]
