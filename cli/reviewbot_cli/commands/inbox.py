"""`reviewbot inbox`."""

from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot.profile import in_versions
from reviewbot.reviews import FLAGS, Review, day_of
from reviewbot_cli.options import DAY, App
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

if TYPE_CHECKING:
    from reviewbot.inbox import Inbox

FlagName = StrEnum("FlagName", ["any", *FLAGS])  # type: ignore[misc]


def inbox(
    app: App = None,
    stars: Annotated[list[int] | None, typer.Option(min=1, max=5, help="Repeat for more.")] = None,
    flag: Annotated[list[FlagName] | None, typer.Option(help="Repeat for more.")] = None,
    language: Annotated[list[str] | None, typer.Option(help="Of the text, such as de.")] = None,
    version: Annotated[list[str] | None, typer.Option(help="4.2 includes 4.2.1.")] = None,
    since: Annotated[datetime | None, typer.Option(formats=DAY, help="The first day.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=DAY, help="The last day.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=20_000, help="Take the newest so many.")] = 1000,
    topics: Annotated[bool, typer.Option("--topics", help="Group them by problem.")] = False,
    decided: Annotated[bool, typer.Option("--decided", help="List your decisions.")] = False,
    reopen: Annotated[list[int] | None, typer.Option(help="Take back this decision.")] = None,
) -> None:
    """Go through the waiting reviews, the most urgent first, and approve replies."""

    def wanted(review: Review) -> bool:
        day = day_of(review.at) if review.at else None
        return (
            (not stars or review.rating in stars)
            and in_versions(review.version, version or ())
            and (not since or (day is not None and day >= since.date()))
            and (not until or (day is not None and day <= until.date()))
        )

    from reviewbot.inbox import Inbox

    with Database() as database:
        inbox = Inbox(database)
        app = database.known_app(app)
        if decided or reopen:
            _decisions(inbox, app, reopen or [])
            return
        reviews = list(filter(wanted, inbox.waiting(app)))
        if language:
            from reviewbot.text.language import language_code, language_of

            codes = set(map(language_code, language))
            reviews = [r for r in reviews if language_of(r.clipped, r.language) in codes]
        if not reviews:
            say("No such review is waiting. `reviewbot import` or `reviewbot sync` brings more.")
            return
        if len(reviews) > limit:
            say(f"Taking the newest {limit:,} of {len(reviews):,}. --limit changes that.")

        from reviewbot.assistant import Assistant
        from reviewbot.triage.analysis import most_urgent_first
        from reviewbot_cli.dialogue import Dialogue

        assistant = Assistant(database)
        with progress_bars() as progress:
            analyses = most_urgent_first(assistant.analyse(reviews[:limit], progress))
            assistant.pipeline(app, progress)
        if flag:
            named = FLAGS if "any" in flag else flag
            analyses = [analysis for analysis in analyses if {*analysis.flags} & {*named}]
        dialogue = Dialogue(inbox, assistant)
        with suppress(EOFError, KeyboardInterrupt):  # every decision is stored already
            dialogue.by_topic(analyses) if topics else dialogue.one_by_one(analyses)
        approved = sum(decision.text is not None for decision in inbox.decisions(app))
        say(
            f"{count(approved, 'approved reply', 'approved replies')} for `reviewbot publish`; "
            f"{count(len(inbox.waiting(app)), 'review')} waiting."
        )


def _decisions(inbox: "Inbox", app: str, reopen: list[int]) -> None:
    decisions = {decision.review.key or 0: decision for decision in inbox.decisions(app)}
    if unknown := set(reopen) - decisions.keys():
        raise typer.BadParameter(f"There is no decision {min(unknown)}. See --decided.")
    for key in set(reopen):
        inbox.reopen(decisions.pop(key).review)
    columns = (Column(name, ratio=1, overflow="fold") for name in ("Review", "Reply"))
    table = Table("No.", *columns, box=box.SQUARE, show_lines=True, expand=True)
    for key, decision in decisions.items():
        reply = plain(decision.text) if decision.text else plain("needs no reply", "dim")
        table.add_row(str(key), plain(f"{decision.review.rating}/5 {decision.review.text}"), reply)
    screen.print(table if decisions else "No decision is stored.")
