"""Groups waiting reviews by their problem, so that many can be answered at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from reviewbot.text.tokens import UNSPACED
from reviewbot.triage.findings import Finding

SHORT = 3  # words
# Each of these is one problem. Under any other subject, a group's reviews must also be alike.
WHOLE = ("crash", "login", "ads", "battery", "price", "slow", "praise", "abuse", "unclear")
VAGUE = ("", "praise", "mixed", "complaint", "unclear", "abuse")
APART = 0.55  # the mean cosine distance at which groups stay apart; higher makes fewer and looser


@dataclass(frozen=True)
class Group:
    name: str
    places: list[int]  # the most typical first


def groups(findings: Sequence[Finding]) -> list[Group]:
    """The largest first. A flagged review, and one like no other, is in none."""
    named = defaultdict(list)
    for place, finding in enumerate(findings):
        if not finding.flags:
            named[_name(finding)].append(place)
    vectors = np.array([finding.vector for finding in findings])
    found = []
    for name, places in named.items():
        whole = name in WHOLE or name.startswith("short") or len(places) < 2
        for part in [places] if whole else _clusters(places, vectors):
            typical = np.argsort(-vectors[part] @ vectors[part].mean(0))
            found.append(Group(name.replace("_", " "), [part[place] for place in typical]))
    return sorted((g for g in found if len(g.places) > 1), key=lambda group: -len(group.places))


def _name(finding: Finding) -> str:
    text = finding.review.text
    short = len(text.split()) <= SHORT and len(UNSPACED.findall(text)) <= 3 * SHORT
    if short and finding.subject in VAGUE:
        return "short, 4 or 5 stars" if (finding.review.rating or 3) > 3 else "short, 1 to 3 stars"
    return finding.subject or "other"


def _clusters(places: Sequence[int], vectors: np.ndarray) -> Iterator[list[int]]:
    labels = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=APART
    ).fit_predict(vectors[places])
    for label in np.unique(labels):
        yield np.array(places)[labels == label].tolist()
