"""Groups waiting reviews by their problem, so that many can be answered at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics.pairwise import cosine_distances

from reviewbot.models.arrays import Floats
from reviewbot.reviews import SUBJECTS
from reviewbot.text.sentences import UNSPACED
from reviewbot.triage.analysis import Analysis, embeddings_of, subjects_of, vectors_of

SHORT = 3  # words
# Each of these is one problem. Under any other subject, a topic's reviews must also be alike.
SINGLE_PROBLEM = ("crash", "ads", "battery", "slow", "praise", "abuse", "unclear")
VAGUE = ("", "praise", "mixed", "complaint", "unclear", "abuse")
APART = 0.6  # the mean distance at which topics stay apart; higher makes fewer and looser ones
OTHER_SUBJECT = 0.15  # added to the distance of reviews whose subjects are wholly different


@dataclass(frozen=True)
class Topic:
    name: str
    analyses: list[Analysis]  # the most typical first


def find_topics(analyses: Sequence[Analysis]) -> list[Topic]:
    """Return the topics, largest first. A flagged review, and one like no other, is in none."""
    named = defaultdict(list)
    for index, analysis in enumerate(analyses):
        if not analysis.flags:
            named[_name(analysis)].append(index)
    embeddings, rest = embeddings_of(analyses), named.pop("", [])
    groups = list(named.items())
    for rows in _clusters(rest, embeddings) if len(rest) > 1 else ():
        groups.append((SUBJECTS[subjects_of(embeddings[rows]).sum(0).argmax()], rows))
    topics = []
    for name, rows in groups:
        vectors = vectors_of(embeddings[rows])
        typical = [analyses[rows[index]] for index in np.argsort(-vectors @ vectors.mean(0))]
        topics.append(Topic(name.replace("_", " "), typical))
    return sorted((t for t in topics if len(t.analyses) > 1), key=lambda t: -len(t.analyses))


def _name(analysis: Analysis) -> str:
    """Return the review's topic, or "" if only clustering can find it."""
    text = analysis.review.text
    short = len(text.split()) <= SHORT and len(UNSPACED.findall(text)) <= 3 * SHORT
    if short and analysis.subject in VAGUE:
        return "short, 4 or 5 stars" if analysis.rating > 3 else "short, 1 to 3 stars"
    return analysis.subject if analysis.subject in SINGLE_PROBLEM else ""


def _clusters(rows: list[int], embeddings: Floats) -> Iterator[list[int]]:
    # What all of an app's reviews share says nothing about their problem.
    vectors = vectors_of(embeddings[rows]) - vectors_of(embeddings).sum(0) / (len(embeddings) + 20)
    subjects = np.sqrt(subjects_of(embeddings[rows]))
    distances = cosine_distances(vectors) + OTHER_SUBJECT * cosine_distances(subjects)
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=APART
    ).fit_predict(distances)
    for label in np.unique(labels):
        yield np.array(rows)[labels == label].tolist()
