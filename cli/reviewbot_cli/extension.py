"""`reviewbot extension`."""

import json
from collections.abc import Iterator
from enum import StrEnum
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot_cli.inputs import Port
from reviewbot_cli.terminal import say
from reviewbot_server import pairing


class Target(StrEnum):
    CHROME = "chrome"


def extension(
    target: Annotated[Target, typer.Option(help="The program to load it into.")] = Target.CHROME,
    port: Port = settings.DEFAULT_PORT,
) -> None:
    """Write a browser extension that is already paired, and print its folder."""
    home, source = settings.home(), files("reviewbot_extension")
    folder = home / "extension" / target
    # Files are written in place: Chrome may have the folder open, and knows it by its path.
    for path, content in (
        *_contents(source / "browser", folder),
        *_contents(source / "client.js", folder / "client.js"),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    secret = folder / "pairing.json"
    secret.touch(mode=0o600)
    secret.write_text(json.dumps({"port": port, "token": pairing.token(home)}), encoding="utf-8")
    print(folder)
    option = "" if port == settings.DEFAULT_PORT else f" --port {port}"
    say(
        "To load it:\n"
        "  1. Open chrome://extensions and turn on Developer mode.\n"
        '  2. Press "Load unpacked" and choose that folder. If it is loaded already, reload it.\n'
        f"  3. Run `reviewbot serve{option}` and open your app's reviews in the Play Console.\n"
        "The folder holds your pairing token, so do not share it."
    )


def _contents(source: Traversable, target: Path) -> Iterator[tuple[Path, bytes]]:
    if source.is_file():
        yield target, source.read_bytes()
    else:
        for child in source.iterdir():
            yield from _contents(child, target / child.name)
