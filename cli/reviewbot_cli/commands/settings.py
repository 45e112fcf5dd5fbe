"""`reviewbot settings`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from reviewbot.errors import ReviewbotError
from reviewbot.files import checked
from reviewbot.settings import Device, Settings, home_folder, host_of
from reviewbot_cli.terminal import say, show_fields


def settings(
    device: Annotated[Device | None, typer.Option(help="Where the models run.")] = None,
    openings: Annotated[
        bool | None, typer.Option(help="Write an opening for each English review.")
    ] = None,
    llm_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server for `tailor`; '' for none.")
    ] = None,
    llm_model: Annotated[str | None, typer.Option(help="By default, its first model.")] = None,
    llm_key: Annotated[
        str | None, typer.Option(help="A file that holds its API key; '' for none.")
    ] = None,
    llm_seconds: Annotated[float | None, typer.Option(help="How long to wait for it.")] = None,
    llm_consent: Annotated[
        str | None, typer.Option(help="Agree that reviews go to this host, off this machine.")
    ] = None,
    sync_hours: Annotated[
        float | None, typer.Option(help="Let the server sync so often; 0 for never.")
    ] = None,
    play_key: Annotated[str | None, typer.Option(help="A service account's JSON file.")] = None,
    app_store_key: Annotated[str | None, typer.Option(help="An API key's .p8 file.")] = None,
    app_store_key_id: Annotated[str | None, typer.Option(help="That key's id.")] = None,
    app_store_issuer: Annotated[
        str | None, typer.Option(help="Its issuer's id. An individual key has none.")
    ] = None,
) -> None:
    """Show or change the settings."""
    home = home_folder()
    given = {
        "device": device,
        "openings": openings,
        "llm_url": llm_url,
        "llm_model": llm_model,
        "llm_key": llm_key and _key_path(llm_key),
        "llm_seconds": llm_seconds,
        "llm_consent": llm_consent,
        "sync_hours": sync_hours,
        "play_key": play_key and _key_path(play_key),
        "app_store_key": app_store_key and _key_path(app_store_key),
        "app_store_key_id": app_store_key_id,
        "app_store_issuer": app_store_issuer,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    old = Settings.of(home)
    new = checked(Settings, old.model_dump() | changes, "the settings")
    if llm_url or llm_key:
        from reviewbot.drafting.chat import key_of, require_server

        if llm_url:
            require_server(new)
        if llm_key:
            key_of(new)
    moved = old.llm_url and host_of(new.llm_url) != host_of(old.llm_url)
    if moved and old.llm_key and llm_key is None:
        new = new.model_copy(update={"llm_key": ""})
        say("The API key was for the earlier server, so it is cleared. --llm-key sets one.")
    if changes:
        new.save(home)
    fields = new.model_dump()
    keys = {name: _shown(value) for name, value in fields.items() if name.endswith("_key")}
    show_fields(fields | keys | {"file": home / "settings.toml"})


def _shown(path: str) -> str:
    """Hide a value that names no file, since someone may have pasted the key into the settings."""
    return path if not path or _is_file(path) else "(no such file)"


def _is_file(path: str) -> bool:
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113 (pathlib may raise)


def _key_path(given: str) -> str:
    """Return the absolute path. The error does not repeat `given`, which may be the key itself."""
    if not _is_file(given):
        raise ReviewbotError("There is no such key file. Give its path, not its contents.")
    return str(Path(given).expanduser().absolute())
