"""The `reviewbot` command."""

import io
import sqlite3
import sys

import typer

from reviewbot.errors import ReviewbotError
from reviewbot_cli.demo import demo
from reviewbot_cli.download import download
from reviewbot_cli.draft import draft
from reviewbot_cli.evaluate import evaluate
from reviewbot_cli.extension import extension
from reviewbot_cli.finetune import finetune
from reviewbot_cli.importing import import_
from reviewbot_cli.pretrain import pretrain
from reviewbot_cli.profile import profile
from reviewbot_cli.serve import serve
from reviewbot_cli.status import status
from reviewbot_cli.terminal import say

cli = typer.Typer(
    help="Drafts your replies to app store reviews, in your own voice, on your own machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, the token among them
)
for command in (demo, finetune, draft, extension, serve, status, evaluate, download, pretrain):
    cli.command()(command)
cli.command("import")(import_)
cli.command("app")(profile)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a cp1252 console has no emoji
    try:
        cli()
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
            "Check the path, and close any program that has it open."
        )


def _fail(message: str) -> None:
    say(f"Error: {message}", "red")
    sys.exit(1)
