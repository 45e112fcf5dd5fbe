"""The one drafting pipeline: saved answers, the developer's voice and starters, all guarded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reviewbot.completion.completer import Completer
from reviewbot.drafting.answer_text import template_of
from reviewbot.drafting.draft import Draft, Worded
from reviewbot.drafting.editing import fill
from reviewbot.drafting.guards import Guards, checks
from reviewbot.drafting.lineup import Lineup
from reviewbot.drafting.own import OwnVoice
from reviewbot.drafting.saved import SavedAnswers
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.models.bundle import Bundle
from reviewbot.text.contacts import particulars
from reviewbot.text.language import language_of
from reviewbot.text.traits import Trait
from reviewbot.triage.findings import Finding
from reviewbot.triage.meanings import Meanings

MOST_SAVED = 2  # a review may raise two problems


class Drafter:
    """`meanings` has a row for each of the voice's pairs."""

    def __init__(self, voice: Voice, meanings: Meanings, bundle: Bundle | None) -> None:
        self.voice = voice
        self.own = OwnVoice(voice, meanings, bundle) if voice.usable else None
        self.completer = Completer(voice, self.own) if self.own else None
        self.saved: SavedAnswers | None = None

    def rehearse(self) -> None:
        """For a server, whose first requests should be as quick as the rest."""
        if self.own and self.completer:
            self.own.recall.rehearse()
            for named in (False, True):
                self.completer.ngrams(named)

    def draft(self, findings: Sequence[Finding]) -> list[list[Draft]]:
        guards = [Guards(self.voice, Situation.of(finding)) for finding in findings]
        offers = (
            self.own.offers(guards, Meanings.of(findings)) if self.own else [None] * len(findings)
        )
        return [
            Lineup(each, offer).drafts(list(islice(self._saved(finding, each), MOST_SAVED)))
            for finding, each, offer in zip(findings, guards, offers, strict=True)
        ]

    def _saved(self, finding: Finding, usual: Guards) -> Iterator[Worded]:
        if not (self.saved and self.saved.answers):
            return
        # The developer chose these words for such reviews, apology and referral included.
        barred = usual.situation.barred & ~(Trait.CONTACT_US | Trait.REGRET)
        guards = Guards(self.voice, replace(usual.situation, barred=barred))
        for answer, likeness in self.saved.matching(finding, usual.situation.tone):
            template = guards.trim(template_of(answer.text, self.voice.contacts))
            language = language_of(fill(template, ""))
            if text := guards.finish(template, language, particulars(answer.text)):
                confidence = round(min(1, likeness), 3)
                draft = Draft(
                    text=text, source="saved", confidence=confidence, checks=checks(template)
                )
                yield Worded(draft, language)
