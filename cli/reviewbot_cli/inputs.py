"""The arguments that several commands share, and the reading of their files."""

import glob
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.sources.files import ReviewFile, read_file
from reviewbot.store import Store
from reviewbot_cli.terminal import count, say

Files = Annotated[
    list[Path] | None,
    typer.Argument(help="Play Console exports, or tables of reviews.", show_default=False),
]
App = Annotated[
    str | None, typer.Option("--app", help="The app, where a file names none.", show_default=False)
]
Encoding = Annotated[str, typer.Option(help="For a file that is neither UTF-8 nor UTF-16.")]
Port = Annotated[int, typer.Option(min=1024, max=65535, help="The server's port on 127.0.0.1.")]

SKIPS_SHOWN = 10


def read_files(
    store: Store, paths: Sequence[Path], app: str | None, encoding: str, with_replies: bool = False
) -> list[ReviewFile]:
    """Reads every file before any is used, so that one bad file leaves nothing half done."""
    files = [
        read_file(path, with_replies=with_replies, encoding=encoding)
        for pattern in paths
        for path in _expand(pattern)
    ]
    for file in files:
        for line, reason in list(file.skipped.items())[:SKIPS_SHOWN]:
            say(f"{file.path.name}, line {line} skipped: {reason}.", "yellow")
        if (more := len(file.skipped) - SKIPS_SHOWN) > 0:
            say(f"{file.path.name}: {count(more, 'more row')} skipped.", "yellow")
    if all(review.app for file in files for review in file.reviews):
        return files
    app = store.choose_app(app)
    return [
        replace(file, reviews=[replace(review, app=review.app or app) for review in file.reviews])
        for file in files
    ]


def _expand(pattern: Path) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    if pattern.exists():
        return [pattern]
    return sorted(map(Path, glob.glob(str(pattern)))) or [pattern]  # noqa: PTH207
