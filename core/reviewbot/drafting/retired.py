"""Recognises the sentences that the developer has retired, or kept in the same or new words."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from reviewbot.profile import Contacts, Reach, Rules
from reviewbot.text.editing import is_formula, is_pleasantry, without_sign_off
from reviewbot.text.language import foreign, language_of
from reviewbot.text.sentences import NAME, Sentences, join, split
from reviewbot.text.wording import (
    capitalised,
    nearest_key,
    sentence_key,
    split_greeting,
    word_key,
)

if TYPE_CHECKING:
    from reviewbot.models.arrays import Floats

REWORDING = 0.85  # a cosine; lower also takes sentences that only share a topic


class Retired:
    """`mask` takes the reviewer's name out of a text."""

    def __init__(self, rules: Rules, mask: Callable[[str], str]) -> None:
        self.contacts = Contacts(rules)
        self.phrases = [word_key(phrase) for phrase in rules.profile.never]
        self.exact: set[str] = set()
        self.alike: dict[str, str] = {}  # those whose rewordings go too, by key
        self.replies: list[list[str]] = []
        for text in rules.retired:
            sentences = without_sign_off(tuple(split(mask(text))), rules.former_sign_offs)
            body = [s.text for s in sentences if not is_formula(s.text)] or [join(sentences)]
            content = [sentence for sentence in body if not is_pleasantry(sentence)] or body
            parts, reach = list(map(self.key, content)), rules.reach.get(text, Reach.WORDS)
            if len(parts) > 1:
                self.replies.append(parts)
                continue
            self.exact.update(parts)
            if reach is not Reach.EXACT:
                self.phrases += parts
            if reach is Reach.ALIKE:
                self.alike[parts[0]] = capitalised(split_greeting(content[0])[1])
        self.phrases = [phrase for phrase in self.phrases if phrase.strip()]

    @classmethod
    def only(cls, text: str, reach: Reach, rules: Rules, mask: Callable[[str], str]) -> "Retired":
        """Return what this text alone would retire."""
        profile = rules.profile.model_copy(update={"never": ()})
        changes = {"profile": profile, "retired": (text,), "reach": {text: reach}}
        return cls(rules.model_copy(update=changes), mask)

    def key(self, sentence: str) -> str:
        return sentence_key(self.contacts.current(sentence))

    def has_sentence(self, sentence: str) -> bool:
        if not (self.phrases or self.exact):
            return False
        key = word_key(self.contacts.current(sentence))
        return any(phrase in key for phrase in self.phrases) or self.key(sentence) in self.exact

    def has_rewording(self, sentence: str, vector_of: Callable[[str], "Floats"]) -> bool:
        if not self.alike:
            return False
        close = (t for t in self.alike.values() if vector_of(sentence) @ vector_of(t) >= REWORDING)
        same_language = any(not foreign(sentence, language_of(text)) for text in close)
        return same_language or nearest_key(self.key(sentence), self.alike.keys()) is not None

    def has_reply(self, sentences: Sentences) -> bool:
        """Match a whole retired reply. Its sentences may still be used, but never all together."""
        if not self.replies:
            return False
        key = word_key(self.contacts.current(join(sentences)))
        return any(all(part in key for part in parts) for parts in self.replies)


class Kept:
    """The sentences that were marked as fine, and the new wording of those that were edited."""

    def __init__(self, rules: Rules) -> None:
        self.contacts = Contacts(rules)
        self.edits = {self.key(old): new for old, new in rules.kept.items() if new != old}
        self.fine = {self.key(s.text) for text in rules.kept.values() for s in split(text)}

    def __contains__(self, sentence: str) -> bool:
        return bool(self.fine) and self.key(sentence) in self.fine

    def edited(self, reply: str) -> str:
        """Put the new wordings into a masked reply."""
        if not self.edits:
            return reply
        return join([s._replace(text=self._edited(s.text)) for s in split(reply)])

    def _edited(self, sentence: str) -> str:
        if (new := self.edits.get(self.key(sentence))) is None:
            return sentence
        greeting = "" if NAME in new or split_greeting(new)[0] else split_greeting(sentence)[0]
        return f"{greeting.rstrip()}\n{new}" if greeting else new

    def key(self, sentence: str) -> str:
        return sentence_key(self.contacts.current(sentence))
