"""`reviewbot answers`: saved answers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot.profile import Answer, Reach
from reviewbot_cli.options import DAY, App, Encoding, Yes
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

if TYPE_CHECKING:
    from reviewbot.inbox import Inbox
    from reviewbot_cli.sentence_dialogue import SentenceDialogue

answers = typer.Typer(
    help="Save answers for kinds of review, and keep or retire past sentences.",
    no_args_is_help=True,
)

REACHES = {
    Reach.EXACT: "",
    Reach.WORDS: " (and sentences with these words)",
    Reach.ALIKE: " (and sentences with these words, or close rewordings)",
}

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
    """Show the saved answers, and what was retired or kept."""
    with Database() as database:
        app = database.known_app(app)
        saved, retired = database.answers.of(app), database.answers.retired(app)
        kept = database.answers.kept(app)
    columns = (Column(name, ratio=1, overflow="fold") for name in ("For reviews like", "Say"))
    table = Table("No.", *columns, "Only", box=box.SQUARE, show_lines=True, expand=True)
    for answer in saved:
        expired = " (expired)" if answer.expired else ""
        limits = [f"version {version}" for version in answer.versions]
        limits += [f"until {answer.until}{expired}"] if answer.until else []
        cells = (answer.number, "\n".join(answer.like), answer.text, "\n".join(limits))
        table.add_row(*map(plain, cells))
    screen.print(table if saved else "No answer is saved.")
    for text, reach in retired.items():
        screen.print(plain(f"Retired: {text}{REACHES[reach]}"))
    for text, wording in kept.items():
        screen.print(plain(f"Kept: {text}" if wording == text else f"Edited: {text} → {wording}"))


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
        answer = _inbox(database).answers.remove(database.known_app(app), number)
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
    return _inbox(database).answers.save(app, new)


def _inbox(database: Database) -> "Inbox":
    from reviewbot.inbox import Inbox  # slow to import

    return Inbox(database)


@answers.command()
def retire(
    text: Annotated[str, typer.Argument(help="A reply, a sentence, or part of a sentence.")],
    only: Annotated[bool, typer.Option("--only", help="No other sentence goes with it.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Let it be offered again.")] = False,
    yes: Yes = False,
    app: App = None,
) -> None:
    """Stop a reply or a sentence from being offered. It shows what else would go, and asks."""
    with Database() as database:
        app, sentences = database.known_app(app), _inbox(database).sentences
        if undo:
            sentences.unretire(app, text)
            say("It can be offered again.")
            return
        reach = Reach.EXACT if only else _dialogue(database, app).reach(text, yes)
        found = sentences.retire(app, text, reach)
    say(f"Retired. It was in {count(found, 'text')}." if found else "Retired.")


@answers.command()
def keep(
    text: Annotated[str, typer.Argument(help="One sentence of your past replies.")],
    wording: Annotated[str | None, typer.Option("--say", help="Say this in its place.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Treat it like any other again.")] = False,
    app: App = None,
) -> None:
    """Mark a sentence as fine, so that it is not set aside and gets no check; or reword it."""
    with Database() as database:
        app, sentences = database.known_app(app), _inbox(database).sentences
        if undo:
            sentences.unkeep(app, text)
            say("It is treated like any other sentence again.")
        else:
            sentences.keep(app, text, wording)
            say(f"Drafts now say: {wording}" if wording else "It can be offered, with no check.")


@answers.command("set-aside")
def set_aside(
    app: App = None, lines: Annotated[int, typer.Option(min=1, help="How many.")] = 30
) -> None:
    """List the past sentences that are never offered, and why, the commonest first."""
    with Database() as database, progress_bars() as progress:
        app = database.known_app(app)
        found = _dialogue(database, app).assistant.set_aside(app, progress)
    columns = (
        Column(name, overflow="fold") for name in ("Sentence", "Never offered, since it probably")
    )
    table = Table(Column("Uses", justify="right"), *columns, box=box.SIMPLE_HEAD)
    for text, uses, reason in found[:lines]:
        table.add_row(str(uses), plain(text), reason)
    screen.print(table if found else "No sentence is set aside.")
    if found:
        say(f'{len(found):,} in all. `reviewbot answers keep "SENTENCE"` marks one as fine.')


@answers.command()
def audit(
    app: App = None,
    lines: Annotated[int, typer.Option(min=1, help="How many of each kind.")] = 10,
) -> None:
    """List the most offered and the riskiest sentences, each to keep, edit or retire."""
    with Database() as database:
        dialogue = _dialogue(database, database.known_app(app))
        found = dialogue.audit()
        lists = {"Most offered": found.most_offered(lines), "Riskiest": found.riskiest(lines)}
        dialogue.go_through(lists, found.reviews)


def _dialogue(database: Database, app: str) -> "SentenceDialogue":
    from reviewbot.assistant import Assistant  # slow to import
    from reviewbot_cli.sentence_dialogue import SentenceDialogue

    return SentenceDialogue(Assistant(database), app)
