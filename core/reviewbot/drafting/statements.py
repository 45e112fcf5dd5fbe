"""Ties a sentence to the saved answer, known issue or article that it came from.

The tie is by wording, so it holds however a reply reached the history, and after a slight edit.
"""

from collections.abc import Iterable
from functools import lru_cache

import regex

from reviewbot.drafting.retired import Retired
from reviewbot.profile import Contacts, Rules, Statement
from reviewbot.text.contacts import CONTACT, contacts_in
from reviewbot.text.editing import fill, is_formula, is_pleasantry
from reviewbot.text.names import Names
from reviewbot.text.sentences import split
from reviewbot.text.traits import Trait, traits
from reviewbot.text.wording import nearest_key, says_nothing, sentence_key

SLOT = regex.compile(r"\{\w+\}")
SHORTEST_PART = 3  # words; a shorter sentence is inside many others by chance
LONGEST_INVITATION = 14  # words; a longer one says something else too
TIMELY = Trait.FIXED | Trait.PROMISE | Trait.VERSION | Trait.DATE


def statement_key(sentence: str) -> str:
    """Return its words without a greeting, a slot or a contact, which differ from use to use."""
    return sentence_key(CONTACT.sub(" ", SLOT.sub(" ", sentence)))


def is_own(sentence: str) -> bool:
    """Tell it from a sentence with which any reply might greet, thank, apologise or invite."""
    bare, found = SLOT.sub("", sentence), traits(sentence)
    invites = Trait.CONTACT_US in found and len(bare.split()) <= LONGEST_INVITATION
    general = is_formula(bare) or is_pleasantry(bare) or says_nothing(bare) or invites
    return bool(found & TIMELY) or not general


def own_sentences(text: str) -> list[str]:
    return [sentence for sentence, _ in split(text) if is_own(sentence)]


def quoted(sentences: Iterable[str], replies: Iterable[str]) -> list[str]:
    """List those of the sentences that one of the replies has, perhaps slightly edited."""
    if not (sentences := list(sentences)):
        return []
    keys = {key for reply in replies for key in _keys_in(reply)}
    return [each for each in sentences if _find(statement_key(each), keys, inside=True)]


@lru_cache(maxsize=10_000)
def _keys_in(reply: str) -> tuple[str, ...]:
    return tuple(statement_key(sentence) for sentence, _ in split(reply))


def _find(key: str, keys: set[str], inside: bool) -> str | None:
    """Find a key that is this one, a slight edit of it, or that it is `inside` or else holds."""
    if key in keys:
        return key
    for other in keys:
        part, whole = (key, other) if inside else (other, key)
        if part in whole and part.count(" ") > SHORTEST_PART:
            return other
    return nearest_key(key, keys)


class Statements:
    """Finds which of some statements a sentence came from."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self._by_key = {
            statement_key(sentence): statement
            for statement in statements
            for sentence in own_sentences(statement.text)
            if sentence not in statement.inherited or traits(sentence) & TIMELY
        }
        self._keys = {key for key in self._by_key if key.strip()}

    def source_of(self, sentence: str) -> Statement | None:
        found = _find(statement_key(sentence), self._keys, inside=False) if self._keys else None
        return self._by_key[found] if found else None


class Withdrawn:
    """What the history may not repeat: statements that have ended, or that hold for a few."""

    def __init__(self, rules: Rules) -> None:
        current = [each for each in rules.statements if not each.fate]
        self._current = {statement_key(s) for each in current for s, _ in split(each.text)}
        self._ended = Statements(each for each in rules.statements if each.fate)
        self._limited = Statements(each for each in current if each.limited)

    def __contains__(self, sentence: str) -> bool:
        return bool(self.ended(sentence) or self._limited.source_of(sentence))

    def ended(self, sentence: str) -> Statement | None:
        source = self._ended.source_of(sentence)
        return None if source is None or self.is_current(sentence) else source

    def timely_source(self, sentence: str) -> Statement | None:
        """Find the source of a withdrawn sentence that could become a false claim."""
        source = self.ended(sentence) or self._limited.source_of(sentence)
        return source if source and (source.is_from_issue or traits(sentence) & TIMELY) else None

    def is_current(self, sentence: str) -> bool:
        return statement_key(sentence) in self._current


class Outdated:
    """Finds what a finished reply says that was retired, has ended or has been replaced."""

    def __init__(self, rules: Rules) -> None:
        self.contacts, self.withdrawn, self.mask = Contacts(rules), Withdrawn(rules), Names(()).mask
        self.retired = Retired(rules, self.mask)

    def reasons(self, text: str) -> list[str]:
        found = [
            f"it has {contact}, which the profile no longer has"
            for contact in contacts_in(text)
            if self.contacts.cleared_in(contact) or self.contacts.current(contact) != contact
        ]
        sentences = tuple(split(self.mask(text)))
        for source in filter(None, (self.withdrawn.ended(s.text) for s in sentences)):
            found.append(f"it uses {source.source}, which {source.fate}")
        if self.retired.has_reply(sentences):
            found.append("it is a reply that you retired")
        for sentence in dict.fromkeys([*sentences, *split(text)]):
            if self.retired.has_sentence(sentence.text):
                found.append(f'it says "{fill((sentence,), "")}", which you retired or forbade')
        return list(dict.fromkeys(found))
