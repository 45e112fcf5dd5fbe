"""Decides on every text that reaches a user: drafts, completions and tailored drafts.

`Guard.check` is the way in. It applies the app's `SentenceFilter`, then what this review rules out.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import StrEnum
from functools import cache, lru_cache, reduce
from importlib.resources import files
from operator import or_
from typing import TYPE_CHECKING

from reviewbot.drafting.draft import DECLARED, Candidate, Check, Draft, Source
from reviewbot.drafting.places import Places
from reviewbot.drafting.retired import Kept, Retired
from reviewbot.drafting.statements import Withdrawn, is_own
from reviewbot.issues import has_version, version_parts, versions_in
from reviewbot.models.kinds import READABLE, Classified, Classify, Kind
from reviewbot.profile import Contacts, History
from reviewbot.reviews import Pair, Review, Store, normalised, reply_length
from reviewbot.text.contacts import contacts_and_numbers, supplied
from reviewbot.text.editing import (
    fill,
    fit,
    is_formula,
    sign_off_suits,
    traits_of,
    without,
    without_sign_off,
    without_smiles,
)
from reviewbot.text.language import foreign, language_of
from reviewbot.text.lexicon import is_first_name
from reviewbot.text.names import Names
from reviewbot.text.phrases import fold, says
from reviewbot.text.sentences import Sentence, Sentences, adjacent, join, split
from reviewbot.text.traits import FORBIDDEN, NO_TRAITS, Trait, stars_named, traits
from reviewbot.triage.analysis import Analysis, Tone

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
HARMFUL = Trait.REINSTALL | Trait.ERASES | Trait.CHEER
MOODS = Trait.DELIGHT | Trait.CHEER
# What the developer's own current words may say, though no past reply is reused for it.
ALLOWED: dict[Source, Trait] = {
    "starter": Trait.FOLLOW_UP,  # for an edited review
    "saved": Trait.FOLLOW_UP,
    "issue": Trait.FOLLOW_UP | Trait.CLAIM,
}
# Any number, and any spelling of a host or an address, however odd its ending.
FIGURE = re.compile(r"\d+|[A-Za-z0-9-]+(?:(?:[.@。]|\W+(?:dot|\[at\])\W+)[a-z0-9-]{2,})+")
STORE_NAMES = {
    Store.PLAY: re.compile(
        r"(?i)google[ -]?play|play[ -]?(?:store|market|pass)|play\.google\.|гугл\W?пле"
        r"|пле[йи]\W?маркет|플레이\s?스토어|구글\s?플레이|play\s?ストア|プレイストア"
    ),
    # In lower case, "app store" is also said of Google's.
    Store.APP_STORE: re.compile(
        r"App[ -]?Store|(?i:apple[ -]?(?:app[ -]?)?store|itunes|testflight|apple[ -]id|apple\.com)"
    ),
}
SHORTEST_QUOTE = 25  # characters; a shorter sentence may match the review by chance
# A past sentence is set aside from this probability of a kind that is never reused, if it was used
# once, twice, or more often. What a team says again and again is seldom about one customer.
NEVER_REUSED_FROM = (0.12, 0.2, 0.3)
SURE_MATCH = 0.6  # the chance that declared words are for this review, from which they are "Ready"
STANDING_PROMISE = 5  # uses
NAME_FROM = 0.5
FRAGMENT_FROM = 0.4
VAGUE_FROM = 0.25  # the probability that a review names no problem, from which a reply may ask
OPENING = re.compile(
    r"(?:Sorry that|Glad that|Thanks for (?:suggesting|asking))(?: [A-Za-z',/-]+)+\."
)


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


def opening_objection(text: str, review: Review) -> Reason | None:
    """Check what a model wrote from a review, whose author may have tried to steer it."""
    if not OPENING.fullmatch(text):
        return Reason.EMPTY
    # Only listed words pass, so no name, insult or accusation does, nor "we", which admits a fault.
    used = {word.removesuffix("'s").rstrip("'") for word in re.split("[ ,/.-]+", text)[1:-1]}
    if used - _opening_words() or says("orders", review.clipped):
        return Reason.UNTRUSTED
    # Some names are ordinary words too.
    named = {*re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", review.clipped), *review.author.split()}
    if any(len(name) > 2 and name.lower() in used and is_first_name(name) for name in named):
        return Reason.NAME
    claims = traits(text) & (FORBIDDEN | Trait.PROMISE | Trait.PRICE)
    return Reason.UNTRUSTED if claims else None


@cache
def _opening_words() -> frozenset[str]:
    return frozenset((files("reviewbot.drafting") / "opening-words.txt").read_text().split())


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


class Guard:
    """The guard for one review. `declined` holds drafts that the user has seen and refused."""

    def __init__(
        self,
        sentence_filter: SentenceFilter,
        analysis: Analysis,
        declined: Collection[str] = (),
        has_fix: bool = False,
    ) -> None:
        self.filter, self.analysis, self.declined = sentence_filter, analysis, declined
        self.review = analysis.review
        self.name = sentence_filter.names.first_name(self.review.author)
        self._serious = _is_serious(analysis)
        self.ruled_out = ruled_out = _ruled_out_by(analysis) | (
            Trait.UPDATE if has_fix else NO_TRAITS
        )
        self._ruled_out_for: dict[Source, Trait] = {
            # The developer chose these words for such reviews, apology and referral included.
            "saved": ruled_out & (HARMFUL | Trait.DELIGHT | Trait.FEW_STARS),
            "issue": ruled_out & (HARMFUL | Trait.DELIGHT | Trait.FEW_STARS),
            "article": ruled_out & (HARMFUL | Trait.DELIGHT | Trait.CONTACT_US),
            # A sentence that the developer has begun is their choice, unless it could do harm.
            "completion": ruled_out & (HARMFUL | Trait.DELIGHT if analysis.flags else HARMFUL),
        }
        self.rules_out = cache(self._rules_out)

    def check(self, candidate: Candidate) -> Draft | Reason:
        """Return the candidate as it may be shown, without its faulty sentences, or say why not."""
        sentences = candidate.sentences
        if not sentences:
            return Reason.EMPTY
        if self.filter.retired.has_reply(sentences):
            return Reason.RETIRED
        opening = candidate.opening
        written = opening and opening.risk is not None
        if opening and written and (refusal := opening_objection(opening.text, self.review)):
            return refusal
        if candidate.source == "saved":  # it may have been written for one reviewer
            sentences = tuple(split(self.filter.names.mask_addressees(join(sentences))))
            if self._has_named_fix(sentences):
                return Reason.UNSUITABLE
        # In a completion, all but the last sentence is the developer's own typing.
        judged = sentences[-1:] if candidate.source == "completion" else sentences
        faults = {s.text: reason for s in judged if (reason := self.objection(s.text, candidate))}
        sentences = self.filter.without(sentences, faults.get)
        declared = candidate.source in DECLARED
        hollow = declared and any(map(is_own, faults)) and not any(is_own(s) for s, _ in sentences)
        if faults and (not sentences or hollow or candidate.source == "completion" or opening):
            return next(iter(faults.values()))

        if candidate.source == "completion":
            text = candidate.evidence + self._strip_emoji(candidate.addition)
        elif not declared and any(foreign(s.text, candidate.language) for s in sentences):
            return Reason.LANGUAGE
        else:
            text = self._finish(sentences, candidate)
        if not 0 < reply_length(text) <= self.review.store.limit:
            return Reason.LENGTH
        if opening and self._current(fill((Sentence(opening.worded),), ""))[-15:] not in text:
            return Reason.LENGTH  # it was dropped to make room
        # Checked again, since joining two harmless parts can make a contact.
        if self.filter.unsupplied(text, candidate.evidence):
            return Reason.CONTACT
        if text in self.declined:
            return Reason.DECLINED
        sure = declared and candidate.confidence >= SURE_MATCH
        found = candidate.checks if declared else self.filter.checks(sentences)
        return Draft(
            text=text,
            source=candidate.source,
            confidence=candidate.confidence,
            checks=found,
            readiness="ready" if sure and not found else "check",
            origin=candidate.origin,
            language=candidate.language,
        )

    def objection(self, sentence: str, candidate: Candidate | None = None) -> Reason | None:
        """Say why `check` would leave a sentence out. With no candidate, it is a past reply's."""
        source = candidate.source if candidate else "history"
        if self.rules_out(sentence, source):
            return Reason.UNSUITABLE
        if source == "llm" and self._quotes_review(sentence):
            return Reason.QUOTE
        return self.filter.objection(sentence, candidate)

    def _rules_out(self, sentence: str, source: Source) -> bool:
        wrong_stars = stars_named(sentence) not in (None, self.review.rating)
        ruled_out = self._ruled_out_for.get(source, self.ruled_out)
        if source in DECLARED and is_own(sentence):  # "Good news: it is fixed" is no mere cheer
            ruled_out &= ~MOODS
        wrong_store = _stores_named(sentence) not in ((), (self.review.store,), tuple(Store))
        return wrong_stars or wrong_store or bool(self.filter.traits(sentence) & ruled_out)

    def _has_named_fix(self, sentences: Sentences) -> bool:
        """Tell whether they point to a version that this reviewer has already."""
        if not (named := versions_in(join(sentences))):
            return False
        self.filter.read(text for text, _ in sentences)
        found = (traits(s) | self.filter.classified[s].traits for s, _ in sentences)
        points = any(each & (Trait.FIXED | Trait.UPDATE) for each in found)
        return points and bool(has_version(self.review, max(named, key=version_parts)))

    def _quotes_review(self, sentence: str) -> bool:
        long = len(sentence) > SHORTEST_QUOTE
        return long and normalised(sentence) in normalised(self.review.text)

    def _finish(self, sentences: Sentences, candidate: Candidate) -> str:
        """Put in the current contacts, the name and the sign-off. Return "" if it is too long."""
        sentences = tuple(s._replace(text=self._current(s.text)) for s in sentences)
        rules, limit = self.filter.rules, self.review.store.limit
        if (sign_off := rules.profile.sign_off) is None:
            return fit(sentences, self.name, limit)
        body = without_sign_off(sentences, rules.former_sign_offs)
        wanted = sign_off and sign_off_suits(sign_off, candidate.language)
        if wanted and not self.rules_out(sign_off, candidate.source):
            ending = (body[-1].gap if body != sentences else "\n") + self._current(sign_off)
            if text := fit(body, self.name, limit - reply_length(ending)):
                return text + ending
        return fit(body, self.name, limit)

    def _current(self, sentence: str) -> str:
        return self._strip_emoji(self.filter.contacts.current(sentence))

    def _strip_emoji(self, text: str) -> str:
        return without_smiles(text) if self._serious else text


