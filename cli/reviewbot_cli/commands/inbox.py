"""`reviewbot inbox`."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table
from rich.text import Text

from reviewbot.database import Database
from reviewbot.database.analyses import Summary
from reviewbot.reviews import FLAGS, Decision, Store
from reviewbot_cli.notices import check_alerts, remind, show_alerts
from reviewbot_cli.options import DAY, App
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

if TYPE_CHECKING:
    from reviewbot.inbox import Inbox

FlagName = StrEnum("FlagName", ["any", *FLAGS])  # type: ignore[misc]

NONE_WAITING = "No such review is waiting. `reviewbot import` or `reviewbot sync` brings more."


def inbox(
    app: App = None,
    store: Annotated[Store | None, typer.Option(help="Only this store.")] = None,
    stars: Annotated[list[int] | None, typer.Option(min=1, max=5, help="Repeat for more.")] = None,
    flag: Annotated[list[FlagName] | None, typer.Option(help="Repeat for more.")] = None,
    language: Annotated[list[str] | None, typer.Option(help="Of the text, such as de.")] = None,
    version: Annotated[list[str] | None, typer.Option(help="4.2 includes 4.2.1.")] = None,
    since: Annotated[datetime | None, typer.Option(formats=DAY, help="The first day.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=DAY, help="The last day.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=20_000, help="Take so many of the most urgent.")
    ] = 1000,
    topics: Annotated[bool, typer.Option("--topics", help="Group them by problem.")] = False,
    decided: Annotated[bool, typer.Option("--decided", help="List your decisions.")] = False,
    reopen: Annotated[list[int] | None, typer.Option(help="Take back this decision.")] = None,
) -> None:
    """Go through the waiting reviews of every app, the most urgent first, and approve replies."""
    from reviewbot.inbox import Inbox
    from reviewbot.listing import Filter
    from reviewbot.text.language import language_code

    chosen = Filter(
        store=store,
        stars=stars or (),
        flags=[each for each in FLAGS if {each, "any"} & {*(flag or ())}],
        languages=list(map(language_code, language or ())),
        versions=version or (),
        since=since.date() if since else None,
        until=until.date() if until else None,
    )
    wanted = chosen.admits

    def found_wanted(found: Summary) -> bool:
        return chosen.admits_found(found.flags, found.language)

    with Database() as database:
        inbox, apps = Inbox(database), [database.known_app(app)] if app else database.apps()
        remind(database, apps)
        if decided or reopen:
            decisions = [each for name in apps for each in inbox.decisions(name)]
            _show_decisions(
                inbox, [each for each in decisions if wanted(each.review)], reopen or []
            )
            return
        if not (reviews := [r for name in apps for r in inbox.waiting(name) if wanted(r)]):
            show_alerts(database, apps)
            say(NONE_WAITING)
            return

        from reviewbot.assistant import Assistant
        from reviewbot_cli.dialogue import Dialogue

        assistant = Assistant(database)
        check_alerts(database, apps, assistant)
        with progress_bars() as progress:
            analyses, passing = assistant.most_urgent(reviews, limit, found_wanted, progress)
        if not analyses:
            say(NONE_WAITING)
            return
        if passing > limit:
            say(f"Taking the most urgent {limit:,} of {passing:,}. --limit changes that.")
        dialogue = Dialogue(inbox, assistant)
        with suppress(EOFError, KeyboardInterrupt):  # every decision is stored already
            dialogue.by_topic(analyses) if topics else dialogue.one_by_one(analyses)
        approved = sum(bool(d.text and not d.held) for name in apps for d in inbox.decisions(name))
        command = "reviewbot publish --all" if len(database.apps()) > 1 else "reviewbot publish"
        say(
            f"{count(approved, 'approved reply', 'approved replies')} for `{command}`; "
            f"{count(sum(len(inbox.waiting(name)) for name in apps), 'review')} waiting."
        )


def _show_decisions(inbox: "Inbox", decisions: Sequence[Decision], reopen: list[int]) -> None:
    numbered = {decision.review.key or 0: decision for decision in decisions}
    if unknown := set(reopen) - numbered.keys():
        raise typer.BadParameter(f"There is no decision {min(unknown)}. See --decided.")
    with inbox.database.transaction():
        for key in set(reopen):
            decision = numbered.pop(key)
            inbox.reopen(decision.review, decision.text)
    columns = (Column(name, ratio=1, overflow="fold") for name in ("Review", "Reply"))
    table = Table("No.", *columns, box=box.SQUARE, show_lines=True, expand=True)
    for key, decision in numbered.items():
        review = decision.review
        reply = plain(decision.text) if decision.text else plain("needs no reply", "dim")
        if decision.held:
            reply.append(plain(f"\nHeld back: {decision.held}", "yellow"))
        where = plain(f"{review.app}, {review.store.label}\n", "bold")
        table.add_row(
            str(key), Text.assemble(where, plain(f"{review.rating}/5 {review.text}")), reply
        )
    screen.print(table if numbered else "No decision is stored.")
