"""Messages, progress and questions. Text from files is never read as markup or escapes."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Progress
from reviewbot.spreadsheets import CONTROLS

messages = Console(stderr=True, highlight=False)
screen = Console(highlight=False)


def plain(text: object, style: str = "") -> Text:
    return Text(CONTROLS.sub(" ", str(text)), style)


def say(text: str, style: str = "") -> None:
    messages.print(plain(text, style), soft_wrap=True)


def show_fields(fields: Mapping[str, object], console: Console = screen) -> None:
    for name, value in fields.items():
        if isinstance(value, dict):
            value = tuple(f"{key} = {item or '(cleared)'}" for key, item in value.items())
        if isinstance(value, tuple):
            value = "".join(f"\n  {line}" for line in value)
        console.print(plain(f"{name}: {value or '(not set)'}"), soft_wrap=True)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each label on a terminal. In a log, print one line when each begins."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    tasks: dict[str, bars.TaskID] = {}
    live = messages.is_terminal
    with bars.Progress(*columns, console=messages, transient=True, disable=not live) as display:

        def advance(label: str, done: int, total: int) -> None:
            if "REVIEWBOT_PROGRESS" in os.environ:  # the server reads these for the inbox page
                print(f"\t{label}\t{done}\t{total}", file=sys.stderr, flush=True)
                return
            if label not in tasks:
                tasks[label] = display.add_task(label)
                if not live:
                    say(f"{label}...")
            display.update(tasks[label], completed=done, total=total)

        yield advance


def is_interactive() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str, suggestion: str = "") -> str:
    """Return the user's answer. Raise EOFError when the input ends."""
    if is_interactive():
        from prompt_toolkit import prompt

        return prompt(f"{question} ", default=suggestion).strip()
    messages.print(plain(question), soft_wrap=True)
    return input().strip()


def confirm(question: str, agreed: bool) -> None:
    """Ask, unless --yes has `agreed` already, and raise an error if the answer is not yes."""
    try:
        agreed = agreed or ask(f"{question} [y/N]").lower() in ("y", "yes")
    except EOFError:
        agreed = False
    if not agreed:
        raise ReviewbotError("That was not confirmed, so nothing was done. --yes confirms it.")
