"""The `reviewbot` command."""

import io
import sqlite3
import sys
from typing import Any

import typer

from reviewbot.errors import ReviewbotError
from reviewbot_cli.answers import answers
from reviewbot_cli.backup import backup
from reviewbot_cli.demo import demo
from reviewbot_cli.doctor import doctor
from reviewbot_cli.download import download
from reviewbot_cli.draft import draft
from reviewbot_cli.erase import erase
from reviewbot_cli.evaluate import evaluate
from reviewbot_cli.export import export
from reviewbot_cli.extension import extension, pair
from reviewbot_cli.finetune import finetune
from reviewbot_cli.importing import import_
from reviewbot_cli.inbox.command import inbox
from reviewbot_cli.models import models
from reviewbot_cli.preferences import preferences
from reviewbot_cli.pretrain import pretrain
from reviewbot_cli.profile import profile
from reviewbot_cli.publish import publish
from reviewbot_cli.serve import serve
from reviewbot_cli.setup import setup
from reviewbot_cli.status import status
from reviewbot_cli.sync import sync
from reviewbot_cli.tailor import tailor
from reviewbot_cli.terminal import say

cli = typer.Typer(
    help="Drafts your replies to app store reviews, in your own voice, on your own machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, the token among them
)
GROUPS: dict[str, dict[str, Any]] = {
    "Start": {"setup": setup, "demo": demo, "download": download},
    "Answer reviews": {"draft": draft, "inbox": inbox, "tailor": tailor, "publish": publish},
    "Teach it": {
        "import": import_,
        "sync": sync,
        "finetune": finetune,
        "app": profile,
        "evaluate": evaluate,
        "pretrain": pretrain,
    },
    "In the browser and the editor": {"extension": extension, "serve": serve, "pair": pair},
    "Look after it": {
        "status": status,
        "settings": preferences,
        "doctor": doctor,
        "backup": backup,
        "export": export,
        "erase": erase,
    },
}
for panel, commands in GROUPS.items():
    for name, command in commands.items():
        cli.command(name, rich_help_panel=panel)(command)
cli.add_typer(answers, name="answers", rich_help_panel="Teach it")
cli.add_typer(models, name="models", rich_help_panel="Teach it")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a cp1252 console has no emoji
    try:
        _run()
    except ReviewbotError as error:
        _fail(str(error))
    except sqlite3.DatabaseError as error:
        _fail(
            f"The store cannot be used: {error}. Check for a full disk or another running "
            "command. REVIEWBOT_HOME moves the store."
        )
    except OSError as error:
        _fail(
            f"{error.filename or 'A file'}: {error.strerror or error}. "
            "Check the path and the free disk space, and close any program that has it open."
        )


def _run() -> None:
    try:
        cli()
    except RuntimeError as error:
        from reviewbot.models.device import give_up_gpu

        if not (message := give_up_gpu(error)):
            raise
        say(message, "yellow")
        cli()  # each command that uses a model can be repeated


def _fail(message: str) -> None:
    say(f"Error: {message}", "red")
    sys.exit(1)
