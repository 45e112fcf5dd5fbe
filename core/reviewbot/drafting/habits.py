"""What a history shows of its developer: the app's name, contacts, sign-off and language."""

import re
from collections import Counter

from reviewbot.drafting.editing import fill
from reviewbot.drafting.signing import body_of
from reviewbot.drafting.voice import Voice
from reviewbot.profile import Profile
from reviewbot.text.contacts import contact_key, contacts_in
from reviewbot.text.language import language_of
from reviewbot.text.phrases import fold, words
from reviewbot.text.tokens import join, tokenize
from reviewbot.text.traits import Trait, traits

LATELY = 200  # replies
CONTACTS = 6
USUAL = 0.05  # the share of replies that a link needs, unless it is an invitation to write
SIGNED = 0.8  # the share of replies that must end alike, since the sign-off goes on every draft
TELLING = 25  # characters; a shorter text's language is a guess


def app_name(voice: Voice) -> str:
    """The name that was set, else the commonest capitalised word that the package spells."""
    history = voice.history
    found = Counter(
        token.text
        for sentence in voice.sentences
        for token in tokenize(sentence)[1:]
        if token.capitalised and len(token.text) > 3 and token.key in fold(history.app)
    )
    return history.profile.name or min(found, key=lambda word: (-found[word], word), default="")


def filled_profile(voice: Voice) -> Profile:
    """The profile, with what is unset taken from the history."""
    profile = voice.history.profile
    return profile.model_copy(
        update={
            "name": app_name(voice),
            "sign_off": _sign_off(voice) if profile.sign_off is None else profile.sign_off,
            "contacts": profile.contacts | _new_contacts(voice),
        }
    )


def _sign_off(voice: Voice) -> str | None:
    replies = [voice.templates[place] for place in voice.usable[-LATELY:]]
    endings = Counter(join(r[len(body_of(r, voice.history.rules)) :]) for r in replies)
    for ending, count in endings.most_common(1):
        if 0 < len(ending) <= 100 and count >= max(3, SIGNED * len(replies)):
            return ending
    return None


def _new_contacts(voice: Voice) -> dict[str, str]:
    uses: Counter[str] = Counter()
    invited: Counter[str] = Counter()
    replies = [voice.templates[place] for place in voice.usable[-LATELY:]]
    for sentence in (sentence for reply in replies for sentence in reply):
        found = [contact for contact in contacts_in(sentence.text) if "(" not in contact]
        uses.update(found)
        invited.update(found if traits(sentence.text, Trait.CONTACT_US) else ())
    rules = voice.history.rules
    known = set(map(contact_key, [*rules.former_contacts, *rules.profile.contacts]))
    taken = {*rules.former_contacts.values(), *rules.profile.contacts}
    new = {}
    for contact, count in uses.most_common(CONTACTS):
        if contact_key(contact) in known or not (invited[contact] or count > USUAL * len(replies)):
            continue
        name = _name_of(contact)
        # An address for one kind of problem is no place to send every other.
        general = name in words("mailbox") or invited[contact] > 0.8 * invited.total()
        if general and name not in ("billing", "privacy") and "support" not in taken:
            name = "support"
        name = next(n for n in (name, *(f"{name}_{n}" for n in range(2, 999))) if n not in taken)
        new[name] = contact
        taken.add(name)
        known.add(contact_key(contact))
    return new


def _name_of(contact: str) -> str:
    key = contact_key(contact)
    if key.isdigit() or key.startswith("@"):
        return "phone" if key.isdigit() else "social"
    if "@" in key:
        return re.split("[^a-z]", key)[0] or "email"
    return str(
        next(
            reversed(re.findall(r"(?<=[/#])[a-z]{3,}(?![^/_.-])", contact.split("//")[-1])), "link"
        )
    )


class LanguageHabit:
    """Whether the developer answers in the reviewer's language, or always in their own."""

    def __init__(self, voice: Voice, usual: str) -> None:
        self.usual = usual
        self.mirrored: dict[str, list[bool]] = {}
        for place in voice.usable[-2 * LATELY :]:
            review, reply = voice.history.pairs[place].review, fill(voice.templates[place], "")
            if len(review.text) >= TELLING and (asked := language_of(review.opening)) != usual:
                self.mirrored.setdefault(asked, []).append(language_of(reply) == asked)

    def reply_language(self, asked: str) -> str:
        cases = self.mirrored.get(asked, [])
        if len(cases) < 3:
            cases = [case for seen in self.mirrored.values() for case in seen]
        return asked if sum(cases) > len(cases) / 2 else self.usual
