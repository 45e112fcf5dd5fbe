"""Groups waiting reviews, so that many can be answered at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.listing import plain_group
from reviewbot.reporting.catalogue import Catalogue
from reviewbot.triage.analysis import Analysis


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
        if not analysis.states_problem:
            rest[plain_group(analysis.review, analysis.subject)].append(analysis)
    groups += [Group(name, own) for name, own in rest.items() if name]
    return sorted((g for g in groups if len(g.analyses) > 1), key=lambda g: -len(g.analyses))
