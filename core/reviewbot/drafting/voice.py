"""A developer's past replies, cut down to what is safe to say to someone else."""

from functools import cached_property

from reviewbot.drafting.editing import Template, tidy, without
from reviewbot.reviews import History
from reviewbot.text.contacts import particulars, supplied
from reviewbot.text.names import Names
from reviewbot.text.tokens import split
from reviewbot.text.traits import FORBIDDEN, Trait, traits


class Voice:
    def __init__(self, history: History) -> None:
        self.history = history
        self.names = Names(history)
        self.supplied = supplied(history.pairs)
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
        return without(tidy(sentences), self.objection)

    def objection(self, sentence: str) -> str | None:
        """Why a masked sentence may never be offered, if there is a reason."""
        if sentence not in self._objections:
            self._objections[sentence] = self._object(sentence)
        return self._objections[sentence]

    def _object(self, sentence: str) -> str | None:
        if forbidden := traits(sentence, FORBIDDEN):
            return str(forbidden.name).lower()
        if particulars(sentence) - self.supplied:
            return "contact"
        return "name" if self.names.stranger_in(sentence) else None
