"""The simple rivals that HSAPA must beat."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from reviewbot.arrays import Floats
from reviewbot_training.helpfulness.votes import Voted


def _lengths(reviews: Sequence[Voted]) -> Floats:
    return np.log1p(np.array([[len(review.text)] for review in reviews], np.float32))


def _stars(reviews: Sequence[Voted]) -> Floats:
    return np.eye(6, dtype=np.float32)[[review.rating for review in reviews]]


def floors(seen: Sequence[Voted], tested: Sequence[Voted]) -> dict[str, Floats]:
    """Each rival's scores for `tested`."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True)
    words.fit(review.text for review in seen)
    inputs: dict[str, Callable[[Sequence[Voted]], object]] = {
        "Stars alone": lambda reviews: [[review.rating] for review in reviews],
        "Length alone": _lengths,
        "Logistic regression": lambda reviews: hstack(
            [words.transform(r.text for r in reviews), _lengths(reviews), _stars(reviews)]
        ),
    }
    helpful = [review.labels[0] for review in seen]
    return {
        name: LogisticRegression(C=0.3, max_iter=500)
        .fit(features(seen), helpful)
        .decision_function(features(tested))
        for name, features in inputs.items()
    }
