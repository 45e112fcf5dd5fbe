"""`reviewbot publish`."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table
from rich.text import Text

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.store import Store
from reviewbot_cli.inputs import App, Encoding, Yes
from reviewbot_cli.prompts import confirm
from reviewbot_cli.terminal import count, plain, say, screen

if TYPE_CHECKING:
    from reviewbot.markets.market import Market
    from reviewbot.publishing.approved import Approved
    from reviewbot.publishing.plan import Step

FRESH_SECONDS = 60  # after a longer wait for the answer, the store is read again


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
    from filelock import FileLock, Timeout

    from reviewbot.publishing.approved import from_inbox
    from reviewbot.publishing.sheets import Sheet, sheet_rows

    with Store(settings.home()) as store:
        problems: list[str] = []
        if file:
            approvals, problems = Sheet(sheet_rows(file, encoding)).approved()
        else:
            approvals = from_inbox(store, store.known_app(app))
        for problem in problems:
            say(problem, "yellow")
        if not approvals and not problems:
            where = "Write yes, 1, 2 or 3 under `approved`." if file else "Run `reviewbot inbox`."
            say(f"No reply is approved. {where}")
            return
        try:
            with FileLock(store.home / "publish.lock", blocking=False):
                outcomes = _publish(store, approvals, overwrite, None if dry_run else yes)
        except Timeout as error:
            raise ReviewbotError("Another `reviewbot publish` is running.") from error
    outcomes["held back"] += len(problems)
    say(", ".join(f"{number} {outcome}" for outcome, number in (+outcomes).items()) + ".")
    if outcomes["held back"] or outcomes["failed"]:
        raise typer.Exit(1)


def _publish(
    store: Store, approvals: Sequence["Approved"], overwrite: bool, agreed: bool | None
) -> Counter[str]:
    """`agreed` is None for a dry run."""
    from reviewbot.markets.connecting import connect
    from reviewbot.publishing.plan import Planner, Verdict
    from reviewbot.publishing.sending import send

    grouped = defaultdict(list)
    for approved in approvals:
        grouped[approved.review.app, approved.review.marketplace].append(approved)
    markets = {connect(store, *where): found for where, found in grouped.items()}
    plans = {market: Planner(market, overwrite).plan(found) for market, found in markets.items()}
    read = time.monotonic()
    for market, steps in plans.items():
        screen.print(_table(market, steps))
    outcomes = Counter[str](step.verdict for steps in plans.values() for step in steps)
    if agreed is None or not outcomes[Verdict.SEND]:
        return outcomes
    confirm(
        f"Publish {count(outcomes.pop(Verdict.SEND), 'reply', 'replies')}? This cannot be undone.",
        agreed,
    )
    stale = time.monotonic() - read > FRESH_SECONDS
    for market, steps in plans.items():
        going = [step for step in steps if step.verdict is Verdict.SEND]
        if stale and going:
            going = Planner(market, overwrite=False).plan([step.as_shown() for step in going])
        for step in going:
            result = send(market, step) if step.verdict is Verdict.SEND else step
            outcomes[result.verdict] += 1
            words = " ".join(step.approved.review.text.split())[:50]
            say(f'{result.verdict}: "{words}"' + f" ({result.note})" * bool(result.note))
    return outcomes


def _table(market: "Market", steps: Sequence["Step"]) -> Table:
    columns = (Column(name, ratio=2, overflow="fold") for name in ("Review", "Reply"))
    title = plain(f"{market.app} on {market.name}")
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
