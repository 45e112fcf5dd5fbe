"""The command and its filters."""

from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot import settings
from reviewbot.reviews import Review, day_of
from reviewbot.storage.answers import in_versions
from reviewbot.store import Store
from reviewbot.triage.assessment import FLAGS
from reviewbot_cli.inputs import DAY, App
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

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
    """Go through the waiting reviews, the most pressing first, and approve replies."""

    def wanted(review: Review) -> bool:
        day = day_of(review.at) if review.at else None
        return (
            (not stars or review.rating in stars)
            and in_versions(review.version, version or ())
            and (not since or (day is not None and day >= since.date()))
            and (not until or (day is not None and day <= until.date()))
        )

    with Store(settings.home()) as store:
        app = store.known_app(app)
        if decided or reopen:
            _decisions(store, app, reopen or [])
            return
        reviews = list(filter(wanted, store.queue.waiting(app)))
        if language:
            from reviewbot.text.language import language_code, language_of

            codes = set(map(language_code, language))
            reviews = [r for r in reviews if language_of(r.opening, r.language) in codes]
        if not reviews:
            say("No such review is waiting. `reviewbot import` or `reviewbot sync` brings more.")
            return
        if len(reviews) > limit:
            say(f"Taking the newest {limit:,} of {len(reviews):,}. --limit changes that.")

        from reviewbot.drafting.drafters import Drafters
        from reviewbot.models.device import best_device
        from reviewbot_cli.inbox.desk import Desk
        from reviewbot_cli.inbox.topics import by_topic

        drafters = Drafters(store, best_device())
        with progress_bars() as progress:
            cases = drafters.assess(reviews[:limit], progress)
            drafters.drafter(app, progress)
        if flag:
            named = FLAGS if "any" in flag else flag
            cases = [case for case in cases if {*case.assessment.flags} & {*named}]
        cases.sort(key=lambda case: case.assessment.place)
        desk = Desk(drafters)
        with suppress(EOFError, KeyboardInterrupt):  # every decision is stored already
            by_topic(desk, cases) if topics else desk.go_through(cases)
        approved = sum(decision.text is not None for decision in store.queue.decisions(app))
        say(
            f"{count(approved, 'approved reply', 'approved replies')} for `reviewbot publish`; "
            f"{count(len(store.queue.waiting(app)), 'review')} waiting."
        )


def _decisions(store: Store, app: str, reopen: list[int]) -> None:
    decisions = {decision.review.key or 0: decision for decision in store.queue.decisions(app)}
    if unknown := set(reopen) - decisions.keys():
        raise typer.BadParameter(f"There is no decision {min(unknown)}. See --decided.")
    for key in set(reopen):
        store.queue.reopen(decisions.pop(key).review)
    columns = (Column(name, ratio=1, overflow="fold") for name in ("Review", "Reply"))
    table = Table("No.", *columns, box=box.SQUARE, show_lines=True, expand=True)
    for key, decision in decisions.items():
        reply = plain(decision.text) if decision.text else plain("needs no reply", "dim")
        table.add_row(str(key), plain(f"{decision.review.rating}/5 {decision.review.text}"), reply)
    screen.print(table if decisions else "No decision is stored.")
