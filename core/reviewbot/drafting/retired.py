"""Recognises what the developer has retired, however it is greeted, spelled or signed."""

from collections.abc import Callable

import regex

from reviewbot.profile import Contacts, Rules
from reviewbot.reviews import normalised
from reviewbot.text.editing import is_formula, is_pleasantry, without_sign_off
from reviewbot.text.phrases import words
from reviewbot.text.sentences import NAME, UNSPACED, Sentences, join, split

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


def _key(text: str) -> str:
    """Return the text's words, spaced so that `in` finds only whole ones."""
    return f" {' '.join(UNIT.findall(normalised(text.replace(NAME, ' '))))} "
