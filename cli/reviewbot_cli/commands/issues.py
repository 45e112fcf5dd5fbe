"""`reviewbot issues`: known issues."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.issues import Issue, IssueChange, State
from reviewbot.reviews import Store, day_of, start_of
from reviewbot_cli.commands.answers import LIKE, Versions
from reviewbot_cli.notices import catalogue_of, remind
from reviewbot_cli.options import DAY, App, Ids, Yes, review_numbers
from reviewbot_cli.terminal import confirm, count, plain, say, screen

if TYPE_CHECKING:
    from reviewbot_cli.issue_dialogue import IssueDialogue

issues = typer.Typer(
    help="Declare what is broken today, and tell people when it is fixed.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="The issue's name, such as login.", show_default=False)]
SAY = typer.Option("--say", help="The reply. Repeat it for more languages.", show_default=False)
Say = Annotated[list[str] | None, SAY]
OnlyStore = Annotated[Store | None, typer.Option("--store", help="Only this store.")]
Since = Annotated[
    datetime | None,
    typer.Option(formats=DAY, help="When it began. By default, 30 days before it was declared."),
]
Numbers = Annotated[
    list[int] | None, typer.Argument(help="Reviews, as `issues show` numbers them.")
]
Undo = Annotated[bool, typer.Option("--undo", help="Leave them to the matcher again.")]


@contextmanager
def _opened(app: str | None, since: datetime | None = None) -> Iterator["IssueDialogue"]:
    from reviewbot_cli.issue_dialogue import IssueDialogue  # slow to import

    with Database() as database:
        yield IssueDialogue(
            database, database.known_app(app), start_of(since.date()) if since else None
        )


@issues.command()
def add(
    name: Name,
    texts: Annotated[list[str], SAY],
    like: Annotated[list[str] | None, LIKE] = None,
    topic: Annotated[
        str | None, typer.Option(help="Take the examples from this alert or topic.")
    ] = None,
    store: OnlyStore = None,
    versions: Versions = None,
    yes: Yes = False,
    app: App = None,
) -> None:
    """Declare a known issue, after showing which stored reviews report it."""
    if not (like or topic):
        raise ReviewbotError("Give --like, a review that reports it, or --topic.")
    with _opened(app) as dialogue:
        if topic:
            catalogue = catalogue_of(dialogue.inbox.database, dialogue.app, dialogue.assistant)
            like = [*(like or ()), *catalogue.examples(topic)]
        limits = tuple(versions or ())
        change = IssueChange(
            name=name, new=True, like=like or (), say=texts, store=store, versions=limits
        )
        if findings := dialogue.show(dialogue.preview(change)):
            if not yes:
                change, findings = dialogue.decide(change, findings)
            confirm(f'Declare "{name}"?', yes)
        issue = dialogue.inbox.change_issue(dialogue.app, change)
        say(f'"{issue.name}" is declared. Its reply now leads for the reviews that report it.')
        if waiting := sum(not each.left_out for each in findings):
            command = dialogue.command("approve", issue)
            say(f"To answer {count(waiting, 'waiting review')}: {command}")


@issues.command("list")
def list_(app: App = None) -> None:
    """List the known issues."""
    with Database() as database:
        app = database.known_app(app)
        found = database.issues.of(app)
        names = ("Issue", "State", "For reviews like", "Say")
        table = Table(*(Column(n, overflow="fold") for n in names), box=box.SQUARE, show_lines=True)
        for issue in found:
            state = f"{issue.status}\nsince {day_of(issue.state_at)}"
            cells = (issue.name, state, _scope(issue), "\n".join(issue.current_replies))
            table.add_row(*map(plain, cells))
        screen.print(table if found else "No issue is declared.")
        remind(database, [app])


def _scope(issue: Issue) -> str:
    limits = [f"version {version}" for version in issue.versions]
    limits += [issue.store.label] if issue.store else []
    lines = [*issue.like, f"Only {', '.join(limits)}" if limits else ""]
    lines += [f"{count(len(issue.marks), 'review')} decided by you" if issue.marks else ""]
    return "\n".join(filter(None, lines))


@issues.command()
def show(
    name: Name,
    every: Annotated[bool, typer.Option("--all", help="List every review.")] = False,
    since: Since = None,
    app: App = None,
) -> None:
    """Show an issue, and the stored reviews that report it or may."""
    with _opened(app, since) as dialogue:
        issue = dialogue.preview(IssueChange(name=name))
        screen.print(plain(f"{issue.name}: {issue.status}", "bold"), plain(_scope(issue)), sep="\n")
        for state, texts in issue.replies.items():
            for text in texts:
                screen.print(plain(f"When {state}: {text}", "" if state is issue.state else "dim"))
        dialogue.show(issue, every)


@issues.command()
def decide(name: Name, app: App = None) -> None:
    """Confirm or reject the doubtful reviews, which sharpens the match."""
    with _opened(app) as dialogue:
        change = IssueChange(name=name)
        change, _ = dialogue.decide(change, dialogue.survey(dialogue.preview(change)))
        dialogue.inbox.change_issue(dialogue.app, change)
    say(f"Kept {count(len(change.marks), 'decision')}." if change.marks else "Nothing was decided.")


@issues.command()
def attach(
    name: Name, numbers: Numbers = None, ids: Ids = None, undo: Undo = False, app: App = None
) -> None:
    """Say that these reviews report the issue."""
    _mark(name, numbers, ids, None if undo else True, app)


@issues.command()
def detach(
    name: Name, numbers: Numbers = None, ids: Ids = None, undo: Undo = False, app: App = None
) -> None:
    """Say that these reviews do not report the issue."""
    _mark(name, numbers, ids, None if undo else False, app)


def _mark(
    name: str,
    numbers: list[int] | None,
    ids: list[str] | None,
    reports: bool | None,
    app: str | None,
) -> None:
    with _opened(app) as dialogue:
        inbox, app = dialogue.inbox, dialogue.app
        if not (keys := review_numbers(inbox, app, numbers, ids)):
            raise ReviewbotError("Name the reviews by their numbers in `issues show`, or by --id.")
        inbox.change_issue(app, IssueChange(name=name, marks=dict.fromkeys(keys, reports)))
        done = {True: "Attached", False: "Detached", None: "Left to the matcher"}[reports]
        for key in keys:
            say(f"{done}: {' '.join(inbox.numbered(app, key).text.split())[:100]}")


@issues.command()
def approve(name: Name, since: Since = None, yes: Yes = False, app: App = None) -> None:
    """Show each waiting review that reports it beside its reply, and approve them together."""
    with _opened(app, since) as dialogue, suppress(EOFError, KeyboardInterrupt):
        dialogue.approve(dialogue.preview(IssueChange(name=name)), yes)


@issues.command()
def fixed(
    name: Name,
    version: Annotated[
        str | None, typer.Option(help="The version with the fix, if it needs an update.")
    ] = None,
    texts: Say = None,
    since: Since = None,
    yes: Yes = False,
    app: App = None,
) -> None:
    """Mark an issue as fixed, and queue a follow-up for those who reported it or were told."""
    change = IssueChange(name=name, state=State.FIXED, fixed_in=version, say=texts or ())
    with _opened(app, since) as dialogue:
        due = dialogue.show_follow_ups(issue := dialogue.preview(change))
        replies = count(len(due), "reply", "replies")
        confirm(
            f'Mark "{issue.name}" as {issue.status}, and queue {replies}?',
            yes,
        )
        issue = dialogue.inbox.change_issue(dialogue.app, change, due)
        say(f'"{issue.name}" is {issue.status}. `reviewbot issues reopen` takes that back.')
        if due:
            say(f"Nothing is sent before you approve it: {dialogue.command('approve', issue)}")


@issues.command()
def edit(
    name: Name,
    like: Annotated[list[str] | None, LIKE] = None,
    texts: Say = None,
    store: OnlyStore = None,
    versions: Versions = None,
    always: Annotated[
        bool, typer.Option("--always", help="Remove its store and version limits.")
    ] = False,
    app: App = None,
) -> None:
    """Replace the parts that you give. --say replaces the replies of its present state."""
    limits: dict[str, object] = {"store": None, "versions": ()} if always else {}
    limits |= {part: value for part, value in (("store", store), ("versions", versions)) if value}
    if not (like or texts or limits):
        raise ReviewbotError("Give what to change: --like, --say, --store, --version or --always.")
    _change(
        app,
        IssueChange.model_validate({"name": name, "like": like or (), "say": texts or ()} | limits),
    )


@issues.command()
def close(name: Name, texts: Say = None, app: App = None) -> None:
    """Stop offering an issue's replies. With --say, offer that last word in their place."""
    _change(app, IssueChange(name=name, state=State.CLOSED, say=texts or ()))


@issues.command()
def reopen(name: Name, texts: Say = None, app: App = None) -> None:
    """Open an issue again, and take back the follow-ups that have not been sent."""
    _change(app, IssueChange(name=name, state=State.OPEN, say=texts or ()))


@issues.command("confirm")
def confirm_(name: Name, app: App = None) -> None:
    """Say that an issue's reply is still true, so that reviewbot stops asking for a while."""
    with Database() as database:
        state = database.issues.get(database.known_app(app), name).state
    _change(app, IssueChange(name=name, state=state, was=state))


def _change(app: str | None, change: IssueChange) -> None:
    with _opened(app) as dialogue, dialogue.reporting_holds():
        issue = dialogue.inbox.change_issue(dialogue.app, change)
        say(f'"{issue.name}" is {issue.status}.')
        for text in issue.current_replies:
            say(f"It says: {text}")


@issues.command()
def remove(name: Name, app: App = None) -> None:
    """Remove an issue. Its sentences stay out of drafts."""
    with _opened(app) as dialogue, dialogue.reporting_holds():
        snapshot = dialogue.inbox.issues.remove(dialogue.app, name)
        say(f'Removed "{name}". To undo that now: reviewbot backup --restore {snapshot}')