@lru_cache(maxsize=100_000)
def _stores_named(sentence: str) -> tuple[Store, ...]:
    return tuple(store for store in Store if STORE_NAMES[store].search(sentence))


def _is_serious(analysis: Analysis) -> bool:
    flags = analysis.flags
    return bool(set(flags) - {"edited"} or (flags and analysis.tone is not Tone.PRAISE))


def _ruled_out_by(analysis: Analysis) -> Trait:
    """Never ask for what the reviewer has said, nor advise what they have done."""
    text, flags, facts = analysis.review.clipped, analysis.flags, analysis.facts
    lost_data = says("lost_data", text) or analysis.subject in ("lost_data", "lost_progress")
    reinstalled = "reinstalled" in facts or says("reinstalled", text)
    wrote = analysis.complaint_probability > 0.5 and says("wrote_already", text)
    rules = (
        (analysis.complains, Trait.DELIGHT),
        (analysis.tone is Tone.COMPLAINT, Trait.CHEER),
        (_is_serious(analysis), Trait.DELIGHT | Trait.CHEER),
        (analysis.tone is Tone.PRAISE and not flags, Trait.REGRET),
        (analysis.review.rating not in (1, 2, 3), Trait.FEW_STARS),
        (wrote or "already_contacted" in flags, Trait.CONTACT_US),
        (reinstalled or lost_data, Trait.REINSTALL | Trait.ERASES),
        (reinstalled or "restarted" in facts, Trait.RESTART),
        (reinstalled or "updated" in facts, Trait.UPDATE),
        ("device" in facts, Trait.ASK_DEVICE),
        ("error" in facts, Trait.ASK_ERROR),
        (analysis.vagueness < VAGUE_FROM, Trait.ASK_WHAT),
    )
    return reduce(or_, (trait for applies, trait in rules if applies), NO_TRAITS)
