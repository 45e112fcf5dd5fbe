"""Decides where a review stands with a known issue, and who is due a follow-up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from reviewbot.drafting.statements import own_sentences, quoted, statement_key
from reviewbot.issues import Issue, State, has_version, versions_in
from reviewbot.profile import Statement, in_versions
from reviewbot.reviews import DAY, Review
from reviewbot.text.phrases import says

if TYPE_CHECKING:  # it loads NumPy
    from reviewbot.triage.analysis import Analysis

# The chance of reporting the same problem. From the first, its reply leads; lower would answer
# more reviews that are about a neighbouring problem. From the second, a person is asked.
MATCH_FROM, DOUBT_FROM = 0.35, 0.1
SEARCHED = 3000  # the newest reviews, beside all since the issue began
LEAD_UP = 30 * DAY  # before it is declared, a report is taken for an earlier problem's


class Standing(StrEnum):
    REPORTS = "reports it"
    DOUBTFUL = "may report it"
    FIX_FAILED = "has the fix, and still reports it"
    PRAISE = "is now praise"
    REJECTED = "was detached"


@dataclass(frozen=True)
class Report:
    """A review that has to do with an issue."""

    analysis: "Analysis"
    standing: Standing
    chance: float  # 1 where a person attached it, or it was told of the issue
    told: bool  # its reply is one of the issue's
    up_to_date: bool  # and is today's
    has_fix: bool | None = False  # None if they may have

    @property
    def review(self) -> Review:
        return self.analysis.review


def reply_of(review: Review) -> str:
    return review.reply.text if review.reply else review.earlier.reply if review.earlier else ""


class Reports:
    """`statements` are all of the app's, so that another source's words do not count as these."""

    def __init__(self, issue: Issue, statements: Sequence[Statement]) -> None:
        self.issue = issue
        sources = Counter(
            key
            for key, _ in {
                (statement_key(sentence), each.source)
                for each in statements
                for sentence in own_sentences(each.text)
            }
        )
        self._texts = [
            [s for s in own_sentences(each.text) if s not in each.inherited]
            for each in statements
            if each.source == issue.label
        ]
        self._texts = [[s for s in t if sources[statement_key(s)] == 1] for t in self._texts]

    def concerns(self, review: Review, chance: float) -> bool:
        """Tell whether `of` may give a report, which spares the analysis of most reviews."""
        marked = self.issue.mark_of(review) is not None
        return chance >= DOUBT_FROM or marked or self._told(review, chance)

    def of(self, analysis: "Analysis", chance: float) -> Report | None:
        issue, review = self.issue, analysis.review
        mark, told = issue.mark_of(review), self._told(review, chance)
        up_to_date = _has_reply(review, issue.current_replies)
        fixed = self._has_fix(analysis, up_to_date) if issue.state is State.FIXED else False
        known = mark or told
        # Someone who was told and then wrote something else is asked about like anyone else.
        certain = mark or (told and not (review.earlier and review.earlier.edited))

        def report(standing: Standing) -> Report:
            sure = 1 if known and standing is not Standing.REJECTED else round(chance, 3)
            return Report(analysis, standing, sure, told, up_to_date, fixed)

        if mark is False:
            return report(Standing.REJECTED)
        if not known and (chance < DOUBT_FROM or not self._within_limits(review, bool(fixed))):
            return None
        if not mark and _is_praise(analysis):
            return report(Standing.PRAISE) if told or review.earlier else None
        if fixed:
            failed = certain or chance >= MATCH_FROM
            return report(Standing.FIX_FAILED if failed else Standing.DOUBTFUL)
        sure = known or (chance >= MATCH_FROM and not analysis.life_at_risk)
        return report(Standing.REPORTS if sure else Standing.DOUBTFUL)

    def _told(self, review: Review, chance: float) -> bool:
        if not (reply := reply_of(review)):
            return False
        for sentences in self._texts:
            found = quoted(sentences, [reply])
            if found and (found == sentences or chance >= DOUBT_FROM):
                return True
        return False

    def _within_limits(self, review: Review, has_fix: bool) -> bool:
        """The App Store's API gives no version, so an unknown one is not ruled out."""
        issue = self.issue
        version = has_fix or not review.version or in_versions(review.version, issue.versions)
        return version and issue.store in (None, review.store)

    def _has_fix(self, analysis: "Analysis", told_of_fix: bool) -> bool | None:
        """Tell whether they wrote this with the fix in place, or None if they may have."""
        issue, review = self.issue, analysis.review
        if (known := has_version(review, issue.fixed_in)) is not None:
            return known
        if told_of_fix and review.earlier and review.earlier.edited:
            return True
        if review.at is not None and review.at < issue.state_at - issue.state_at % DAY:
            return False
        if not issue.fixed_in:
            return (review.at or 0) > issue.state_at or says("still", review.clipped)
        # On the day of the fix, "the latest version" may be either.
        fresh = review.at is None or review.at > issue.state_at or review.at % DAY == 0
        if "updated" in analysis.facts:  # which "since the update" gives too
            return True if fresh and says("still", review.clipped) else None
        return False


def _is_praise(analysis: "Analysis") -> bool:
    earlier = analysis.review.earlier
    raised = earlier and earlier.edited and analysis.rating >= 4 and not analysis.complains
    return analysis.subject == "praise" or bool(raised and analysis.subject != "feature_request")


def _has_reply(review: Review, texts: Sequence[str]) -> bool:
    reply = reply_of(review)
    return bool(reply) and any(
        quoted(own := own_sentences(text) or [text], [reply]) == own
        and {*versions_in(text)} <= {*versions_in(reply)}
        for text in texts
    )


def first_day(issue: Issue, reviews: Sequence[Review]) -> int:
    """Return the time from which reports belong to this issue, if the user names none."""
    newest = max((review.at or 0 for review in reviews), default=0)
    return min(issue.declared_at, newest) - LEAD_UP


def searched(issue: Issue, reviews: Sequence[Review], since: int | None) -> list[Review]:
    """Choose which of an app's reviews, newest first, are compared with the issue's examples."""
    since = first_day(issue, reviews) if since is None else since
    return [each for n, each in enumerate(reviews) if n < SEARCHED or (each.at or 0) >= since]


def why_left_out(report: Report, issue: Issue, since: int) -> str:
    """Continue "It ...". Return "" if the issue's reply is for this review."""
    review = report.review
    if report.standing is not Standing.REPORTS:
        return str(report.standing)
    if report.up_to_date:
        return "has this reply already"
    named = report.told or issue.mark_of(review) or (issue.versions and review.version)
    at = review.at or (review.reply and review.reply.at)
    return "is from before the issue began" if at and at < since and not named else ""
