"""The last word on whether a candidate may be shown for a review, and in what form."""

from functools import cache

from reviewbot.drafting.draft import Check
from reviewbot.drafting.editing import Template, fit, traits_of, until
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.text.contacts import particulars
from reviewbot.text.traits import Trait

CHECKS: dict[Check, Trait] = {
    "promise": Trait.PROMISE,
    "fixed": Trait.FIXED,
    "price": Trait.PRICE,
    "version": Trait.VERSION,
    "date": Trait.DATE,
    "erases_data": Trait.REINSTALL | Trait.ERASES,
}


def checks(template: Template) -> tuple[Check, ...]:
    found = traits_of(template)
    return tuple(check for check, trait in CHECKS.items() if found & trait)


class Guards:
    def __init__(self, voice: Voice, situation: Situation) -> None:
        self.voice, self.situation = voice, situation
        self.bars = cache(situation.bars)
        self.name = voice.names.first_name(situation.review.author)

    def allows(self, template: Template) -> bool:
        return bool(template) and all(
            sentence.text in self.voice.sentences and not self.bars(sentence.text)
            for sentence in template
        )

    def salvage(self, template: Template) -> Template:
        """The part of a reply before its first sentence that this review rules out."""
        return until(template, self.bars)

    def finish(self, template: Template) -> str:
        """The text to show, or nothing."""
        if not self.allows(template):
            return ""
        text = fit(template, self.name, self.situation.review.marketplace.limit)
        # Checked once more, since joining sentences could run two harmless parts into a contact.
        return text if particulars(text) <= self.voice.supplied else ""
