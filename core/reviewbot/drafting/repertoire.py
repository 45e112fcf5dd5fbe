"""What each past reply is good for: which reviews it fits, what it does, and its language."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache

import numpy as np

from reviewbot.arrays import Floats
from reviewbot.drafting.editing import Template, fill, is_formula, traits_of
from reviewbot.drafting.situation import Situation, Tone, complaint_chance
from reviewbot.drafting.topics import Topics, spoken, stems
from reviewbot.reviews import Review
from reviewbot.text.language import language_of
from reviewbot.text.traits import Trait, traits

FIXES = Trait.ADVICE | Trait.REINSTALL | Trait.ERASES | Trait.FIXED
COURTEOUS = Trait.PLEASANTRY | Trait.REGRET | Trait.DELIGHT | Trait.CONTACT_US
# What a sentence loses in closeness for repeating a detail that this review does not mention.
ECHO = 0.2
# What it gains if the matcher is sure of it: two feature requests may be quite unlike.
SUPPORT = 0.5


class Act(Enum):
    FIX = auto()
    QUESTION = auto()
    REFERRAL = auto()
    EXPLANATION = auto()
    ACKNOWLEDGEMENT = auto()


class Repertoire:
    def __init__(
        self, reviews: Sequence[Review], replies: Sequence[Template], vectors: Floats
    ) -> None:
        self.count = len(replies)
        self.topics = Topics(reviews, replies, vectors)
        self.uses: dict[str, list[int]] = defaultdict(list)
        for place, reply in enumerate(replies):
            for sentence in reply:
                self.uses[sentence.text].append(place)
        chances = np.array([complaint_chance(vector) for vector in vectors])
        stars = np.array([review.rating or 3 for review in reviews])
        self.happy, self.unhappy = (stars >= 4) & (chances < 0.5), (stars <= 3) & (chances > 0.5)
        recent = Counter(language_of(fill(reply, "")) for reply in replies[-100:])
        self.language = recent.most_common(1)[0][0]
        self.word_uses = Counter(word for reply in replies for word in spoken(fill(reply, "")))
        self.is_specific = cache(self._is_specific)
        self.tone = cache(self._tone)
        self.act = cache(self._act)
        self.language_of = cache(self._language_of)

    def _is_specific(self, sentence: str) -> bool:
        """Whether it would be out of place under an unrelated review."""
        particular = traits(sentence) & (FIXES | Trait.VERSION | Trait.PRICE)
        return bool(particular or stems(sentence) & self.topics.topical)

    def _tone(self, sentence: str) -> Tone:
        """The only kind of review that it has ever answered, if there is one."""
        places = self.uses[sentence]
        if is_formula(sentence):
            return Tone.MIXED
        if self.happy[places].all():
            return Tone.PRAISE
        return Tone.COMPLAINT if self.unhappy[places].all() else Tone.MIXED

    def closeness(
        self, sentence: str, situation: Situation, similarities: Floats, weights: Floats
    ) -> float:
        """How like this review the nearest one is that it answered; 1 for a general sentence."""
        if {self.tone(sentence), situation.tone} == {Tone.PRAISE, Tone.COMPLAINT}:
            return 0
        if not self.is_specific(sentence):
            return 1
        echoes = stems(sentence) & self.topics.echoed - stems(situation.text)
        places = self.uses[sentence]
        support = SUPPORT * max(0, float(weights[places].sum()))
        return float(similarities[places].max()) + support - ECHO * bool(echoes)

    def _act(self, template: Template) -> Act:
        found = traits_of(template)
        if found & FIXES:
            return Act.FIX
        if found & Trait.CONTACT_US:
            return Act.REFERRAL
        if found & Trait.QUESTION:
            return Act.QUESTION
        explains = any(
            self.is_specific(s.text) and not traits(s.text) & COURTEOUS for s in template
        )
        return Act.EXPLANATION if explains else Act.ACKNOWLEDGEMENT

    def _language_of(self, template: Template) -> str:
        """A reply made of the developer's everyday words is in their language, however short."""
        text = fill(template, "")
        common = [self.word_uses[word] > 0.05 * self.count for word in spoken(text)]
        return self.language if sum(common) >= 0.6 * len(common) else language_of(text)
