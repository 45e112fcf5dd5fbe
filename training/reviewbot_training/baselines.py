"""What a developer could do without reviewbot. Each gives three drafts for every review."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from reviewbot.reviews import Review

STAR_PENALTY = 0.1


def canned(
    past: Sequence[Review], replies: Sequence[str], new: Sequence[Review]
) -> list[list[str]]:
    """The commonest replies for the review's stars."""
    usual = {}
    for rating in {review.rating for review in new}:
        alike = [reply for old, reply in zip(past, replies, strict=True) if old.rating == rating]
        usual[rating] = [reply for reply, _ in Counter(alike or replies).most_common(3)]
    return [usual[review.rating] for review in new]


def nearest(
    past: Sequence[Review], replies: Sequence[str], new: Sequence[Review]
) -> list[list[str]]:
    """The replies to the reviews that are most alike in spelling and stars."""
    spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    known = spelling.fit_transform([review.text for review in past])
    alike = (spelling.transform([review.text for review in new]) @ known.T).toarray()
    stars = [[review.rating or 3 for review in reviews] for reviews in (new, past)]
    alike -= STAR_PENALTY * np.abs(np.subtract.outer(*stars))
    return [[replies[place] for place in np.argsort(-row)[:3]] for row in alike]
