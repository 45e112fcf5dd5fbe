"""`reviewbot backup`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import FILE, Database
from reviewbot.errors import ReviewbotError
from reviewbot.settings import home_folder
from reviewbot.userdata import backup as backups
from reviewbot_cli.options import Yes
from reviewbot_cli.terminal import confirm, say


def backup(
    file: Annotated[
        Path, typer.Argument(help="A zip; to restore, also a snapshot.", dir_okay=False)
    ],
    restore: Annotated[bool, typer.Option("--restore", help="Go back to it.")] = False,
    yes: Yes = False,
) -> None:
    """Write the database, profiles, settings and models into one file, or restore them."""
    home = home_folder()
    if restore:
        empty = not (home / FILE).exists()
        confirm(f"Replace what is in {home} with {file.name}?", yes or empty)
        say(f"Restored. What was there before is in {backups.restore(home, file)}")
        return
    if file.suffix == ".sqlite":
        raise ReviewbotError("A backup is a zip. Give it a name that ends in .zip.")
    if file.exists():
        confirm(f"Replace {file}?", yes)
    with Database(home) as database:
        backups.back_up(database, file)
    say(f"Wrote {file}. It holds your reviews and replies, but no key and no pairing token.")
