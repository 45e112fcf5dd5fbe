"""`reviewbot extension`, and the folders that it writes for browsers."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.errors import ReviewbotError
from reviewbot.settings import DEFAULT_PORT, home_folder
from reviewbot_cli import packaging
from reviewbot_cli.autostart import serve_hint
from reviewbot_cli.options import Port, Yes
from reviewbot_cli.output import OutputFile
from reviewbot_cli.packaging import PAIRING, Target
from reviewbot_cli.terminal import say

STEPS = {
    Target.CHROME: (
        "Open chrome://extensions and turn on Developer mode.",
        'Press "Load unpacked" and choose that folder.',
    ),
    Target.FIREFOX: (
        "Open about:debugging#/runtime/this-firefox.",
        'Press "Load Temporary Add-on" and choose manifest.json in that folder.',
    ),
}


def extension(
    target: Annotated[Target, typer.Option(help="The program to load it into.")] = Target.CHROME,
    port: Port = DEFAULT_PORT,
    zip_file: Annotated[
        Path | None,
        typer.Option("--zip", help="Write a zip with no token, for add-on sites.", dir_okay=False),
    ] = None,
    yes: Yes = False,
) -> None:
    """Write an extension that is already paired, and print its path."""
    home = home_folder()
    if zip_file:
        if target is Target.VSCODE:
            raise ReviewbotError("--zip is for chrome and firefox.")
        zip_file.parent.mkdir(parents=True, exist_ok=True)
        output = OutputFile(zip_file, "extension", yes)
        with output.writing() as filled:
            packaging.write_zip(packaging.browser_contents(target), filled)
        if not output.is_stream:
            print(zip_file)
        say("Whoever installs it runs `reviewbot pair`, and types the code into its popup.")
    elif target is Target.VSCODE:
        path = home / "extension" / "reviewbot.vsix"
        packaging.write_zip(packaging.vsix_contents(home, port), path)
        print(path)
        say('In VS Code, run "Extensions: Install from VSIX" and choose that file.')
    else:
        folder = written_folders(home).get(target, home / "extension" / target)
        packaging.write_folder(home, target, folder, port)
        print(folder)
        say_steps(
            target,
            f"Run `{serve_hint(port)}` and open your app's reviews in the Play Console.",
        )


def say_steps(target: Target, last: str) -> None:
    steps = (f"  {number}. {step}\n" for number, step in enumerate((*STEPS[target], last), 1))
    say(f"To load it:\n{''.join(steps)}The folder holds your pairing token, so do not share it.")


def visible_folder(target: Target) -> Path:
    """Return a folder that is easy to find. Documents is avoided, as it is often synced."""
    return Path.home() / f"reviewbot-for-{target}"


def written_folders(home: Path) -> dict[Target, Path]:
    """Find each browser's folder: the one that `setup` wrote, else the one in the home."""
    found = {}
    for target in STEPS:
        note = home / "extension" / f"{target}.path"
        folder = Path(note.read_text("utf-8")) if note.exists() else home / "extension" / target
        if (folder / PAIRING).exists():
            found[target] = folder
    return found


def pairing_in(folder: Path) -> dict[str, object]:
    with suppress(ValueError):
        return dict(json.loads((folder / PAIRING).read_bytes()))
    return {}


def refresh_extensions(home: Path) -> None:
    """Update the written extensions after an upgrade. A loaded one then reloads itself."""
    usual = [(target, home / "extension" / target) for target in STEPS]
    for target, folder in {*written_folders(home).items(), *usual}:
        if (folder / PAIRING).exists() and isinstance(port := pairing_in(folder).get("port"), int):
            packaging.write_folder(home, target, folder, port)
