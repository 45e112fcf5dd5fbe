"""`reviewbot answers`: saved answers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.storage.answers import Answer
from reviewbot.store import Store
from reviewbot_cli import retiring
from reviewbot_cli.inputs import DAY, App, Encoding
from reviewbot_cli.terminal import count, plain, say, screen

answers = typer.Typer(
    help="Save answers for kinds of review, and retire old replies.", no_args_is_help=True
)

LIKE = typer.Option("--like", help="A review that it is for. Repeat it for more examples.")
SAY = typer.Option(
    "--say", help="The reply. It may hold {name}, and {contact} or any contact's name."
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
    """For reviews like this, say this. It leads their drafts at once."""
    with Store(settings.home()) as store:
        answer = Answer(tuple(like), text, tuple(versions or ()), until.date() if until else None)
        (number,) = _save(store, store.known_app(app), [answer])
    say(f"Saved as answer {number}.")


@answers.command("list")
def list_(app: App = None) -> None:
    """Show the saved answers, and what was retired."""
    with Store(settings.home()) as store:
        app = store.known_app(app)
        saved, retired = store.answers.of(app), store.profiles.rules(app).retired
    columns = (Column(name, ratio=1, overflow="fold") for name in ("For reviews like", "Say"))
    table = Table("No.", *columns, "Only", box=box.SQUARE, show_lines=True, expand=True)
    for answer in saved:
        expired = " (expired)" * answer.expired(date.today())  # noqa: DTZ011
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
    always: Annotated[bool, typer.Option("--always", help="Lift its limits.")] = False,
    app: App = None,
) -> None:
    """Replace the parts of a saved answer that you give."""
    with Store(settings.home()) as store:
        app = store.known_app(app)
        old = store.answers.get(app, number)
        new = replace(
            old,
            like=tuple(like or old.like),
            text=old.text if text is None else text,
            versions=tuple(versions or (() if always else old.versions)),
            until=until.date() if until else None if always else old.until,
        )
        _save(store, app, [new])
    say(f"Changed answer {number}.")


@answers.command()
def remove(number: int, app: App = None) -> None:
    """Remove a saved answer."""
    with Store(settings.home()) as store:
        app = store.known_app(app)
        answer = store.answers.get(app, number)
        store.snapshot("removal")
        store.answers.remove(app, number)
    say(f"Removed answer {number}: {answer.text}")


@answers.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="Columns: review, reply, and version or until.")],
    app: App = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Save every answer in a table. Repeating it changes nothing."""
    from reviewbot.sources.answer_files import read_answers

    found = read_answers(file, encoding)
    with Store(settings.home()) as store:
        app = store.known_app(app)
        new = _save(store, app, store.answers.unknown(app, found))
    say(f"Saved {count(len(new), 'answer')}; {len(found) - len(new)} were there already.")


answers.command()(retiring.retire)
answers.command()(retiring.audit)


def _save(store: Store, app: str, new: Sequence[Answer]) -> list[int]:
    from reviewbot.drafting.answer_text import check_answer

    for answer in new:
        if answer.expired(date.today()):  # noqa: DTZ011
            say(f"{answer.until} is past, so this is not offered: {answer.text}", "yellow")
        if not all(map(str.strip, answer.like)):
            raise ReviewbotError("An example is empty. Give --like a review's words.")
        check_answer(answer.text, app, store.profiles.rules(app), store.marketplace(app).limit)
    with store.writing():
        return [store.answers.save(app, answer) for answer in new]
