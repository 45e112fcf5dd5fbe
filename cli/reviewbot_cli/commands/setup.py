"""`reviewbot setup`."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.errors import ReviewbotError
from reviewbot.settings import DEFAULT_PORT, cache_folder, home_folder
from reviewbot_cli import packaging
from reviewbot_cli.autostart import login_item, serve_hint
from reviewbot_cli.commands.download import fetch_encoder, try_opener
from reviewbot_cli.commands.extension import STEPS, say_steps, visible_folder, written_folders
from reviewbot_cli.commands.finetune import finetune_files
from reviewbot_cli.options import App, Files, Port
from reviewbot_cli.packaging import PAIRING, Target
from reviewbot_cli.terminal import ask, say

WHERE_TO_EXPORT = (
    "reviewbot learns from your past replies. In the Play Console, open Download reports, then "
    "Reviews, choose your app, and download the last months into one folder."
)


def setup(
    files: Files = None,
    app: App = None,
    browser: Annotated[Target, typer.Option(help="chrome or firefox.")] = Target.CHROME,
    port: Port = DEFAULT_PORT,
    at_login: Annotated[bool | None, typer.Option(help="Start the server at login.")] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Undo the setup. Your data stays.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Replace an edited login item.")] = False,
) -> None:
    """Download, learn your replies, write the extension, and start the server at login."""
    home = home_folder()
    if remove:
        _remove(home, port)
        return
    folder = visible_folder(browser)
    if browser not in STEPS:
        raise ReviewbotError("For VS Code, run: reviewbot extension --target vscode")
    _check_folder(folder)
    fetch_encoder()
    if files:
        finetune_files(files, app)
    else:
        _ask_for_history(app)
        try_opener(home)

    _check_folder(folder)  # again, since training takes minutes
    packaging.write_folder(home, browser, folder, port)
    (home / "extension").mkdir(exist_ok=True)
    (home / "extension" / f"{browser}.path").write_text(str(folder), "utf-8")
    if at_login is None:
        with suppress(EOFError):
            answer = ask("Start the server now, and at each login? [Y/n]")
            at_login = answer.lower() in ("", "y", "yes")
    if at_login:
        try:
            login_item(home, port).install(yes)
        except ReviewbotError as error:
            at_login = False
            say(str(error), "yellow")
    print(folder)
    opening = "Open" if at_login else f"Run `{serve_hint(port)}`, and open"
    say_steps(browser, f"{opening} your app's reviews in the Play Console.")


def _check_folder(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / PAIRING).exists():
        raise ReviewbotError(f"{folder} holds other files. Move it away, and run this again.")


def _ask_for_history(app: str | None) -> None:
    say(WHERE_TO_EXPORT)
    with suppress(EOFError):
        while answer := ask("Drag that folder or file here, or press Enter to start without:"):
            # A terminal quotes a dragged path, or puts a backslash before each space.
            path = Path(answer.strip("'\"").replace("\\ ", " ")).expanduser()
            try:
                finetune_files([path], app)
                return
            except ReviewbotError as error:
                say(str(error), "yellow")
    say("Drafts begin as starters, and learn from each reply that you publish.")


def _remove(home: Path, port: int) -> None:
    login_item(home, port).remove()
    for folder in (*written_folders(home).values(), home / "extension"):
        shutil.rmtree(folder, ignore_errors=True)
    (home / "token").unlink(missing_ok=True)
    say(
        "The login item, the extension's folder and the pairing are gone. Remove the extension in "
        f"your browser too.\nYour reviews and models are in {home}, and the pretrained models in "
        f"the Hugging Face cache and {cache_folder()}. Delete those when you no longer want them."
    )
