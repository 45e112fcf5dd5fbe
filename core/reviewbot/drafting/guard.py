"""Decides on every text that reaches a user: drafts, completions and tailored drafts.

`Guard.check` is the way in. It applies the app's `SentenceFilter`, then what this review rules out.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache, reduce
from importlib.resources import files
from operator import or_

from reviewbot.drafting.draft import DECLARED, Candidate, Draft, Source
from reviewbot.drafting.sentence_filter import Reason, SentenceFilter
from reviewbot.drafting.statements import is_own
from reviewbot.issues import has_version, version_parts, versions_in
from reviewbot.reviews import Review, Store, normalised, reply_length
from reviewbot.text.editing import (
    fill,
    fit,
    sign_off_suits,
    without_sign_off,
    without_smiles,
)
from reviewbot.text.language import foreign
from reviewbot.text.lexicon import is_first_name
from reviewbot.text.phrases import says
from reviewbot.text.sentences import Sentence, Sentences, join, split
from reviewbot.text.traits import FORBIDDEN, NO_TRAITS, Trait, stars_named, traits
from reviewbot.triage.analysis import Analysis, Tone

HARMFUL = Trait.REINSTALL | Trait.ERASES | Trait.CHEER
MOODS = Trait.DELIGHT | Trait.CHEER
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
SURE_MATCH = 0.6  # the chance that declared words are for this review, from which they are "Ready"
VAGUE_FROM = 0.25  # the probability that a review names no problem, from which a reply may ask
OPENING = re.compile(
    r"(?:Sorry that|Glad that|Thanks for (?:suggesting|asking))(?: [A-Za-z',/-]+)+\."
)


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
