"""The last word on whether a candidate may be shown for a review, and in what form."""

from collections.abc import Set
from functools import cache

from reviewbot.drafting.draft import Check
from reviewbot.drafting.editing import Template, fit, traits_of, until, without
from reviewbot.drafting.signing import body_of, suits
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.reviews import reply_length
from reviewbot.text.contacts import particulars
from reviewbot.text.language import foreign
from reviewbot.text.traits import SMILES, Trait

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
        """Whether it is made of the developer's sentences, and each suits this review."""
        return bool(template) and all(
            sentence.text in self.voice.sentences and not self.bars(sentence.text)
            for sentence in template
        )

    def salvage(self, template: Template) -> Template:
        """The part of a reply before its first sentence that this review rules out."""
        return until(template, self.bars)

    def trim(self, template: Template) -> Template:
        """For a text from outside the history: what remains without the sentences ruled out."""
        return without(template, lambda text: self.bars(text) or self.voice.withdrawn(text))

    def finish(self, template: Template, language: str, supplied: Set[str] = frozenset()) -> str:
        """The text to show, or nothing. `supplied` adds to the contacts that it may hold."""
        if not template or self.voice.retirement.bars_whole(template):
            return ""
        if any(foreign(sentence.text, language) for sentence in template):
            return ""
        text = self._signed(
            tuple(s._replace(text=self._current(s.text)) for s in template), language
        )
        # Checked once more, since joining sentences could run two harmless parts into a contact.
        safe = particulars(text) - supplied <= self.voice.supplied
        return text if safe and text not in self.situation.review.declined else ""

    def sober(self, text: str) -> str:
        return SMILES.sub("", text) if Trait.CHEER in self.situation.barred else text

    def _current(self, sentence: str) -> str:
        return self.sober(self.voice.contacts.current(sentence))

    def _signed(self, template: Template, language: str) -> str:
        rules, limit = self.voice.history.rules, self.situation.review.marketplace.limit
        if (sign_off := rules.profile.sign_off) is None:
            return fit(template, self.name, limit)
        body = body_of(template, rules)
        if sign_off and suits(sign_off, language) and not self.bars(sign_off):
            ending = (body[-1].gap if body != template else "\n") + self._current(sign_off)
            if text := fit(body, self.name, limit - reply_length(ending)):
                return text + ending
        return fit(body, self.name, limit)
