"""Surveys an app's stored reviews for one known issue: who reports it, and what each would get."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.reports import Report, Standing, first_day, why_left_out
from reviewbot.inbox import Inbox
from reviewbot.issues import Issue, State
from reviewbot.reviews import Progress, no_progress

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

ASKED_TOGETHER = 5
# The chance at which a person's decision teaches the most, and the range in which one is asked for.
MOST_DOUBTFUL, SURE_FROM = 0.45, 0.8


@dataclass(frozen=True)
class Finding:
    report: Report
    waiting: bool
    left_out: str  # why it gets no reply from the issue now; continues "it ..."
    draft: Draft | None  # the reply that it gets, unless it is left out


def survey(
    assistant: "Assistant",
    inbox: Inbox,
    app: str,
    issue: Issue,
    since: int | None = None,
    progress: Progress = no_progress,
    drafted: bool = True,
) -> list[Finding]:
    """The issue may be a preview. A fixed one also has a reply for those that were answered.

    Unless it is `drafted`, no finding has a draft, which spares reading the history.
    """
    stored = inbox.stored(app)
    since = first_day(issue, stored) if since is None else since
    decisions = {each.review.key: each for each in inbox.decisions(app) if not each.held}
    # The change that is being previewed will hold these back.
    outdated = inbox.approvals_from(app, issue)
    findings = []
    for report in assistant.reports(issue, stored, since, progress):
        review, decision = report.review, decisions.get(report.review.key)
        waiting = not decision and (not review.reply or review.earlier is not None)
        left_out = why_left_out(report, issue, since)
        if not left_out and decision and review.key not in outdated:
            if decision.text:
                left_out = "has an approved reply"
            elif not review.reply:
                left_out = "was marked as needing no reply"
        if not left_out and not waiting and issue.state is not State.FIXED:
            left_out = "was answered"
        draft = assistant.issue_draft(issue, report, progress) if drafted and not left_out else None
        if drafted and not (left_out or draft):
            left_out = "rules out the reply, or the reply is too long for its store"
        findings.append(Finding(report, waiting, left_out, draft))
    return findings


def doubtful(findings: Sequence[Finding], issue: Issue) -> list[Finding]:
    """List those on which a person's decision would help most, the most useful first."""
    open_to_doubt = (
        each
        for each in findings
        if each.report.standing in (Standing.REPORTS, Standing.DOUBTFUL, Standing.FIX_FAILED)
        if each.report.chance < SURE_FROM and issue.mark_of(each.report.review) is None
    )
    return sorted(open_to_doubt, key=lambda each: abs(each.report.chance - MOST_DOUBTFUL))
