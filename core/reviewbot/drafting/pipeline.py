"""The one drafting pipeline: recall and TRRGen propose, the guards filter, and three are chosen."""

from collections.abc import Sequence
from dataclasses import replace

from reviewbot.drafting.choice import Option, choose
from reviewbot.drafting.draft import Draft
from reviewbot.drafting.guards import Guards, checks
from reviewbot.drafting.recall import Match, Recall
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.drafting.writer import Reading, Writer
from reviewbot.errors import ReviewbotError
from reviewbot.models.bundle import Bundle, Calibration
from reviewbot.models.encoder import Floats
from reviewbot.reviews import Review

JUDGED = 8  # the leading candidates that TRRGen scores
JUDGE = 0.025  # its say: more favours the developer's most typical wording over relevance


class Drafter:
    """`vectors` has a row for each of the voice's pairs. With no bundle, recall works alone."""

    def __init__(self, voice: Voice, vectors: Floats, bundle: Bundle | None) -> None:
        if not voice.sentences:
            raise ReviewbotError(
                f"No past reply of {voice.history.profile.app} is safe to reuse: each is about one "
                "customer, may hold a name, follows up, or asks for stars. Import more replies."
            )
        self.voice = voice
        self.recall = Recall(voice, vectors)
        self.writer = Writer(bundle, voice) if bundle else None
        self.calibration = bundle.calibration if bundle else Calibration()

    def draft(self, reviews: Sequence[Review], vectors: Floats) -> list[list[Draft]]:
        situations = [Situation.of(*both) for both in zip(reviews, vectors, strict=True)]
        matches = self.recall.match(situations, vectors)
        readings = self.writer.read(situations, vectors) if self.writer else [None] * len(reviews)
        return [self._answer(*parts) for parts in zip(situations, matches, readings, strict=True)]

    def _answer(self, situation: Situation, match: Match, reading: Reading | None) -> list[Draft]:
        guards = Guards(self.voice, situation)
        composed = reading.composed if reading else ()
        proposed = self.recall.propose(match, guards) or self.recall.last_resort(match, guards)
        if composed and self.recall.fits(composed, match):
            proposed.append(composed)
        texts = {template: text for template in proposed if (text := guards.finish(template))}
        if not texts:
            return []
        options = self.recall.options(list(texts), match)
        likely = self.recall.likely(match)
        drafts: dict[str, Draft] = {}  # by text, since shortening can make two the same
        for option in choose(_judged(options, reading) if reading else options, likely):
            draft = Draft(
                text=texts[option.template],
                source="trrgen" if option.template == composed else "history",
                confidence=self.calibration.confidence(likely.saving(option.words)),
                checks=checks(option.template),
            )
            drafts.setdefault(draft.text, draft)
        return list(drafts.values())


def _judged(options: Sequence[Option], reading: Reading) -> list[Option]:
    """Raises the score of each leading option by how much likelier TRRGen finds it."""
    ranked = sorted(options, key=lambda option: -option.score)
    surprises = reading.surprise([option.template for option in ranked[:JUDGED]])
    for place, surprise in enumerate(surprises):
        bonus = JUDGE * (surprises.max() - surprise)
        ranked[place] = replace(ranked[place], score=ranked[place].score + bonus)
    return ranked
