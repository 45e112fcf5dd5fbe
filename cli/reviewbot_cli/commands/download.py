"""`reviewbot download`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot_cli.commands.app import join_apps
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
        from reviewbot.models.download import encoder_folder

        say(f"The encoder is in {encoder_folder()}")
        return
    from reviewbot.userdata.sharing import fetched, install_bundle

    with Database() as database, fetched(bundle, sha256) as path:
        app, shared = install_bundle(database, path, app and database.choose_app(app))
        replies = count(len(shared.reviews), "reply", "replies")
        answers = count(len(shared.answers), "saved answer")
        say(f"Installed a model for {app}, with {replies} and {answers}.")
        join_apps(database)  # the bundle's profile may name an app that was here already
