"""Finds which known issues, saved answers and help articles are for a review."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewbot.drafting.guard import SURE_MATCH
from reviewbot.drafting.reports import MATCH_FROM, Report, Reports, Standing
from reviewbot.issues import Issue
from reviewbot.models.arrays import Floats
from reviewbot.models.problems import ProblemMatcher, gist_of
from reviewbot.profile import Answer, Article, Statement, in_versions
from reviewbot.reviews import URGENT_FLAGS, Review, normalised
from reviewbot.triage.analysis import Analysis

ARTICLE_FROM = 0.2  # the chance that it answers, from which an article is offered at all
SHORTLIST = 30  # articles that are compared with a review word by word

Read = Callable[[Sequence[Review]], list[Floats]]
"""Gives the matcher's row for each text."""


@dataclass(frozen=True)
class Matches:
    """What the developer has declared for one review, the likeliest first."""

    issues: Sequence[tuple[Issue, Report]] = ()
    answers: Sequence[tuple[Answer, float]] = ()
    articles: Sequence[tuple[Article, float]] = ()

    @property
    def fix_failed(self) -> bool:
        return any(report.standing is Standing.FIX_FAILED for _, report in self.issues)


class Examples:
    """Reviews that are, or are not, about one problem."""

    def __init__(
        self, read: Read, like: Sequence[str], yes: Sequence[str] = (), no: Sequence[str] = ()
    ) -> None:
        if not like:  # they were erased
            like, yes = yes[:1], yes[1:]
        self.like = set(map(normalised, like))
        self.rows = [read([Review(text, None) for text in texts]) for texts in (like, yes, no)]

    @classmethod
    def of(cls, issue: Issue, read: Read) -> "Examples":
        return cls(read, issue.like, issue.marked(True), issue.marked(False))

    def chances(
        self, matcher: ProblemMatcher, reviews: Sequence[Review], rows: Sequence[Floats]
    ) -> list[float]:
        if not (self.like and rows):
            return [0] * len(rows)
        like, yes, no = self.rows
        found = zip(reviews, matcher.problem_chances(like, yes, no, rows), strict=True)
        return [1 if normalised(each.clipped) in self.like else chance for each, chance in found]


class Declared:
    def __init__(
        self,
        issues: Sequence[Issue],
        answers: Sequence[Answer],
        statements: Sequence[Statement],
        matcher: ProblemMatcher,
        read: Read,
    ) -> None:
        self.matcher = matcher
        self.issues = [
            (Reports(issue, statements), Examples.of(issue, read))
            for issue in issues
            if issue.current_replies
        ]
        self.answers = [(answer, Examples(read, answer.like)) for answer in answers]

    def match(
        self, analyses: Sequence[Analysis], rows: Sequence[Floats], help_centre: "HelpCentre"
    ) -> list[Matches]:
        reviews = [analysis.review for analysis in analyses]
        by_issue = [(r, each.chances(self.matcher, reviews, rows)) for r, each in self.issues]
        by_answer = [(a, each.chances(self.matcher, reviews, rows)) for a, each in self.answers]
        found = []
        for n, (analysis, row) in enumerate(zip(analyses, rows, strict=True)):
            reports = ((each.issue, each.of(analysis, chances[n])) for each, chances in by_issue)
            issues = [(issue, report) for issue, report in reports if report]
            answers = [(a, chances[n]) for a, chances in by_answer if _for(analysis, a, chances[n])]
            found.append(
                Matches(
                    sorted(issues, key=lambda each: -each[1].chance),
                    sorted(answers, key=lambda each: (-each[1], -(each[0].number or 0))),
                    help_centre.match(analysis, row),
                )
            )
        return found


def _for(analysis: Analysis, answer: Answer, chance: float) -> bool:
    applies = in_versions(analysis.review.version, answer.versions) and not answer.expired
    # "Login works again" shares much with "Login fails".
    needed = SURE_MATCH if analysis.subject == "praise" else MATCH_FROM
    return applies and chance >= (1 if analysis.life_at_risk else needed)


class HelpCentre:
    def __init__(self, articles: Sequence[Article], matcher: ProblemMatcher, read: Read) -> None:
        self.articles, self.matcher = articles, matcher
        self.titles = read([Review(article.title, None) for article in articles])
        self.wholes = read([Review(article.text, None) for article in articles])

    @cached_property
    def _gists(self) -> Floats:
        rows = zip(self.titles, self.wholes, strict=True)
        return np.array([gist_of(title) + gist_of(whole) for title, whole in rows])

    def match(self, analysis: Analysis, row: Floats) -> list[tuple[Article, float]]:
        serious = analysis.life_at_risk or URGENT_FLAGS & {*analysis.likely_flags}
        if not self.articles or serious or analysis.subject == "praise":
            return []
        near = np.argsort(-(self._gists @ gist_of(row)))[:SHORTLIST].tolist()
        titles, wholes = [self.titles[i] for i in near], [self.wholes[i] for i in near]
        found = zip(near, self.matcher.article_chances(titles, wholes, row), strict=True)
        ranked = sorted(found, key=lambda each: -each[1])
        return [(self.articles[i], chance) for i, chance in ranked if chance >= ARTICLE_FROM]
