"""`reviewbot import`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.merging import Outcome
from reviewbot.sources.files import ReviewFile
from reviewbot.store import Store
from reviewbot_cli.inputs import App, Encoding, read_files
from reviewbot_cli.terminal import count, say


def import_(
    files: Annotated[list[Path], typer.Argument(help="Play Console exports, or your own tables.")],
    app: App = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Add reviews and replies to the store. Repeating it changes nothing."""
    with Store(settings.home()) as store:
        add_files(store, read_files(store, files, app, encoding))


def add_files(store: Store, files: Sequence[ReviewFile]) -> None:
    for file in files:
        outcomes = store.add(file.reviews)
        parts = [f"{outcomes[outcome]:,} {outcome}" for outcome in Outcome]
        if file.ratings_alone:
            parts.append(f"{count(len(file.ratings_alone), 'rating')} with no text left out")
        if file.skipped:
            parts.append(f"{len(file.skipped):,} skipped")
        say(f"{file.path.name}: {', '.join(parts)}.")
