"""Recognises what the developer has retired, however it is greeted, spelled or signed."""

from collections.abc import Callable

import regex

from reviewbot.drafting.editing import Template, is_formula, is_pleasantry
from reviewbot.drafting.facts import Contacts
from reviewbot.drafting.signing import body_of
from reviewbot.profile import Rules
from reviewbot.reviews import normalised
from reviewbot.text.phrases import words
from reviewbot.text.tokens import NAME, UNSPACED, join, split

UNIT = regex.compile(rf"{UNSPACED.pattern}|[\w--{UNSPACED.pattern}]+|\p{{So}}", regex.VERSION1)


def _key(text: str) -> str:
    """Its words, spaced so that `in` finds whole ones."""
    return f" {' '.join(UNIT.findall(normalised(text.replace(NAME, ' '))))} "


class Retirement:
    """`mask` takes the reviewer's name out of a text."""

    def __init__(self, rules: Rules, mask: Callable[[str], str]) -> None:
        self.contacts = Contacts(rules)
        self.phrases = [_key(phrase) for phrase in rules.profile.never]
        self.replies: list[list[str]] = []
        for text in rules.retired:
            sentences = body_of(tuple(split(mask(text))), rules)
            said = [s.text for s in sentences if not is_formula(s.text)] or [join(sentences)]
            telling = [sentence for sentence in said if not is_pleasantry(sentence)] or said
            parts = [self._ungreeted(sentence) for sentence in telling]
            if len(parts) == 1:
                self.phrases += parts
            else:
                self.replies.append(parts)
        self.phrases = [phrase for phrase in self.phrases if phrase.strip()]

    def _ungreeted(self, sentence: str) -> str:
        spoken = _key(self.contacts.current(sentence)).split()
        while len(spoken) > 1 and spoken[0] in words("greeting", "salutation", "addressee"):
            del spoken[0]
        return f" {' '.join(spoken)} "

    def bars(self, sentence: str) -> bool:
        if not self.phrases:
            return False
        key = _key(self.contacts.current(sentence))
        return any(phrase in key for phrase in self.phrases)

    def bars_whole(self, template: Template) -> bool:
        """A retired reply's sentences live on in other replies, but never all together."""
        if not self.replies:
            return False
        key = _key(self.contacts.current(join(template)))
        return any(all(part in key for part in parts) for parts in self.replies)
