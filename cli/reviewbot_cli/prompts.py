"""Questions to the person at the keyboard. Piped input answers them a line each."""

import sys

from reviewbot.errors import ReviewbotError
from reviewbot_cli.terminal import messages, plain


def ask(question: str, suggestion: str = "") -> str:
    """Raises EOFError when the input ends."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        from prompt_toolkit import prompt

        return prompt(f"{question} ", default=suggestion).strip()
    messages.print(plain(question), soft_wrap=True)
    return input().strip()


def confirm(question: str, agreed: bool) -> None:
    """Returns only if the answer, or --yes, is yes."""
    try:
        agreed = agreed or ask(f"{question} [y/N]").lower() in ("y", "yes")
    except EOFError:
        agreed = False
    if not agreed:
        raise ReviewbotError("That was not confirmed, so nothing was done. --yes confirms it.")
