"""Learns which reviews each past sentence is relevant to, from the reviews that it answered."""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import regex

from reviewbot.models.arrays import Floats
from reviewbot.reviews import Pair
from reviewbot.text.editing import fill, is_formula
from reviewbot.text.language import foreign, language_of
from reviewbot.text.phrases import fold, words
from reviewbot.text.sentences import NAME, Sentences
from reviewbot.text.traits import Trait, traits
from reviewbot.triage.analysis import Tone, complaint_probability

FIXES = Trait.ADVICE | Trait.REINSTALL | Trait.ERASES | Trait.FIXED

STEM = 5  # letters; enough to tie "crashes" to "crash" in most languages
TOO_SHORT_FOR_A_TOPIC = 14  # characters, as in "very bad app"
# A word is topical when the reviews that it answers are this much more alike than any two.
# Lower values call more replies specific.
CONCENTRATION = 0.06
ENOUGH_USES = 8


class Relevance:
    def __init__(
        self, pairs: Sequence[Pair], replies: Sequence[Sentences], vectors: Floats
    ) -> None:
        self.count = len(replies)
        self.topical, self.echoed = _topical_stems(pairs, replies, vectors)
        self.uses: dict[str, list[int]] = defaultdict(list)
        for index, reply in enumerate(replies):
            for sentence in reply:
                self.uses[sentence.text].append(index)
        complaints = np.array([complaint_probability(vector) for vector in vectors])
        ratings = np.array([pair.rating for pair in pairs])
        self.happy = (ratings >= 4) & (complaints < 0.5)
        self.unhappy = (ratings <= 3) & (complaints > 0.5)
        recent = Counter(language_of(fill(reply, "")) for reply in replies[-100:])
        self.usual_language = recent.most_common(1)[0][0]
        self.word_uses = Counter(w for reply in replies for w in _words(fill(reply, ""), 2))
        self.is_specific = cache(self._is_specific)
        self.tone = cache(self._tone)
        self.language_of = cache(self._language_of)

    def _is_specific(self, sentence: str) -> bool:
        """Tell whether it would be wrong under an unrelated review."""
        details = traits(sentence) & (FIXES | Trait.VERSION | Trait.PRICE)
        return bool(details or stems(sentence) & self.topical)

    def _tone(self, sentence: str) -> Tone:
        """Return the only tone of review that it has ever answered, else MIXED."""
        rows = self.uses[sentence]
        if is_formula(sentence):
            return Tone.MIXED
        if self.happy[rows].all():
            return Tone.PRAISE
        return Tone.COMPLAINT if self.unhappy[rows].all() else Tone.MIXED

    def share_with(self, words: Sequence[str]) -> float:
        """Return about what share of the replies has one of these words."""
        return sum(self.word_uses[word] for word in words) / self.count

    def _language_of(self, reply: Sentences) -> str:
        """Count a reply made of the developer's everyday words as their language, however short."""
        text = fill(reply, "")
        common = [self.word_uses[word] > 0.05 * self.count for word in _words(text)]
        usual = sum(common) >= 0.6 * len(common) and not foreign(text, self.usual_language)
        return self.usual_language if usual else language_of(text)


def _words(text: str, shortest: int = 3) -> frozenset[str]:
    found = regex.findall(r"[\p{L}\p{M}]+", fold(text.replace(NAME, " ")))
    return frozenset(word for word in found if len(word) >= shortest)


@lru_cache(maxsize=50_000)
def stems(text: str) -> frozenset[str]:
    content = _words(text) - words() - words("courtesy")
    return frozenset(sys.intern(word.removesuffix("s")[:STEM]) for word in content)


def _topical_stems(
    pairs: Sequence[Pair], replies: Sequence[Sentences], vectors: Floats
) -> tuple[set[str], set[str]]:
    """Return the stems that belong to one topic, and those that only repeat what a review said."""
    uses = defaultdict(list)
    for index, reply in enumerate(replies):
        for stem in stems(fill(reply, "")):
            uses[stem].append(index)
    asked = [stems(pair.review.text) for pair in pairs]
    in_reviews = Counter(stem for found in asked for stem in found)
    directions = _topic_vectors(pairs, vectors)

    topical, echoed = set(), set()
    for stem, rows in uses.items():
        topics, count = directions[rows], len(rows)
        alike = (topics.sum(0) ** 2).sum() - (topics**2).sum()
        # A word that answered a review with no topic is general; other words must prove it.
        too_rare_to_tell = count < ENOUGH_USES and topics.any(1).all()
        if too_rare_to_tell or alike > CONCENTRATION * count * (count - 1):
            topical.add(stem)
        echoes = sum(stem in asked[index] for index in rows)
        if echoes > 0.6 * count and in_reviews[stem] <= max(3, 0.1 * len(pairs)):
            echoed.add(stem)
    return topical | echoed, echoed


def _topic_vectors(pairs: Sequence[Pair], vectors: Floats) -> Floats:
    """Return what sets each review apart from others of its mood: a unit vector, or 0 if short."""
    long = np.array([len(pair.review.text) > TOO_SHORT_FOR_A_TOPIC for pair in pairs])
    happy = np.array([pair.rating >= 4 for pair in pairs])
    topics = np.zeros_like(vectors)
    for group in (long & happy, long & ~happy):
        if group.any():
            topics[group] = vectors[group] - vectors[group].sum(0) / (group.sum() + 1)
    return np.asarray(topics / (np.linalg.norm(topics, axis=1, keepdims=True) + 1e-9), np.float32)
