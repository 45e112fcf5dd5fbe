"""`reviewbot backup`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.storage import backups
from reviewbot.store import Store
from reviewbot_cli.inputs import Yes
from reviewbot_cli.prompts import confirm
from reviewbot_cli.terminal import say


def backup(
    file: Annotated[
        Path, typer.Argument(help="A zip; to restore, also a snapshot.", dir_okay=False)
    ],
    restore: Annotated[bool, typer.Option("--restore", help="Go back to it.")] = False,
    yes: Yes = False,
) -> None:
    """Write the store, profiles, settings and models into one file, or restore them."""
    home = settings.home()
    if restore:
        empty = not (home / backups.DATABASE).exists()
        confirm(f"Replace what is in {home} with {file.name}?", yes or empty)
        say(f"Restored. What was there before is in {backups.restore(home, file)}")
        return
    if file.suffix == ".sqlite":
        raise ReviewbotError("A backup is a zip. Give it a name that ends in .zip.")
    if file.exists():
        confirm(f"Replace {file}?", yes)
    with Store(home) as store:
        backups.back_up(store, file)
    say(f"Wrote {file}. It holds your reviews and replies, but no key and no pairing token.")
