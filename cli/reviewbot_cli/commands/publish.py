"""`reviewbot publish`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table
from rich.text import Text

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Send, SendState, Store
from reviewbot_cli.cards import describe_checks
from reviewbot_cli.options import App, Encoding, Yes
from reviewbot_cli.terminal import confirm, count, plain, say, screen

if TYPE_CHECKING:
    from reviewbot.inbox import Inbox
    from reviewbot.publishing.publish import Batch, Step

STATES = {
    SendState.SENDING: "not confirmed",
    SendState.SENT: "sent",
    SendState.PENDING: "waiting for Apple",
    SendState.PUBLISHED: "published",
    SendState.FAILED: "failed",
}


def publish(
    file: Annotated[Path | None, typer.Argument(help="A sheet from `draft --output`.")] = None,
    app: App = None,
    all_apps: Annotated[bool, typer.Option("--all", help="For every app.")] = False,
    store: Annotated[Store | None, typer.Option(help="Only this store.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    yes: Yes = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace other people's replies.")
    ] = False,
    resend: Annotated[
        bool, typer.Option("--resend", help="Do not wait for an earlier try to show in the store.")
    ] = False,
    log: Annotated[
        bool, typer.Option("--log", help="List what was sent, and send nothing.")
    ] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Send the replies that you approved in a sheet, else in `inbox`."""
    from reviewbot.inbox import Inbox
    from reviewbot.publishing.publish import NEEDS_ATTENTION, Approvals, Options, Verdict, plan

    if app and all_apps:
        raise ReviewbotError("Give either --app or --all.")
    with Database() as database:
        inbox, options = Inbox(database), Options(overwrite, resend)
        apps = [database.known_app(app)] if app else database.apps()
        if log:
            sends = [send for name in apps for send in inbox.sends(name)]
            _show_log([send for send in sends if store in (None, send.review.store)])
            return
        if file:
            approvals = Approvals.in_sheet(inbox, file, encoding)
        elif len(apps) > 1 and not all_apps:
            raise ReviewbotError(f"There are several apps: {', '.join(apps)}. Give --app or --all.")
        else:
            approvals = Approvals.in_inbox(inbox, apps, options)
        chosen = [
            each
            for each in approvals.found
            if store in (None, each.review.store) and (not app or each.review.app in apps)
        ]
        for problem in approvals.problems:
            say(problem, "yellow")
        if not chosen and not approvals.problems:
            where = "Write yes, 1, 2 or 3 under `approved`." if file else "Run `reviewbot inbox`."
            say(f"No reply is approved. {where}")
            return
        with plan(inbox, replace(approvals, found=chosen), options) as batches:
            outcomes = _run(batches, dry_run, yes)
    outcomes[Verdict.HELD] += len(approvals.problems)
    say(", ".join(f"{number} {outcome}" for outcome, number in (+outcomes).items()) + ".")
    if outcomes[Verdict.HELD] and not file and not dry_run:
        say("`reviewbot inbox --decided` keeps the text of each reply that was held back.")
    if any(outcomes[verdict] for verdict in NEEDS_ATTENTION):
        raise typer.Exit(1)


def _run(batches: Sequence["Batch"], dry_run: bool, agreed: bool) -> Counter[str]:
    from reviewbot.publishing.publish import Verdict

    for batch in batches:
        screen.print(_plan_table(batch))
        for note in filter(None, (batch.stopped, batch.advice)):
            say(note, "yellow")
    outcomes = Counter[str](step.verdict for batch in batches for step in batch.steps)
    if dry_run:
        return outcomes
    if going := outcomes.pop(Verdict.SEND, 0):
        confirm(f"Publish {count(going, 'reply', 'replies')}? This cannot be undone.", agreed)
    for batch in batches:
        for step in batch.send():
            outcomes[step.verdict] += 1
            words = " ".join(step.approved.review.text.split())[:50]
            say(f'{step.verdict}: "{words}"' + (f" ({step.note})" if step.note else ""))
    return outcomes


def _plan_table(batch: "Batch") -> Table:
    columns = (Column(name, ratio=2, overflow="fold") for name in ("Review", "Reply"))
    table = Table(*columns, Column("", ratio=2, overflow="fold"), box=box.SQUARE, expand=True)
    table.title, table.show_lines = plain(f"{batch.app}, {batch.store.label}"), True
    for step in batch.steps:
        review = step.current or step.approved.review
        heading = plain(f"{review.rating}/5 {review.author}\n", "bold")
        shown = Text.assemble(heading, plain(review.text))
        table.add_row(shown, plain(step.approved.text), _status(step, batch.inbox))
    return table


def _status(step: "Step", inbox: "Inbox") -> Text:
    text = step.approved.text
    lines = [plain(f"{step.verdict}: {step.note}", "yellow") if step.note else plain(step.verdict)]
    if found := inbox.checks(step.approved.review.app, text):
        lines.append(plain(f"Check: it {describe_checks(found)}", "yellow"))
    if step.html:
        lines.append(plain(f"Check: Google Play may remove {step.html} as HTML", "yellow"))
    if step.replaces:
        lines.append(plain(f"Its reply now: {step.replaces}", "cyan"))
    return Text("\n").join(lines)


def _show_log(sends: Sequence[Send]) -> None:
    columns = (Column(name, ratio=1, overflow="fold") for name in ("Review", "Reply", "Result"))
    table = Table(
        "Time (UTC)", "Approved in", *columns, box=box.SQUARE, show_lines=True, expand=True
    )
    for send in sorted(sends, key=lambda send: send.number):
        review, state = send.review, STATES[send.state]
        cells = (
            f"{datetime.fromtimestamp(send.at / 1000, UTC):%Y-%m-%d %H:%M}",
            send.origin,
            f"{review.app}, {review.store.label}\n{review.rating}/5 {review.text}",
            send.text,
            f"{state}: {send.note}" if send.note else state,
        )
        table.add_row(*map(plain, cells))
    screen.print(table if sends else "Nothing has been sent.")
