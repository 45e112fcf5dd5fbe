"""`reviewbot backup`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import FILE, DatabaseError, Unavailable
from reviewbot.errors import ReviewbotError
from reviewbot.settings import home_folder
from reviewbot.userdata import backup as backups
from reviewbot_cli.options import Yes
from reviewbot_cli.output import OutputFile
from reviewbot_cli.terminal import confirm, say


def backup(
    file: Annotated[
        Path, typer.Argument(help="The zip. --restore also takes a snapshot.", dir_okay=False)
    ],
    restore: Annotated[bool, typer.Option("--restore", help="Restore from the file.")] = False,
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
    try:
        with OutputFile(file, "backup", yes).writing() as filled:
            backups.back_up(home, filled)
    except Unavailable as error:
        raise ReviewbotError(
            f"The backup could not be written: {error}. Check the free space for {file}."
        ) from error
    except DatabaseError as error:
        raise ReviewbotError(
            f"The database is damaged ({error}), so {file} was left alone. "
            "Go back to a good backup or a snapshot: reviewbot backup --restore FILE"
        ) from error
    say(f"Wrote {file}. It holds your reviews and replies, but no key and no pairing token.")
