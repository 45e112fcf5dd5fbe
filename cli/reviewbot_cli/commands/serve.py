"""`reviewbot serve`."""

import signal
from contextlib import suppress
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.settings import DEFAULT_PORT, home_folder
from reviewbot_cli.autostart import COMMAND
from reviewbot_cli.commands.download import encoder_folder, opener_arriving
from reviewbot_cli.commands.extension import refresh_extensions
from reviewbot_cli.options import Port
from reviewbot_cli.terminal import say
from reviewbot_server.port import is_serving, listen


def serve(
    port: Port = DEFAULT_PORT,
    stop: Annotated[bool, typer.Option("--stop", help="Stop the one that is running.")] = False,
) -> None:
    """Start the model server that the inbox page and the extensions talk to."""
    home = home_folder()
    if stop:
        say("Stopped." if is_serving(home, port, stop=True) else f"No server is on port {port}.")
        return
    from reviewbot_server.processes import Processes

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listen(port) as listener, suppress(KeyboardInterrupt), Processes(home) as processes:
        say("Loading the models...")
        refresh_extensions(home)
        with Database(home) as database:
            if not any(map(database.has_replies, database.apps())):
                say("Drafts are starters until you run `reviewbot finetune FILE`.")
        encoder_folder()  # here a download can show its progress, or a failure its message

        from reviewbot_server.app import serve

        with opener_arriving(home):
            serve(
                home,
                listener,
                processes,
                COMMAND,
                lambda device: say(f"Ready on 127.0.0.1:{port} ({device}). Stop with Ctrl-C."),
            )
