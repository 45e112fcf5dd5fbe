"""The `reviewbot` command."""

import io
import sys
from typing import Annotated, Any

import typer

from reviewbot.database import DatabaseError
from reviewbot.errors import ReviewbotError
from reviewbot_cli.commands.answers import answers
from reviewbot_cli.commands.app import app_
from reviewbot_cli.commands.backup import backup
from reviewbot_cli.commands.correct import correct
from reviewbot_cli.commands.demo import demo
from reviewbot_cli.commands.doctor import doctor
from reviewbot_cli.commands.download import download
from reviewbot_cli.commands.draft import draft
from reviewbot_cli.commands.erase import erase
from reviewbot_cli.commands.evaluate import evaluate
from reviewbot_cli.commands.export import export
from reviewbot_cli.commands.extension import extension
from reviewbot_cli.commands.finetune import finetune
from reviewbot_cli.commands.import_ import import_
from reviewbot_cli.commands.inbox import inbox
from reviewbot_cli.commands.issues import issues
from reviewbot_cli.commands.knowledge import knowledge
from reviewbot_cli.commands.models import models
from reviewbot_cli.commands.open_ import open_
from reviewbot_cli.commands.pair import pair
from reviewbot_cli.commands.pretrain import pretrain
from reviewbot_cli.commands.publish import publish
from reviewbot_cli.commands.report import report
from reviewbot_cli.commands.serve import serve
from reviewbot_cli.commands.settings import settings
from reviewbot_cli.commands.setup import setup
from reviewbot_cli.commands.status import status
from reviewbot_cli.commands.sync import sync
from reviewbot_cli.commands.tailor import tailor
from reviewbot_cli.commands.topics import topics
from reviewbot_cli.terminal import say

cli = typer.Typer(
    help="Drafts your replies to app store reviews, in your own voice, on your own machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, the token among them
)
GROUPS: dict[str, dict[str, Any]] = {
    "Start": {"setup": setup, "demo": demo, "download": download},
    "Answer reviews": {
        "open": open_,
        "draft": draft,
        "inbox": inbox,
        "tailor": tailor,
        "publish": publish,
        "correct": correct,
    },
    "See what users say": {"report": report},
    "Teach it": {
        "import": import_,
        "sync": sync,
        "finetune": finetune,
        "app": app_,
        "evaluate": evaluate,
        "pretrain": pretrain,
    },
    "In the browser and the editor": {"extension": extension, "serve": serve, "pair": pair},
    "Look after it": {
        "status": status,
        "settings": settings,
        "doctor": doctor,
        "backup": backup,
        "export": export,
        "erase": erase,
    },
}
for panel, commands in GROUPS.items():
    for name, command in commands.items():
        cli.command(name, rich_help_panel=panel)(command)
cli.add_typer(topics, name="topics", rich_help_panel="See what users say")
cli.add_typer(issues, name="issues", rich_help_panel="Teach it")
cli.add_typer(knowledge, name="knowledge", rich_help_panel="Teach it")
cli.add_typer(answers, name="answers", rich_help_panel="Teach it")
cli.add_typer(models, name="models", rich_help_panel="Teach it")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # slow to import

        print(f"reviewbot {version('reviewbot')}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a cp1252 console has no emoji
    try:
        cli()
    except ReviewbotError as error:
        _fail(str(error))
    except DatabaseError as error:
        _fail(
            f"The database cannot be used: {error}. Check for a full disk or another running "
            "command. REVIEWBOT_HOME moves it."
        )
    except OSError as error:
        _fail(
            f"{error.filename or 'A file'}: {error.strerror or error}. "
            "Check the path and the free disk space, and close any program that has it open."
        )


def _fail(message: str) -> None:
    say(f"Error: {message}", "red")
    sys.exit(1)
