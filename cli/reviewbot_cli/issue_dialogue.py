"""What `reviewbot issues` shows and asks about the reviews of one known issue."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table
from rich.text import Text

from reviewbot.database import Database
from reviewbot.drafting.reports import Standing
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.issues import Issue, IssueChange
from reviewbot.reviews import Review
from reviewbot.survey import ASKED_TOGETHER, Finding, doubtful, survey
from reviewbot_cli.cards import review_heading
from reviewbot_cli.terminal import ask, count, plain, progress_bars, say, screen

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

SHOWN = 25  # reviews of each standing
TITLES = {
    Standing.FIX_FAILED: "Still reported with the fix in place: a sign that it failed",
    Standing.REPORTS: "Report it",
    Standing.DOUBTFUL: "Doubtful, and so not counted",
    Standing.PRAISE: "Now praise",
    Standing.REJECTED: "Detached by you",
}


class IssueDialogue:
    def __init__(self, database: Database, app: str, since: int | None) -> None:
        self.inbox, self.app, self.since = Inbox(database), app, since

    @cached_property
    def assistant(self) -> "Assistant":
        from reviewbot.assistant import Assistant

        return Assistant(self.inbox.database)

    def preview(self, change: IssueChange) -> Issue:
        return self.inbox.issues.preview(self.app, change)

    def survey(self, issue: Issue, drafted: bool = False) -> list[Finding]:
        if not self.inbox.database.reviews_by_store(self.app):
            return []
        with progress_bars() as progress:
            return survey(
                self.assistant, self.inbox, self.app, issue, self.since, progress, drafted
            )

    def show(self, issue: Issue, every: bool = False) -> list[Finding]:
        findings = self.survey(issue)
        for standing, title in TITLES.items():
            if own := [each for each in findings if each.report.standing is standing]:
                shown = own if every else own[:SHOWN]
                table = _table(f"{title} ({len(own):,})", "Match", "State")
                for each in shown:
                    table.add_row(
                        *_review_cells(each.report.review), _match(each, issue), _state(each)
                    )
                screen.print(table)
                if len(own) > len(shown):
                    say(f"And {len(own) - len(shown):,} more, which `issues show --all` lists.")
        if not findings:
            say("No stored review reports it.")
        return findings

    def decide(
        self, change: IssueChange, findings: list[Finding]
    ) -> tuple[IssueChange, list[Finding]]:
        """Ask about the doubtful reviews, a few at a time. Return the change with the answers."""
        seen: set[int | None] = set()
        while True:
            unsure = doubtful(findings, self.preview(change))
            reviews = [each.report.review for each in unsure if each.report.review.key not in seen]
            if not reviews or not _agrees(
                f"Decide on {count(len(reviews[:ASKED_TOGETHER]), 'doubtful review')}?"
            ):
                return change, findings
            seen |= {review.key for review in reviews[:ASKED_TOGETHER]}
            marks = change.marks | _answers(reviews[:ASKED_TOGETHER])
            change = change.model_copy(update={"marks": marks})
            before, findings = _reporting(findings), self.survey(self.preview(change))
            say(f"Reviews that report it: {_reporting(findings):,}, where there were {before:,}.")

    def show_follow_ups(self, issue: Issue) -> list[Review]:
        """Show what each would get, and who is left out. Return those that are due a reply."""
        findings = self.survey(issue, drafted=True)
        due, table = [], _table("Replies to queue", "Would get")
        for each in findings:
            if each.draft:
                due.append(review := each.report.review)
                text = plain(each.draft.text)
                if each.draft.readiness == "check":
                    text.append(plain(f"\nCheck this: {_match(each, issue)} match", "yellow"))
                if review.reply:
                    text.append(plain(f"\nIt replaces: {review.reply.text}", "cyan"))
                table.add_row(*_review_cells(review), text)
        screen.print(table if due else "Nobody is due a reply.")
        _show_left_out(findings, issue)
        return due

    def approve(self, issue: Issue, yes: bool) -> None:
        from reviewbot_cli.dialogue import Dialogue

        if not issue.current_replies:
            raise ReviewbotError(f'"{issue.name}" is {issue.status}, and has no reply to approve.')
        waiting = [each for each in self.survey(issue, drafted=True) if each.waiting]
        _show_left_out(waiting, issue)
        if not (ready := [(each.report.analysis, [each.draft]) for each in waiting if each.draft]):
            say(f'No waiting review is due the reply of "{issue.name}".')
            return
        Dialogue(self.inbox, self.assistant).together(ready, yes)
        say(f"`reviewbot publish{self._app_option()}` sends what is approved.")

    @contextmanager
    def reporting_holds(self) -> Iterator[None]:
        def approved() -> int:
            return sum(bool(each.text and not each.held) for each in self.inbox.decisions(self.app))

        before = approved()
        yield
        if taken := before - approved():
            say(f"{count(taken, 'approval was', 'approvals were')} taken back.", "yellow")

    def command(self, verb: str, issue: Issue) -> str:
        return f"reviewbot issues {verb} {shlex.quote(issue.name)}{self._app_option()}"

    def _app_option(self) -> str:
        return f" --app {shlex.quote(self.app)}" if len(self.inbox.database.apps()) > 1 else ""


def _agrees(question: str) -> bool:
    with suppress(EOFError):
        return ask(f"{question} [Y/n]").lower() in ("", "y", "yes")
    return False


def _answers(reviews: Sequence[Review]) -> dict[int, bool | None]:
    marks: dict[int, bool | None] = {}
    with suppress(EOFError):
        for review in reviews:
            screen.print(_review_cells(review)[1])
            if (
                answer := ask("Does it report this issue? y, n, or Enter to skip:").lower()[:1]
            ) in ("y", "n"):
                marks[review.key or 0] = answer == "y"
    return marks


def _reporting(findings: Sequence[Finding]) -> int:
    return sum(each.report.standing is Standing.REPORTS for each in findings)


def _show_left_out(findings: Sequence[Finding], issue: Issue) -> None:
    left = [f for f in findings if f.left_out and f.report.standing is not Standing.REJECTED]
    unsure = [each for each in left if each.report.standing is Standing.DOUBTFUL]
    table, seen = _table("Left out", "Because it"), Counter[str]()
    for each in left:
        seen[each.left_out] += 1
        if each not in unsure and seen[each.left_out] <= SHOWN:
            warns = each.report.standing is Standing.FIX_FAILED
            table.add_row(
                *_review_cells(each.report.review), plain(each.left_out, "yellow" if warns else "")
            )
    if table.rows:
        screen.print(table)
    if hidden := len(left) - len(unsure) - len(table.rows):
        say(f"And {hidden:,} more.")
    if any(each.report.standing is Standing.FIX_FAILED for each in left):
        say("Some have the fix and still report the problem: a sign that the fix failed.", "yellow")
    if unsure:
        say(f"{count(len(unsure), 'doubtful review')} left out. See `reviewbot issues decide`.")


def _table(title: str, *columns: str) -> Table:
    wide = [
        Column(name, ratio=2 if len(columns) == 1 else None, overflow="fold") for name in columns
    ]
    review = Column("Review", ratio=3, overflow="fold")
    return Table(
        "No.", review, *wide, title=title, title_justify="left", box=box.SIMPLE_HEAD, expand=True
    )


def _review_cells(review: Review) -> tuple[str, Text]:
    return str(review.key), Text.assemble(review_heading(review), "\n", plain(review.clipped))


def _match(finding: Finding, issue: Issue) -> str:
    report = finding.report
    if issue.mark_of(report.review) is not None:
        return "by you"
    return "by its reply" if report.told else f"{report.chance:.0%}"


def _state(finding: Finding) -> str:
    if finding.waiting:
        return "waiting"
    return "answered" if finding.report.review.reply else "decided"
