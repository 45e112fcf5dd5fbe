"""`reviewbot report`."""

from datetime import datetime
from enum import StrEnum
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot_cli.options import DAY, App, ReplaceFile
from reviewbot_cli.output import OutputFile
from reviewbot_cli.terminal import plain, progress_bars, say, screen

if TYPE_CHECKING:
    from reviewbot.reporting.figures import Report

TOPICS, VERSIONS, UNANSWERED = 8, 4, 3  # in the terminal


class Format(StrEnum):
    TEXT = "text"
    HTML = "html"
    JSON = "json"


def report(
    since: Annotated[
        datetime | None, typer.Option(formats=DAY, help="The first day. By default, 30 days back.")
    ] = None,
    until: Annotated[
        datetime | None, typer.Option(formats=DAY, help="The last day. By default, the newest.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="By default text, or what --output's name ends in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write to this file.", dir_okay=False)] = None,
    yes: ReplaceFile = False,
    app: App = None,
) -> None:
    """Show what users complain about, whether it is rising, and what became of your replies."""
    suffix = output.suffix.lower() if output else ""
    if suffix == ".pdf":
        raise ReviewbotError("Write an .html file, and print that to PDF in a browser.")
    format = format or {".html": Format.HTML, ".htm": Format.HTML, ".json": Format.JSON}.get(suffix)
    with Database() as database:
        app = database.known_app(app)
        if not database.revision(app):
            raise ReviewbotError("There are no reviews yet. Run `reviewbot import` or `sync`.")
        target = OutputFile(output, "report", yes, private=False) if output else None

        from reviewbot.assistant import Assistant
        from reviewbot.reporting.report import make_report

        with progress_bars() as progress:
            first, last = (day.date() if day else None for day in (since, until))
            found = make_report(Assistant(database), app, first, last, progress)
    if target:
        with target.writing() as filled:
            filled.write_text(_rendered(found, format), "utf-8")
        say(f"Wrote {output}")
    elif format in (Format.HTML, Format.JSON):
        print(_rendered(found, format))
    else:
        _show(found, screen)


def _rendered(found: "Report", format: Format | None) -> str:
    """JSON and HTML are in ASCII, which survives any console or pipe."""
    if format is Format.JSON:
        import json

        return json.dumps(found.model_dump(mode="json"))
    if format is Format.HTML:
        from reviewbot.reporting.page import render

        return render(found).encode("ascii", "xmlcharrefreplace").decode()
    _show(found, Console(file=(out := StringIO()), width=100, highlight=False))
    return out.getvalue()


def _show(found: "Report", console: Console) -> None:
    from reviewbot.reporting import wording

    def table(header: list[str], rows: list[list[str]]) -> None:
        numbers = (Column(name, justify="right") for name in header[1:])
        made = Table(Column(plain(header[0]), overflow="fold"), *numbers, box=box.SIMPLE_HEAD)
        for row in rows:
            made.add_row(*map(plain, row))
        if rows:
            console.print(made)

    for alert in found.alerts:
        console.print(plain(f"Alert: {alert.summary}", "bold red"))
    header, *rows = wording.overview(found)
    table([found.name, *header[1:]], rows)
    table(
        ["Topic", "Reviews", "Before", "Trend", "Cost in stars"],
        [
            [
                t.name,
                *map(str, (t.reviews, t.previous)),
                wording.trend(t.trend),
                wording.cost(t.star_cost),
            ]
            for t in found.topics[:TOPICS]
        ],
    )
    versions = [each for each in found.versions if each.version][:VERSIONS]
    table(
        ["Version", "Ratings", "Mean stars"],
        [[each.version, f"{each.ratings:,}", wording.stars(each)] for each in versions],
    )
    if after := found.after_reply:
        table(
            ["Began with 1 to 3 stars", "Reviews", "Raised", "Lowered", "Mean change"],
            [
                ["Got a reply", *wording.changes(after.replied)],
                ["Got none", *wording.changes(after.not_replied)],
            ],
        )
        console.print(wording.NO_CAUSE)
    for each in found.unanswered[:UNANSWERED]:
        console.print(
            plain(f"Unanswered, {each.rating}/5: {each.text}"), no_wrap=True, overflow="ellipsis"
        )
    console.print(wording.drafts(found))
    for note in (*found.notes, f"{wording.INTERVALS} --output report.html has more."):
        console.print(plain(note, "dim"))
