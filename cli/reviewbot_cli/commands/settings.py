"""`reviewbot settings`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.errors import ReviewbotError
from reviewbot.files import checked
from reviewbot.settings import Device, Settings, home_folder
from reviewbot_cli.terminal import show_fields


def settings(
    device: Annotated[Device | None, typer.Option(help="Where the models run.")] = None,
    llm_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server for `tailor`; '' for none.")
    ] = None,
    llm_model: Annotated[str | None, typer.Option(help="By default, its first model.")] = None,
    llm_seconds: Annotated[float | None, typer.Option(help="How long to wait for it.")] = None,
    llm_consent: Annotated[
        str | None, typer.Option(help="Agree that reviews go to this host, off this machine.")
    ] = None,
    play_key: Annotated[str | None, typer.Option(help="A service account's JSON file.")] = None,
    app_store_key: Annotated[str | None, typer.Option(help="An API key's .p8 file.")] = None,
    app_store_key_id: Annotated[str | None, typer.Option(help="That key's id.")] = None,
    app_store_issuer: Annotated[str | None, typer.Option(help="Its issuer's id.")] = None,
) -> None:
    """Show or change the settings."""
    home = home_folder()
    given = {
        "device": device,
        "llm_url": llm_url,
        "llm_model": llm_model,
        "llm_seconds": llm_seconds,
        "llm_consent": llm_consent,
        "play_key": play_key and _key_path(play_key),
        "app_store_key": app_store_key and _key_path(app_store_key),
        "app_store_key_id": app_store_key_id,
        "app_store_issuer": app_store_issuer,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    new = checked(Settings, Settings.of(home).model_dump() | changes, "the settings")
    if llm_url:
        from reviewbot.drafting.chat import require_server

        require_server(new)
    if changes:
        new.save(home)
    show_fields(new.model_dump() | {"file": home / "settings.toml"})


def _key_path(given: str) -> str:
    """The error does not repeat what was given, which may be the key itself."""
    path = Path(given).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises on so long a name)
        raise ReviewbotError("There is no such key file. Give its path, not its contents.")
    return str(path.absolute())
