"""A developer's past replies, cut down to what is safe to say again, and the habits they show."""

import re
from collections import Counter

import numpy as np

from reviewbot.drafting.sentence_filter import SentenceFilter
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Classify
from reviewbot.profile import RECENT_PAIRS, History, Profile
from reviewbot.text.contacts import contact_key, contacts_in
from reviewbot.text.editing import before_follow_up, fill, tidy, without_sign_off
from reviewbot.text.language import language_of
from reviewbot.text.phrases import fold, words
from reviewbot.text.sentences import Sentences, join, split, tokenize
from reviewbot.text.traits import Trait, traits

MAX_NEW_SHARE = 0.02  # with more new pairs than this, a voice is built again
LATELY = 200  # replies
MAX_CONTACTS = 6
USUAL_LINK = 0.05  # the share of replies that a link needs, unless it is an invitation to write
SIGNED = 0.8  # the share of replies that must end alike, since the sign-off goes on every draft
SHORTEST_REVIEW = 25  # characters; a shorter text's language is a guess


def ages(count: int, unit: int = 150) -> Floats:
    """Return the age of each pair, oldest first: 0 for the newest, 1 at `unit` back, then slower.

    Teams change their wording, links and staff, so recent replies count most. Age counts replies
    and not days, which suits quiet and busy apps alike, and files with no dates.
    """
    return np.log2(1 + np.arange(count, dtype=np.float32)[::-1] / unit)


class Voice:
    def __init__(self, history: History, classify: Classify | None) -> None:
        self.filter = SentenceFilter(history, classify)
        self._cleaned: dict[str, Sentences] = {}
        self._read(history)

    def extend(self, history: History) -> bool:
        """Take in a few new pairs without reading all again. Return False if more has changed."""
        old, kept = self.history.pairs, set(history.pairs)
        known = set(old)
        new = [pair for pair in history.pairs if pair not in known]
        staying = old[len(new) if len(history.pairs) == RECENT_PAIRS else 0 :]
        too_many = len(new) > MAX_NEW_SHARE * len(old)
        if history.rules != self.history.rules or too_many or {*staying} - kept:
            return False
        outdated = self.filter.learn(new, history)
        self._cleaned = {text: reply for text, reply in self._cleaned.items() if not outdated(text)}
        self._read(history)
        return True

    def _read(self, history: History) -> None:
        self.history = history
        masked = list(map(self.filter.masked, history.pairs))
        self._cleaned.update({text: self._clean(text) for text in {*masked} - self._cleaned.keys()})
        self.replies = [self._cleaned[text] for text in masked]  # empty where nothing is left
        self.usable = [index for index, reply in enumerate(self.replies) if reply]
        self.sentences = frozenset(s.text for reply in set(self.replies) for s in reply)

    def _clean(self, masked: str) -> Sentences:
        sentences = before_follow_up(tuple(split(masked)))
        if self.filter.retired.has_reply(sentences):
            return ()
        orphans = self.filter.after_status(sentences)
        return self.filter.without(
            tidy(sentences), lambda text: text in orphans or self.filter.objection(text)
        )


class LanguageHabit:
    """Whether the developer answers in the reviewer's language, or always in their own."""

    def __init__(self, voice: Voice, usual: str) -> None:
        self.usual = usual
        self.matched: dict[str, list[bool]] = {}
        for index in voice.usable[-2 * LATELY :]:
            review, reply = voice.history.pairs[index].review, fill(voice.replies[index], "")
            if len(review.text) < SHORTEST_REVIEW:
                continue
            if (asked := language_of(review.clipped)) != usual:
                self.matched.setdefault(asked, []).append(language_of(reply) == asked)

    def reply_language(self, asked: str) -> str:
        cases = self.matched.get(asked, [])
        if len(cases) < 3:
            cases = [case for seen in self.matched.values() for case in seen]
        return asked if sum(cases) > len(cases) / 2 else self.usual


def filled_profile(voice: Voice) -> Profile:
    """Return the profile, with what is not set taken from the history."""
    profile = voice.history.profile
    return profile.model_copy(
        update={
            "name": app_name(voice),
            "sign_off": _sign_off(voice) if profile.sign_off is None else profile.sign_off,
            "contacts": profile.contacts | _new_contacts(voice),
        }
    )


def app_name(voice: Voice) -> str:
    """Return the name that was set, else the commonest capitalised word in the package name."""
    history = voice.history
    found = Counter(
        token.text
        for sentence in voice.sentences
        for token in tokenize(sentence)[1:]
        if token.capitalised and len(token.text) > 3 and token.key in fold(history.app)
    )
    return history.profile.name or min(found, key=lambda word: (-found[word], word), default="")


def latest_replies(voice: Voice) -> list[Sentences]:
    return [voice.replies[index] for index in voice.usable[-LATELY:]]


def _sign_off(voice: Voice) -> str | None:
    replies, former = latest_replies(voice), voice.history.rules.former_sign_offs
    endings = Counter(join(reply[len(without_sign_off(reply, former)) :]) for reply in replies)
    for ending, count in endings.most_common(1):
        if 0 < len(ending) <= 100 and count >= max(3, SIGNED * len(replies)):
            return ending
    return None


def _new_contacts(voice: Voice) -> dict[str, str]:
    uses: Counter[str] = Counter()
    invited: Counter[str] = Counter()
    replies = latest_replies(voice)
    for sentence in (sentence for reply in replies for sentence in reply):
        found = [contact for contact in contacts_in(sentence.text) if "(" not in contact]
        uses.update(found)
        invited.update(found if traits(sentence.text, Trait.CONTACT_US) else ())
    rules = voice.history.rules
    known = set(map(contact_key, [*rules.former_contacts, *rules.profile.contacts]))
    taken = {*rules.former_contacts.values(), *rules.profile.contacts}
    new = {}
    for contact, count in uses.most_common(MAX_CONTACTS):
        usual = invited[contact] or count > USUAL_LINK * len(replies)
        if contact_key(contact) in known or not usual:
            continue
        name = _contact_name(contact)
        # An address for one kind of problem must not receive every other.
        general = name in words("mailbox") or invited[contact] > 0.8 * invited.total()
        if general and name not in ("billing", "privacy") and "support" not in taken:
            name = "support"
        name = next(n for n in (name, *(f"{name}_{n}" for n in range(2, 999))) if n not in taken)
        new[name] = contact
        taken.add(name)
        known.add(contact_key(contact))
    return new


def _contact_name(contact: str) -> str:
    key = contact_key(contact)
    if key.isdigit() or key.startswith("@"):
        return "phone" if key.isdigit() else "social"
    if "@" in key:
        return re.split("[^a-z]", key)[0] or "email"
    path_words = re.findall(r"(?<=[/#])[a-z]{3,}(?![^/_.-])", contact.split("//")[-1])
    return str(path_words[-1]) if path_words else "link"
