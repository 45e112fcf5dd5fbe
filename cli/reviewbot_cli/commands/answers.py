"""`reviewbot answers`: saved answers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer
from reviewbot_cli.options import DAY, App, Encoding
from reviewbot_cli.terminal import ask, count, plain, progress_bars, say, screen

if TYPE_CHECKING:
    from reviewbot.inbox import Inbox

AUDITED = 200  # reviews

answers = typer.Typer(
    help="Save answers for kinds of review, and retire old replies.", no_args_is_help=True
)

LIKE = typer.Option("--like", help="A review that it is for. Repeat it for more examples.")
SAY = typer.Option(
    "--say", help="The reply. It may have {name}, and {contact} or any contact's name."
)
Versions = Annotated[list[str] | None, typer.Option("--version", help="Only these app versions.")]
Until = Annotated[datetime | None, typer.Option(formats=DAY, help="Its last day.")]


@answers.command()
def add(
    like: Annotated[list[str], LIKE],
    text: Annotated[str, SAY],
    versions: Versions = None,
    until: Until = None,
    app: App = None,
) -> None:
    """Save an answer for reviews like the examples. It becomes their first draft at once."""
    with Database() as database:
        answer = Answer(tuple(like), text, tuple(versions or ()), until.date() if until else None)
        (number,) = _save(database, database.known_app(app), [answer])
    say(f"Saved as answer {number}.")


@answers.command("list")
def list_(app: App = None) -> None:
    """Show the saved answers, and what was retired."""
    with Database() as database:
        app = database.known_app(app)
        saved, retired = database.answers.of(app), database.answers.retired(app)
    columns = (Column(name, ratio=1, overflow="fold") for name in ("For reviews like", "Say"))
    table = Table("No.", *columns, "Only", box=box.SQUARE, show_lines=True, expand=True)
    for answer in saved:
        expired = " (expired)" if answer.expired else ""
        limits = [f"version {version}" for version in answer.versions]
        limits += [f"until {answer.until}{expired}"] if answer.until else []
        cells = (answer.number, "\n".join(answer.like), answer.text, "\n".join(limits))
        table.add_row(*map(plain, cells))
    screen.print(table if saved else "No answer is saved.")
    for text in retired:
        screen.print(plain(f"Retired: {text}"))


@answers.command()
def edit(
    number: int,
    like: Annotated[list[str] | None, LIKE] = None,
    text: Annotated[str | None, SAY] = None,
    versions: Versions = None,
    until: Until = None,
    always: Annotated[
        bool, typer.Option("--always", help="Remove its version and date limits.")
    ] = False,
    app: App = None,
) -> None:
    """Replace the parts of a saved answer that you give."""
    with Database() as database:
        app = database.known_app(app)
        old = database.answers.get(app, number)
        new = replace(
            old,
            like=tuple(like or old.like),
            text=old.text if text is None else text,
            versions=tuple(versions or (() if always else old.versions)),
            until=until.date() if until else None if always else old.until,
        )
        _save(database, app, [new])
    say(f"Changed answer {number}.")


@answers.command()
def remove(number: int, app: App = None) -> None:
    """Remove a saved answer."""
    with Database() as database:
        answer = _inbox(database).remove_answer(database.known_app(app), number)
    say(f"Removed answer {number}: {answer.text}")


@answers.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="Columns: review, reply, and version or until.")],
    app: App = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Save every answer in a table. Repeating it changes nothing."""
    from reviewbot.sources.answers import read_answers

    found = read_answers(file, encoding)
    with Database() as database:
        app = database.known_app(app)
        new = _save(database, app, database.answers.unknown(app, found))
    say(f"Saved {count(len(new), 'answer')}; {len(found) - len(new)} were there already.")


def _save(database: Database, app: str, new: Sequence[Answer]) -> list[int]:
    for answer in new:
        if answer.expired:
            say(f"{answer.until} is past, so this is not offered: {answer.text}", "yellow")
    return _inbox(database).save_answers(app, new)


def _inbox(database: Database) -> "Inbox":
    from reviewbot.inbox import Inbox  # slow to import

    return Inbox(database)


@answers.command()
def retire(
    text: Annotated[str, typer.Argument(help="A reply, a sentence, or part of a sentence.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it be offered again.")] = False,
    app: App = None,
) -> None:
    """Stop a past reply or sentence from being offered again, by any source."""
    with Database() as database:
        app = database.known_app(app)
        if not undo:
            found = _inbox(database).retire(app, text)
            say(f"Retired. It was in {count(found, 'reply', 'replies')}." if found else "Retired.")
        else:
            _inbox(database).unretire(app, text)
            say("It can be offered again.")


@answers.command()
def audit(
    app: App = None,
    lines: Annotated[int, typer.Option(min=1, help="How many of each kind.")] = 10,
) -> None:
    """List the most offered and the riskiest sentences, each to keep or retire."""
    with Database() as database:
        app = database.known_app(app)
        answered = [pair.review for pair in reversed(database.history(app).recent(AUDITED).pairs)]
        reviews = [
            replace(r, author="") for r in (_inbox(database).waiting(app) + answered)[:AUDITED]
        ]
        if not reviews:
            raise ReviewbotError(f"{app} has no reviews to draft for. Import some first.")

        from reviewbot.assistant import Assistant
        from reviewbot.drafting.audit import audit

        assistant = Assistant(database)
        with progress_bars() as progress:
            offered = assistant.draft(assistant.analyse(reviews, progress), progress)
        drafts = (draft for each in offered for draft in each)
        kinds = audit(assistant.pipeline(app).voice, drafts, lines)
        texts: dict[str, str] = {}
        for title, kind in zip(("Most offered", "Riskiest"), kinds, strict=True):
            sentence = Column(title, ratio=1, overflow="fold")
            table = Table("No.", sentence, "Drafts", "Risk", box=box.SIMPLE_HEAD, expand=True)
            for line in kind:
                texts[number := str(len(texts) + 1)] = line.text
                table.add_row(number, plain(line.text), str(line.offered), ", ".join(line.risks))
            screen.print(table)
        say(f"Counted in the drafts for your newest {count(len(reviews), 'review')}.")
        with suppress(EOFError, KeyboardInterrupt):
            chosen = re.findall(r"[^\s,]+", ask("Numbers to retire (Enter keeps all):"))
            if unknown := set(chosen) - texts.keys():
                raise ReviewbotError(f"There is no line {min(unknown)}, so nothing was retired.")
            for number in chosen:
                _inbox(database).retire(app, texts[number])
                say(f"Retired: {texts[number]}")
