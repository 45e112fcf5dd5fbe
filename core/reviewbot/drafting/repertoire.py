"""What each past reply is good for: which reviews it fits, what it does, and its language."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache

from reviewbot.drafting.editing import Template, fill, traits_of
from reviewbot.models.encoder import Floats
from reviewbot.text.lexicon import language_of
from reviewbot.text.names import WORD
from reviewbot.text.traits import Trait, traits

# A word in fewer than this share of replies is about some one topic.
TOPICAL_SHARE = 0.02
SPECIFIC = Trait.ADVICE | Trait.REINSTALL | Trait.ERASES | Trait.FIXED | Trait.VERSION | Trait.PRICE
COURTEOUS = Trait.PLEASANTRY | Trait.REGRET | Trait.DELIGHT | Trait.CONTACT_US


class Act(Enum):
    FIX = auto()
    QUESTION = auto()
    REFERRAL = auto()
    EXPLANATION = auto()
    ACKNOWLEDGEMENT = auto()


class Repertoire:
    def __init__(self, replies: Sequence[Template]) -> None:
        self.count = len(replies)
        self.uses: dict[str, list[int]] = defaultdict(list)
        for place, reply in enumerate(replies):
            for sentence in reply:
                self.uses[sentence.text].append(place)
        self.word_uses: Counter[str] = Counter()
        for text, places in self.uses.items():
            self.word_uses.update(dict.fromkeys(WORD.findall(text.lower()), len(places)))
        recent = Counter(language_of(fill(reply, "")) for reply in replies[-100:])
        self.language = recent.most_common(1)[0][0]
        self.is_specific = cache(self._is_specific)
        self.act = cache(self._act)
        self.language_of = cache(self._language_of)

    def _is_specific(self, sentence: str) -> bool:
        """Whether it would be out of place under an unrelated review."""
        rare = max(2, TOPICAL_SHARE * self.count)
        words = set(WORD.findall(sentence.lower()))
        topical = sum(len(word) > 3 and self.word_uses[word] <= rare for word in words)
        found = traits(sentence)
        return bool(found & SPECIFIC) or topical >= 1

    def closeness(self, template: Template, similarities: Floats) -> float:
        """For its least fitting specific sentence, how like this review the nearest one is that
        it answered. A general reply gets 1."""
        specific = (s.text for s in template if self.is_specific(s.text))
        return min((float(similarities[self.uses[text]].max()) for text in specific), default=1)

    def _act(self, template: Template) -> Act:
        found = traits_of(template)
        if found & (Trait.ADVICE | Trait.REINSTALL | Trait.ERASES | Trait.FIXED):
            return Act.FIX
        if found & Trait.CONTACT_US:
            return Act.REFERRAL
        if found & Trait.QUESTION:
            return Act.QUESTION
        explains = any(self.is_specific(s.text) and not traits(s.text) & COURTEOUS for s in template)
        return Act.EXPLANATION if explains else Act.ACKNOWLEDGEMENT

    def _language_of(self, template: Template) -> str:
        """A reply made of the developer's everyday words is in their language, however short."""
        text = fill(template, "")
        common = [self.word_uses[word] > 0.05 * self.count for word in WORD.findall(text.lower())]
        return self.language if sum(common) > 0.6 * len(common) else language_of(text)
