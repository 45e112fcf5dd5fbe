"""Recognises what was retired or has expired, however it is greeted, spelled or signed."""

from collections.abc import Callable, Sequence

import regex

from reviewbot.profile import Answer, Contacts, Rules
from reviewbot.reviews import normalised
from reviewbot.text.contacts import contacts_in
from reviewbot.text.editing import fill, is_formula, is_pleasantry, without_sign_off
from reviewbot.text.names import Names
from reviewbot.text.phrases import words
from reviewbot.text.sentences import NAME, UNSPACED, Sentences, join, split
from reviewbot.text.traits import Trait, traits

SLOT = regex.compile(r"(^(?:\w+ )?\{name\}|\{\w+\})")  # with its greeting, which may be left out
UNIT = regex.compile(rf"{UNSPACED.pattern}|[\w--{UNSPACED.pattern}]+|\p{{So}}", regex.VERSION1)


class Retired:
    """`mask` takes the reviewer's name out of a text."""

    def __init__(self, rules: Rules, mask: Callable[[str], str]) -> None:
        self.contacts = Contacts(rules)
        self.phrases = [_key(phrase) for phrase in rules.profile.never]
        self.replies: list[list[str]] = []
        for text in rules.retired:
            sentences = without_sign_off(tuple(split(mask(text))), rules.former_sign_offs)
            body = [s.text for s in sentences if not is_formula(s.text)] or [join(sentences)]
            content = [sentence for sentence in body if not is_pleasantry(sentence)] or body
            parts = [self._without_greeting(sentence) for sentence in content]
            if len(parts) == 1:
                self.phrases += parts
            else:
                self.replies.append(parts)
        self.phrases = [phrase for phrase in self.phrases if phrase.strip()]

    def has_sentence(self, sentence: str) -> bool:
        if not self.phrases:
            return False
        key = _key(self.contacts.current(sentence))
        return any(phrase in key for phrase in self.phrases)

    def has_reply(self, sentences: Sentences) -> bool:
        """Match a whole retired reply. Its sentences may still be used, but never all together."""
        if not self.replies:
            return False
        key = _key(self.contacts.current(join(sentences)))
        return any(all(part in key for part in parts) for parts in self.replies)

    def _without_greeting(self, sentence: str) -> str:
        units = _key(self.contacts.current(sentence)).split()
        while len(units) > 1 and units[0] in words("greeting", "salutation", "addressee"):
            del units[0]
        return f" {' '.join(units)} "


def outdated(text: str, rules: Rules, expired: Sequence[Answer]) -> list[str]:
    """List what a finished reply says that was retired, has expired or has been replaced."""
    contacts, found = Contacts(rules), []
    for contact in contacts_in(text):
        if contacts.cleared_in(contact) or contacts.current(contact) != contact:
            found.append(f"it has {contact}, which the profile no longer has")
    for answer in expired:
        if quotes(text, answer):
            found.append(f"it uses saved answer {answer.number}, which expired on {answer.until}")
    if rules.retired or rules.profile.never:
        mask = Names(()).mask
        retired, sentences = Retired(rules, mask), tuple(split(mask(text)))
        if retired.has_reply(sentences):
            found.append("it is a reply that you retired")
        for sentence in dict.fromkeys([*sentences, *split(text)]):
            if retired.has_sentence(sentence.text):
                found.append(f'it says "{fill((sentence,), "")}", which you retired or forbade')
    return list(dict.fromkeys(found))


def quotes(text: str, answer: Answer, successor: str = "") -> bool:
    """Tell whether a reply has one of the answer's own statements that its `successor` lacks."""
    sentences = [s.text for s in split(answer.text) if not is_formula(s.text)]
    # Many replies thank, or say where to write, in the same words.
    general = [s for s in sentences if is_pleasantry(s) or traits(s, Trait.CONTACT_US)]
    own = [s for s in sentences if s not in general] or sentences
    key = _key(text)
    return any(
        all(_key(part) in key for part in SLOT.split(sentence)[::2] if _key(part).strip())
        for sentence in own
        if sentence not in successor
    )


def _key(text: str) -> str:
    """Return the text's words, spaced so that `in` finds only whole ones."""
    return f" {' '.join(UNIT.findall(normalised(text.replace(NAME, ' '))))} "
