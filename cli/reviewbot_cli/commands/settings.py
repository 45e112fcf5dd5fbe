"""`reviewbot settings`."""

from typing import Annotated

import typer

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
        "llm_key": llm_key,
        "llm_seconds": llm_seconds,
        "llm_consent": llm_consent,
        "sync_hours": sync_hours,
        "play_key": play_key,
        "app_store_key": app_store_key,
        "app_store_key_id": app_store_key_id,
        "app_store_issuer": app_store_issuer,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    old = Settings.of(home)
    new = old.changed(changes)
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
    show_fields(new.shown() | {"file": home / "settings.toml"})
