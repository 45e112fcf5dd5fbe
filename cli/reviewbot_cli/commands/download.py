"""`reviewbot download`."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.settings import Settings, home_folder
from reviewbot_cli.autostart import COMMAND
from reviewbot_cli.commands.app import join_apps
from reviewbot_cli.terminal import count, say

WITHOUT_OPENER = "Drafts will open with a general sentence, not one written for the review."


def download(
    bundle: Annotated[
        str | None, typer.Argument(help="A bundle's file, URL or Hugging Face repository.")
    ] = None,
    app: Annotated[str | None, typer.Option(help="By default, the app that it names.")] = None,
    sha256: Annotated[str | None, typer.Option(help="The checksum that it must have.")] = None,
) -> None:
    """Fetch the two pretrained models (1.5 GB, once), or install a bundle from `models export`."""
    if not bundle:
        fetch_encoder()
        if folder := fetch_opener(home_folder()):
            say(f"The opening model is in {folder}")
        return
    from reviewbot.userdata.sharing import fetched, install_bundle

    with Database() as database, fetched(bundle, sha256) as path:
        app, shared = install_bundle(database, path, app and database.choose_app(app))
        replies = count(len(shared.reviews), "reply", "replies")
        answers = count(len(shared.answers), "saved answer")
        say(f"Installed a model for {app}, with {replies} and {answers}.")
        join_apps(database)  # the bundle's profile may name an app that was here already


def fetch_encoder() -> None:
    say(f"The encoder is in {encoder_folder()}")


def encoder_folder() -> Path:
    """Return the encoder's folder. Before downloading it, say how much is to come."""
    from reviewbot.models.download import ENCODER, OPENER_BASE, present_opener

    if not ENCODER.present():
        say(f"Downloading the {ENCODER.name}, once. If it is cut off, the next command goes on.")
        if Settings.of(home_folder()).writes_openings and not present_opener():
            say(f"Drafting can then begin. The {OPENER_BASE.name} is a second download.")
    return ENCODER.folder()


@contextmanager
def opener_arriving(home: Path) -> Iterator[None]:
    """Get the opening model in another process meanwhile, if it is wanted and missing."""
    from reviewbot.models.download import present_opener

    if present_opener() or not Settings.of(home).writes_openings:
        if notice := opener_notice(home):
            say(notice, "dim")
        yield
        return
    say(f"The opening model is on its way. Until then: {WITHOUT_OPENER}", "dim")
    with subprocess.Popen([*COMMAND, "download"], stdin=subprocess.DEVNULL) as download:
        try:
            yield
        finally:
            download.terminate()


def fetch_opener(home: Path) -> Path | None:
    """Get the opening model ready, unless it is switched off."""
    from reviewbot.models.download import OPENER_BASE, prepare_opener, present_opener

    if not Settings.of(home).writes_openings:
        return None
    if not present_opener():
        say(f"Preparing the {OPENER_BASE.name}, once. `reviewbot settings --no-openings` skips it.")
    return prepare_opener()


def try_opener(home: Path) -> None:
    """Get it ready if that is possible. Everything else works without it."""
    try:
        fetch_opener(home)
    except ReviewbotError as error:
        say(f"{error}\n{WITHOUT_OPENER}", "yellow")


def opener_notice(home: Path) -> str:
    """Say why drafts will have no written opening, or return ""."""
    from reviewbot.models.download import present_opener

    if not Settings.of(home).writes_openings:
        return f"The opening model is switched off. {WITHOUT_OPENER}"
    if not present_opener():
        return f"The opening model is missing. {WITHOUT_OPENER} `reviewbot download` fetches it."
    return ""
