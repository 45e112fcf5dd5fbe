"""Groups waiting reviews by their problem, so that many can be answered at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics.pairwise import cosine_distances

from reviewbot.models.reader import SUBJECTS
from reviewbot.text.tokens import UNSPACED
from reviewbot.triage.findings import Finding
from reviewbot.triage.meanings import Meanings

SHORT = 3  # words
# Each of these is one problem. Under any other subject, a group's reviews must also be alike.
WHOLE = ("crash", "ads", "battery", "slow", "praise", "abuse", "unclear")
VAGUE = ("", "praise", "mixed", "complaint", "unclear", "abuse")
APART = 0.6  # the mean distance at which groups stay apart; higher makes fewer and looser
OTHER_SUBJECT = 0.15  # added to the distance of reviews whose subjects are wholly unlike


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
    meanings, rest = Meanings.of(findings), named.pop("", [])
    parts = list(named.items())
    for places in _clusters(rest, meanings) if len(rest) > 1 else ():
        parts.append((SUBJECTS[meanings.subjects[places].sum(0).argmax()], places))
    found = []
    for name, places in parts:
        typical = np.argsort(-meanings.vectors[places] @ meanings.vectors[places].mean(0))
        found.append(Group(name.replace("_", " "), [places[place] for place in typical]))
    return sorted((g for g in found if len(g.places) > 1), key=lambda group: -len(group.places))


def _name(finding: Finding) -> str:
    """Empty for one that only its likeness to others can place."""
    text = finding.review.text
    short = len(text.split()) <= SHORT and len(UNSPACED.findall(text)) <= 3 * SHORT
    if short and finding.subject in VAGUE:
        return "short, 4 or 5 stars" if (finding.review.rating or 3) > 3 else "short, 1 to 3 stars"
    return finding.subject if finding.subject in WHOLE else ""


def _clusters(places: list[int], meanings: Meanings) -> Iterator[list[int]]:
    # What all of an app's reviews share says nothing of their problem.
    vectors = meanings.vectors[places] - meanings.vectors.sum(0) / (len(meanings.vectors) + 20)
    subjects = np.sqrt(meanings.subjects[places])
    distances = cosine_distances(vectors) + OTHER_SUBJECT * cosine_distances(subjects)
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=APART
    ).fit_predict(distances)
    for label in np.unique(labels):
        yield np.array(places)[labels == label].tolist()
