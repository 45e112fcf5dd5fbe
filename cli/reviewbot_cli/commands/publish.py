"""`reviewbot publish`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table
from rich.text import Text

from reviewbot.database import Database
from reviewbot_cli.options import App, Encoding, Yes
from reviewbot_cli.terminal import confirm, count, plain, say, screen

if TYPE_CHECKING:
    from reviewbot.publishing.client import StoreClient
    from reviewbot.publishing.publish import Publication, Step


def publish(
    file: Annotated[Path | None, typer.Argument(help="A sheet from `draft --output`.")] = None,
    app: App = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it.")] = False,
    yes: Yes = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace others' replies.")
    ] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Send the replies that you approved in a sheet, else in `inbox`."""
    from reviewbot.inbox import Inbox
    from reviewbot.publishing.publish import from_inbox, publication
    from reviewbot.publishing.sheets import Sheet, sheet_rows

    with Database() as database:
        inbox = Inbox(database)
        problems: list[str] = []
        if file:
            approvals, problems = Sheet(sheet_rows(file, encoding)).approved()
        else:
            approvals = from_inbox(inbox, database.known_app(app))
        for problem in problems:
            say(problem, "yellow")
        if not approvals and not problems:
            where = "Write yes, 1, 2 or 3 under `approved`." if file else "Run `reviewbot inbox`."
            say(f"No reply is approved. {where}")
            return
        with publication(inbox, approvals, overwrite) as run:
            outcomes = _publish(run, None if dry_run else yes)
    outcomes["held back"] += len(problems)
    say(", ".join(f"{number} {outcome}" for outcome, number in (+outcomes).items()) + ".")
    if outcomes["held back"] or outcomes["failed"]:
        raise typer.Exit(1)


def _publish(run: "Publication", agreed: bool | None) -> Counter[str]:
    """`agreed` is None for a dry run."""
    from reviewbot.publishing.publish import Verdict

    for client, steps in run.plans.items():
        screen.print(_table(client, steps))
    outcomes = Counter[str](step.verdict for steps in run.plans.values() for step in steps)
    if agreed is None or not outcomes[Verdict.SEND]:
        return outcomes
    replies = count(outcomes.pop(Verdict.SEND), "reply", "replies")
    confirm(f"Publish {replies}? This cannot be undone.", agreed)
    for step in run.send():
        outcomes[step.verdict] += 1
        words = " ".join(step.approved.review.text.split())[:50]
        say(f'{step.verdict}: "{words}"' + (f" ({step.note})" if step.note else ""))
    return outcomes


def _table(client: "StoreClient", steps: Sequence["Step"]) -> Table:
    columns = (Column(name, ratio=2, overflow="fold") for name in ("Review", "Reply"))
    title = plain(f"{client.app} on {client.name}")
    table = Table(
        *columns, Column("", ratio=1), title=title, box=box.SQUARE, show_lines=True, expand=True
    )
    for step in steps:
        review, there = step.current or step.approved.review, step.current and step.current.reply
        status = plain(
            step.verdict + f": {step.note}" * bool(step.note), "yellow" * bool(step.note)
        )
        if there and there.text != step.approved.text:
            status.append(plain(f"\nIts reply now: {there.text}", "cyan"))
        heading = plain(f"{review.rating}/5 {review.author}\n", "bold")
        table.add_row(Text.assemble(heading, plain(review.text)), plain(step.approved.text), status)
    return table
