"""The guard's rules that hold for every review of one app: which sentences may be said at all."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING

from reviewbot.drafting.draft import DECLARED, Candidate, Check, Source
from reviewbot.drafting.places import Places
from reviewbot.drafting.retired import Kept, Retired
from reviewbot.drafting.statements import Withdrawn
from reviewbot.models.kinds import READABLE, Classified, Classify, Kind
from reviewbot.profile import Contacts, History
from reviewbot.reviews import Pair
from reviewbot.text.contacts import contacts_and_numbers, supplied
from reviewbot.text.editing import (
    is_formula,
    traits_of,
    without,
)
from reviewbot.text.language import foreign, language_of
from reviewbot.text.names import Names
from reviewbot.text.phrases import fold
from reviewbot.text.sentences import Sentences, adjacent, split
from reviewbot.text.traits import FORBIDDEN, NO_TRAITS, Trait, traits

if TYPE_CHECKING:
    from reviewbot.models.arrays import Floats

CHECKS: dict[Check, Trait] = {
    "promise": Trait.PROMISE,
    "fixed": Trait.FIXED,
    "price": Trait.PRICE,
    "version": Trait.VERSION,
    "date": Trait.DATE,
    "erases_data": Trait.REINSTALL | Trait.ERASES,
}
# What the developer's own current words may say, though no past reply is reused for it.
ALLOWED: dict[Source, Trait] = {
    "starter": Trait.FOLLOW_UP,  # for an edited review
    "saved": Trait.FOLLOW_UP,
    "issue": Trait.FOLLOW_UP | Trait.CLAIM,
}
# Any number, and any spelling of a host or an address, however odd its ending.
FIGURE = re.compile(r"\d+|[A-Za-z0-9-]+(?:(?:[.@。]|\W+(?:dot|\[at\])\W+)[a-z0-9-]{2,})+")
# A past sentence is set aside from this probability of a kind that is never reused, if it was used
# once, twice, or more often. What a team says again and again is seldom about one customer.
NEVER_REUSED_FROM = (0.12, 0.2, 0.3)
STANDING_PROMISE = 5  # uses
NAME_FROM = 0.5
FRAGMENT_FROM = 0.4


class Reason(StrEnum):
    """Why a text is not offered. Each value continues "It ..."."""

    PLEA = "asks for a higher rating, which the stores forbid"
    CLAIM = "claims what was done for one customer"
    STATUS = "states what held only for a while"
    SIGNATURE = "names or signs as one person of the team"
    UNREADABLE = "was used too seldom to trust in a language that reviewbot cannot read"
    FOLLOW_UP = "follows up on an earlier reply"
    PROMOTION = "promotes something, which the stores forbid"
    REFERENCE = "has one customer's reference number"
    PLACEHOLDER = "has a slot that is neither {name} nor one of the app's contacts"
    RETIRED = "says something that you retired or forbade"
    WITHDRAWN = "came from a saved answer, a known issue or an article"
    CONTACT = "has a link, address or number that you did not supply"
    NAME = "may name someone else"
    QUOTE = "copies the review"
    UNSUITABLE = "does not suit this review"
    EMPTY = "says nothing"
    UNTRUSTED = "repeats what a reply should not take from a review"
    LANGUAGE = "is in the wrong language"
    LENGTH = "is too long for the store"
    DECLINED = "was declined"


REASONS = {
    Kind.STATUS: Reason.STATUS,
    Kind.ONE_CUSTOMER: Reason.CLAIM,
    Kind.PROMOTION: Reason.PROMOTION,
    Kind.PLEA: Reason.PLEA,
    Kind.SIGNATURE: Reason.SIGNATURE,
}


def forbidden(sentence: str, source: Source = "history") -> Reason | None:
    """Find what no draft from this source may say, for any app."""
    found = traits(sentence, FORBIDDEN) & ~ALLOWED.get(source, NO_TRAITS)
    return next((Reason[str(trait.name)] for trait in found), None)


def checks(sentences: Sentences) -> tuple[Check, ...]:
    found = traits_of(sentences)
    return tuple(check for check, trait in CHECKS.items() if found & trait)


class SentenceFilter:
    """The rules that hold for every review of one app.

    Without `classify`, only patterns apply. That is enough to list contacts, but not to draft.
    """

    def __init__(self, history: History, classify: Classify | None) -> None:
        self.rules, self.classify = history.rules, classify
        self.names = Names(history.pairs, history.own_name)
        self.contacts = Contacts(history.rules)
        self.retired = Retired(history.rules, self.names.mask)
        self.kept, self.withdrawn = Kept(history.rules), Withdrawn(history.rules)
        self.supplied = _supplied(history)
        self.classified: dict[str, Classified] = {}
        self.uses: Counter[str] = Counter()
        self.places = Places(self.traits)
        self._past: dict[str, Reason | None] = {}
        self._read(history.pairs)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"classify": None}  # it has the models

    def _read(self, pairs: Iterable[Pair]) -> set[str]:
        """Count and classify the pairs' sentences, and return them."""
        uses: Counter[str] = Counter()
        for reply, count in Counter(map(self.masked, pairs)).items():
            sentences = [sentence.text for sentence in split(reply)]
            uses.update(dict.fromkeys(sentences, count))
            self.places.add(sentences, count)
        self.uses += uses
        self.read(uses)
        return set(uses)

    def masked(self, pair: Pair) -> str:
        """Return a past reply without its names, and with the developer's edits."""
        return self.kept.edited(self.names.masked[pair.reply.text])

    def vector(self, sentence: str) -> "Floats":
        self.read([sentence])
        return self.classified[sentence].vector

    def read(self, sentences: Iterable[str]) -> None:
        """Classify those that are new."""
        if self.classify and (new := sorted({*sentences} - self.classified.keys())):
            self.classified.update(zip(new, self.classify(new), strict=True))

    def traits(self, sentence: str) -> Trait:
        """Return what the patterns find, and in a past sentence what the classifier found too."""
        found = self.classified.get(sentence) if sentence in self.uses else None
        return traits(sentence) | found.traits if found else traits(sentence)

    def checks(self, sentences: Sentences) -> tuple[Check, ...]:
        """Leave out what was marked as fine, and a promise that the team makes all the time."""
        sentences = tuple(s for s in sentences if s.text not in self.kept)
        rare = checks(tuple(s for s in sentences if self.uses[s.text] < STANDING_PROMISE))
        return tuple(check for check in checks(sentences) if check != "promise" or check in rare)

    def after_status(self, reply: Sentences) -> set[str]:
        """Find the steps that rest on a status: "It is fixed. Please tell us if that is so." """
        stands = Trait.CONTACT_US | Trait.ASK_DEVICE | Trait.RESTART | Trait.REINSTALL
        return {
            text
            for before, text in adjacent(reply)
            if before and text in self.classified and self.objection(before) is Reason.STATUS
            if self.classified[text].kinds.argmax() in (Kind.NEXT_STEP, Kind.FRAGMENT)
            if not self.traits(text) & stands and text not in self.kept
        }

    def without(self, reply: Sentences, unwanted: Callable[[str], object]) -> Sentences:
        """Remove the unwanted sentences, and those that make no sense without them."""
        kept = without(reply, unwanted, self._is_fragment)
        invites = Trait.CONTACT_US | Trait.QUESTION
        if len(kept) == len(reply) or any(self.traits(s.text) & invites for s in kept):
            return kept
        # With no invitation left, neither "We look forward to it" nor "We can then help" stands.
        follow = {b for a, b in adjacent(reply) if a and Trait.CONTACT_US in self.traits(a)}

        def dangles(text: str) -> bool:
            found = self.traits(text)
            stands = found & (Trait.PLEASANTRY | Trait.REGRET) or is_formula(text)
            return Trait.AWAIT in found or (text in follow and not stands)

        return without(kept, dangles, self._is_fragment)

    def learn(self, new: Sequence[Pair], history: History) -> Callable[[str], bool]:
        """Add new pairs. Return a test for the old texts that must be filtered again."""
        known_names, known_contacts = set(self.names.as_name), self.supplied
        self.names.learn(new)
        self.supplied = _supplied(history)
        new_names = set(self.names.as_name) - known_names
        rare = {text for text, count in self.uses.items() if count < len(NEVER_REUSED_FROM)}
        changed = new_names | set(map(fold, rare & self._read(new)))

        def outdated(text: str) -> bool:
            folded = fold(text)
            return self.supplied != known_contacts or any(part in folded for part in changed)

        self._past = {text: reason for text, reason in self._past.items() if not outdated(text)}
        return outdated

    def objection(self, sentence: str, candidate: Candidate | None = None) -> Reason | None:
        """Say why a sentence may never be offered. With no candidate, it is a past reply's."""
        if candidate and not self._is_past(sentence, candidate):
            return self._objection(sentence, candidate.source, candidate.evidence, candidate.names)
        if sentence not in self._past:
            self._past[sentence] = self._objection_to_past(sentence)
        return self._past[sentence]

    def _objection_to_past(self, sentence: str) -> Reason | None:
        if sentence in self.kept:
            retired = self.retired.has_sentence(sentence) or self.contacts.cleared_in(sentence)
            return Reason.RETIRED if retired else None
        if sentence in self.withdrawn:
            return Reason.WITHDRAWN
        by_pattern = self._objection(sentence, "history", "", self.names)
        return by_pattern or self._objection_to_kind(sentence)

    def _is_past(self, sentence: str, candidate: Candidate) -> bool:
        if candidate.opening:  # the rest is the developer's or built in
            return sentence in self.uses and not candidate.is_opening(sentence)
        return candidate.source in ("history", "trrgen")

    def _is_fragment(self, sentence: str) -> bool:
        """Tell whether a past sentence means nothing without the one before it."""
        found = self.classified.get(sentence)
        return bool(found and found.kinds[Kind.FRAGMENT] >= FRAGMENT_FROM)

    def _objection_to_kind(self, sentence: str) -> Reason | None:
        if not (found := self.classified.get(sentence)):
            return None
        uses = min(self.uses[sentence], len(NEVER_REUSED_FROM))
        # A sign-off such as "Happy growing" looks like a signature, but has no room for a name.
        nameless = " " in sentence and sentence[0].isupper() and sentence[1:].islower()
        risk = found.never_reused - (found.kinds[Kind.SIGNATURE] if nameless else 0)
        if risk >= NEVER_REUSED_FROM[uses - 1]:
            return REASONS[found.worst_kind]
        if uses < len(NEVER_REUSED_FROM):
            if found.has_name >= NAME_FROM:
                return Reason.NAME
            if foreign(sentence, "en") and language_of(sentence) not in READABLE:
                return Reason.UNREADABLE
        return None

    def _objection(
        self, sentence: str, source: Source, evidence: str, names: Names | None
    ) -> Reason | None:
        if reason := forbidden(sentence, source):
            return reason
        if self.retired.has_sentence(sentence) or self.contacts.cleared_in(sentence):
            return Reason.RETIRED
        chosen = source in DECLARED or source == "completion" or sentence in self.kept
        if self.classify and not chosen and self.retired.has_rewording(sentence, self.vector):
            return Reason.RETIRED
        if self.unsupplied(sentence, evidence):
            return Reason.CONTACT
        # A model can invent any figure, or use a real one in the wrong place.
        if source == "llm" and {*FIGURE.findall(sentence)} - {*FIGURE.findall(evidence)}:
            return Reason.CONTACT
        return Reason.NAME if names and names.stranger_in(sentence) else None

    def unsupplied(self, text: str, evidence: str) -> bool:
        return bool(contacts_and_numbers(text) - contacts_and_numbers(evidence) - self.supplied)


def _supplied(history: History) -> frozenset[str]:
    stated = [*history.profile.contacts.values(), history.profile.sign_off or ""]
    stated += history.rules.kept.values()
    return supplied(history.pairs).union(*map(contacts_and_numbers, stated))
