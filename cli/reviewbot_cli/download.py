"""`reviewbot download`."""

from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.store import Store
from reviewbot_cli.terminal import count, say


def download(
    bundle: Annotated[
        str | None, typer.Argument(help="A bundle's file, URL or Hugging Face repository.")
    ] = None,
    app: Annotated[str | None, typer.Option(help="By default, the app that it names.")] = None,
    sha256: Annotated[str | None, typer.Option(help="The checksum that it must have.")] = None,
) -> None:
    """Fetch the sentence encoder (480 MB, once), or install a bundle from `models export`."""
    if not bundle:
        from reviewbot.models.encoder_files import encoder_folder

        say(f"The encoder is in {encoder_folder()}")
        return
    from reviewbot.fetching import fetched
    from reviewbot.sharing import install_bundle

    with Store(settings.home()) as store, fetched(bundle, sha256) as path:
        app, shared = install_bundle(store, path, app)
    replies = count(len(shared.reviews), "reply", "replies")
    answers = count(len(shared.answers), "saved answer")
    say(f"Installed a model for {app}, with {replies} and {answers}.")
