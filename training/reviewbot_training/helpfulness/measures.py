"""ROC AUC, as the comparison and the adaptation measure it."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

from sklearn.metrics import roc_auc_score

from reviewbot.arrays import Floats
from reviewbot_training.helpfulness.votes import Voted

EACH_CLASS = 30  # the reviews of each class that a crowd needs to be scored
LONG = 80  # characters, from which length alone says less


def auc(reviews: Sequence[Voted], scores: Floats, shortest: int = 0) -> float:
    """The mean over crowds, on reviews of at least `shortest` characters."""
    crowds = defaultdict(list)
    for place, review in enumerate(reviews):
        if len(review.text) >= shortest:
            crowds[review.crowd].append(place)
    found = []
    for places in crowds.values():
        helpful = [reviews[place].labels[0] for place in places]
        if EACH_CLASS <= sum(helpful) <= len(helpful) - EACH_CLASS:
            found.append(float(roc_auc_score(helpful, scores[places])))
    return mean(found)
