"""`reviewbot open`."""

import os
import subprocess
import time
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.errors import ReviewbotError
from reviewbot.settings import DEFAULT_PORT, home_folder
from reviewbot_cli.autostart import LOG, serve_command, serve_hint
from reviewbot_cli.commands.download import encoder_folder
from reviewbot_cli.options import Port
from reviewbot_cli.terminal import say
from reviewbot_server import auth
from reviewbot_server.port import is_serving

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # or Windows ends it with the terminal


def open_(
    port: Port = DEFAULT_PORT,
    browser: Annotated[bool, typer.Option(help="Without it, only print the link.")] = True,
) -> None:
    """Open the inbox page, and first start the server if it is not running."""
    home = home_folder()
    if not is_serving(home, port):
        _start_server(home, port)
    link = f"http://127.0.0.1:{port}/inbox/#{auth.new_code(home)}"
    print(link, flush=True)
    say(f"The link pairs one browser, within {auth.CODE_MINUTES} minutes.")
    if browser:
        webbrowser.open(link)


def _start_server(home: Path, port: int) -> None:
    encoder_folder()  # here a download can show its progress
    say("Starting the server...")
    (log := home / LOG).touch(mode=0o600)
    with log.open("wb") as output:
        server = subprocess.Popen(
            serve_command(port),
            cwd=home,
            env=os.environ | {"REVIEWBOT_HOME": str(home), "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=NO_CONSOLE,
        )
    while b"Ready on" not in log.read_bytes():
        if server.poll() is not None:
            cause = log.read_text("utf-8", "replace").rpartition("Error: ")[2].strip()[-2000:]
            raise ReviewbotError(f"The server did not start. {cause}\nIts output is in {log}")
        time.sleep(0.05)
    say(f"It keeps running. `{serve_hint(port)} --stop` stops it.")
