"""A developer's past replies, cut down to what is safe to say to someone else."""

from collections.abc import Set
from functools import cached_property

from reviewbot.drafting.editing import Template, tidy, without
from reviewbot.drafting.facts import Contacts
from reviewbot.drafting.retirement import Retirement
from reviewbot.reviews import History
from reviewbot.text.contacts import particulars
from reviewbot.text.names import Names
from reviewbot.text.supplied import supplied
from reviewbot.text.tokens import split
from reviewbot.text.traits import FORBIDDEN, Trait, traits


class Voice:
    """`trusted` holds words that are known to be no one's name."""

    def __init__(self, history: History, trusted: Set[str] = frozenset()) -> None:
        self.history = history
        self.names = Names(history, trusted)
        self.contacts = Contacts(history.rules)
        self.retirement = Retirement(history.rules, self.names.mask)
        stated = [*history.profile.contacts.values(), history.profile.sign_off or ""]
        self.supplied = supplied(history.pairs).union(*map(particulars, stated))
        self._objections: dict[str, str | None] = {}
        cleaned = {masked: self._clean(masked) for masked in set(self.names.masked.values())}
        self.templates = [cleaned[self.names.masked[pair.reply.text]] for pair in history.pairs]
        self.usable = [place for place, template in enumerate(self.templates) if template]

    @cached_property
    def sentences(self) -> frozenset[str]:
        """Every sentence that a draft may hold."""
        return frozenset(s.text for template in set(self.templates) for s in template)

    def _clean(self, masked: str) -> Template:
        sentences = tuple(split(masked))
        for place, sentence in enumerate(sentences):
            if Trait.FOLLOW_UP in traits(sentence.text, FORBIDDEN):
                sentences = sentences[:place]  # the rest belongs to that conversation
                break
        if self.retirement.bars_whole(sentences):
            return ()
        return without(tidy(sentences), self.objection)

    def withdrawn(self, sentence: str) -> bool:
        """Whether the developer has retired it, forbidden a phrase in it or cleared its contact."""
        return self.retirement.bars(sentence) or self.contacts.cleared_in(sentence)

    def objection(self, sentence: str) -> str | None:
        """Why a masked sentence may never be offered, if there is a reason."""
        if sentence not in self._objections:
            self._objections[sentence] = self._object(sentence)
        return self._objections[sentence]

    def _object(self, sentence: str) -> str | None:
        if forbidden := traits(sentence, FORBIDDEN):
            return str(forbidden.name).lower()
        if self.withdrawn(sentence):
            return "withdrawn"
        if particulars(sentence) - self.supplied:
            return "contact"
        return "name" if self.names.stranger_in(sentence) else None
