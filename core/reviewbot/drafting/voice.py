"""A developer's past replies, cut down to what is safe to say to someone else."""

import copy
from collections.abc import Set

from reviewbot.drafting.editing import Template, tidy, without
from reviewbot.drafting.retirement import Retirement
from reviewbot.reviews import RECENT_PAIRS, History
from reviewbot.text.contacts import particulars
from reviewbot.text.names import Names
from reviewbot.text.phrases import fold
from reviewbot.text.supplied import supplied
from reviewbot.text.tokens import split
from reviewbot.text.traits import FORBIDDEN, Trait, traits

FEW = 0.02  # the share of new pairs that can be added to a voice


class Voice:
    """`trusted` holds words that are known to be no one's name."""

    def __init__(self, history: History, trusted: Set[str] = frozenset()) -> None:
        self.names = Names(history, trusted)
        self.retirement = Retirement(history.rules, self.names.mask)
        self.contacts = self.retirement.contacts
        self.supplied = frozenset[str]()
        self._objections: dict[str, str | None] = {}
        self._cleaned: dict[str, Template] = {}
        self._take(history)

    def grown(self, history: History) -> "Voice | None":
        """The voice of a long history that has a few more pairs, without reading it all again.
        This one is then spent. None if anything else has changed."""
        old, kept = self.history.pairs, set(history.pairs)
        known = set(old)
        new = [pair for pair in history.pairs if pair not in known]
        staying = old[len(new) if len(history.pairs) == RECENT_PAIRS else 0 :]
        if history.rules != self.history.rules or len(new) > FEW * len(old) or {*staying} - kept:
            return None
        voice, suspects = copy.copy(self), set(self.names.as_name)
        voice.names.learn(new)
        # A new name may stand in an old sentence too.
        if named := set(voice.names.as_name) - suspects:
            voice._objections = {s: o for s, o in self._objections.items() if not _holds(s, named)}
            voice._cleaned = {m: t for m, t in self._cleaned.items() if not _holds(m, named)}
        voice._take(history)
        return voice

    def _take(self, history: History) -> None:
        self.history = history
        stated = [*history.profile.contacts.values(), history.profile.sign_off or ""]
        if (found := supplied(history.pairs).union(*map(particulars, stated))) != self.supplied:
            self.supplied, self._objections, self._cleaned = found, {}, {}
        masked = [self.names.masked[pair.reply.text] for pair in history.pairs]
        self._cleaned.update({text: self._clean(text) for text in {*masked} - self._cleaned.keys()})
        self.templates = [self._cleaned[text] for text in masked]
        self.usable = [place for place, template in enumerate(self.templates) if template]
        # Every sentence that a draft may hold.
        self.sentences = frozenset(s.text for template in set(self.templates) for s in template)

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


def _holds(text: str, names: Set[str]) -> bool:
    folded = fold(text)
    return any(name in folded for name in names)
