"""Which of a developer's words belong to one topic, learned from the reviews that they answer."""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex

from reviewbot.arrays import Floats
from reviewbot.drafting.editing import Template, fill
from reviewbot.reviews import Review
from reviewbot.text.phrases import fold, words
from reviewbot.text.tokens import NAME

STEM = 5  # letters; enough to tie "crashes" to "crash" in most languages
TOO_SHORT_FOR_A_TOPIC = 14  # characters, as in "very bad app"
# A word is topical when the reviews that it answers are this much more alike than any two.
# Lower values call more replies specific.
CONCENTRATION = 0.06
PROOF = 8  # uses


def spoken(text: str) -> frozenset[str]:
    return frozenset(regex.findall(r"[\p{L}\p{M}]{3,}", fold(text.replace(NAME, " "))))


@lru_cache(maxsize=50_000)
def stems(text: str) -> frozenset[str]:
    telling = spoken(text) - words() - words("courtesy")
    return frozenset(sys.intern(word.removesuffix("s")[:STEM]) for word in telling)


class Topics:
    def __init__(
        self, reviews: Sequence[Review], replies: Sequence[Template], vectors: Floats
    ) -> None:
        places = defaultdict(list)
        for place, reply in enumerate(replies):
            for stem in stems(fill(reply, "")):
                places[stem].append(place)
        asked = [stems(review.text) for review in reviews]
        in_reviews = Counter(stem for found in asked for stem in found)
        about = _subjects(reviews, vectors)

        self.topical: set[str] = set()
        self.echoed: set[str] = set()  # used only to repeat what the reviewer said
        for stem, found in places.items():
            subjects, count = about[found], len(found)
            alike = (subjects.sum(0) ** 2).sum() - (subjects**2).sum()
            # A word that answered a review with no topic has none; other words must prove it.
            too_rare_to_tell = count < PROOF and subjects.any(1).all()
            if too_rare_to_tell or alike > CONCENTRATION * count * (count - 1):
                self.topical.add(stem)
            echoes = sum(stem in asked[place] for place in found)
            if echoes > 0.6 * count and in_reviews[stem] <= max(3, 0.1 * len(reviews)):
                self.echoed.add(stem)
        self.topical |= self.echoed


def _subjects(reviews: Sequence[Review], vectors: Floats) -> Floats:
    """Unit vectors of what sets each review apart from others of its mood; 0 if it says nothing."""
    telling = np.array([len(review.text) > TOO_SHORT_FOR_A_TOPIC for review in reviews])
    content = np.array([(review.rating or 3) >= 4 for review in reviews])
    about = np.zeros_like(vectors)
    for group in (telling & content, telling & ~content):
        if group.any():
            about[group] = vectors[group] - vectors[group].sum(0) / (group.sum() + 1)
    return np.asarray(about / (np.linalg.norm(about, axis=1, keepdims=True) + 1e-9), np.float32)
