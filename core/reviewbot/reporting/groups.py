"""Groups waiting reviews, so that many can be answered at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.reporting.catalogue import Catalogue
from reviewbot.text.sentences import UNSPACED
from reviewbot.triage.analysis import Analysis

SHORT = 3  # words


@dataclass(frozen=True)
class Group:
    name: str
    analyses: list[Analysis]  # of a topic, the most typical first


def groups_of(analyses: Sequence[Analysis], catalogue: Catalogue) -> list[Group]:
    """Return the topics, and groups of those with no problem, largest first. None has a flag."""
    by_key = {each.review.key: each for each in analyses if not each.flags}
    topics = catalogue.by_topic([each.review for each in by_key.values()])
    groups = [Group(t.name, [by_key.pop(r.key) for r in own]) for t, own in topics.items()]
    rest = defaultdict(list)
    for analysis in by_key.values():
        rest[_kind(analysis)].append(analysis)
    groups += [Group(name, own) for name, own in rest.items() if name]
    return sorted((g for g in groups if len(g.analyses) > 1), key=lambda g: -len(g.analyses))


def _kind(analysis: Analysis) -> str:
    text = analysis.review.text
    if analysis.states_problem:
        return ""
    if len(text.split()) <= SHORT and len(UNSPACED.findall(text)) <= 3 * SHORT:
        return "short, 4 or 5 stars" if analysis.rating > 3 else "short, 1 to 3 stars"
    return analysis.subject if analysis.subject in ("praise", "abuse", "unclear") else ""
