"""Which source leads a review's three drafts, and which others get a place."""

from collections.abc import Iterable, Sequence

from reviewbot.drafting import kinds, starting
from reviewbot.drafting.choice import DRAFTS
from reviewbot.drafting.draft import Draft, Worded
from reviewbot.drafting.guards import Guards, checks
from reviewbot.drafting.own import Offer
from reviewbot.drafting.recall import THIN

STARTER_SAVES = 0.05


class Lineup:
    def __init__(self, guards: Guards, offer: Offer | None) -> None:
        self.guards, self.situation = guards, guards.situation
        self.offer = offer or Offer([], self.situation.language, familiar=False)
        spoken = (self.offer.language, self.situation.language, "en")
        self.language = next(filter(starting.library, spoken))  # of the starters
        self.kind = kinds.kind_of(self.situation)

    def drafts(self, saved: Sequence[Worded]) -> list[Draft]:
        grave = kinds.grave_kind(self.situation)
        sure = grave in self.situation.sure_of
        if self.situation.life_at_risk:
            chosen = _first(saved, self._starters(grave))
        else:
            follow_ups = self._follow_ups()[: DRAFTS - 1 - len(saved)]
            chosen = _first(saved, self._starters(grave)[:sure], follow_ups, self._usual())
            if grave and not sure:
                chosen = _first(chosen[: DRAFTS - 1], self._starters(grave), chosen)
        asked = self.situation.language
        if all(worded.language != asked for worded in chosen):
            kind = grave if self.situation.life_at_risk or sure else ""
            theirs = self._starters(kind or self.kind, asked) or self._general(asked)
            chosen = _first(chosen[: DRAFTS - 1], theirs, chosen)
        return [worded.draft for worded in chosen]

    def _usual(self) -> list[Worded]:
        offer = self.offer
        own = offer.drafts
        if offer.language == self.situation.language:
            own = sorted(own, key=lambda worded: worded.language != offer.language)
        thin = len(self.guards.voice.usable) < THIN
        # An answer in the wrong language is no lead, if a starter has the right one.
        mistaken = bool(own) and own[0].language != offer.language == self.situation.language
        leads = offer.familiar and not (mistaken and self.language == offer.language)
        if leads and not thin and len(own) == DRAFTS:
            return own
        starters = self._starters(self.kind) + self._general(self.language)
        if leads:
            return _first(own[: DRAFTS - thin], starters, own)
        return _first(starters[:1], own[:1], starters, own)

    def _follow_ups(self) -> list[Worded]:
        edited = self.situation.review.earlier
        return self._starters(kinds.follow_up_kind(self.situation)) if edited else []

    def _general(self, language: str) -> list[Worded]:
        general = (kinds.general_kind(self.situation), "unclear")
        return [worded for kind in general for worded in self._starters(kind, language)]

    def _starters(self, kind: str, language: str = "") -> list[Worded]:
        guards, language, found = self.guards, language or self.language, []
        for whole in starting.starters(kind, language, guards.voice.contacts):
            template = guards.trim(whole)
            if text := guards.finish(template, language):
                draft = Draft(
                    text=text, source="starter", confidence=STARTER_SAVES, checks=checks(template)
                )
                found.append((len(template) < len(whole), Worded(draft, language)))
        return [worded for _, worded in sorted(found, key=lambda entry: entry[0])]


def _first(*sources: Iterable[Worded]) -> list[Worded]:
    distinct: dict[str, Worded] = {}
    for source in sources:
        for worded in source:
            distinct.setdefault(worded.draft.text, worded)
    return list(distinct.values())[:DRAFTS]
