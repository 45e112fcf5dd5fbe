"""`reviewbot doctor`."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.preferences import Preferences
from reviewbot.store import Store
from reviewbot_cli.extension import pairing_in, written_folders
from reviewbot_cli.terminal import count, plain, screen
from reviewbot_server import pairing

LOW_DISK = 200_000_000


def doctor(
    port: Annotated[int | None, typer.Option(help="By default, the extension's.")] = None,
) -> None:
    """Check each part, and say how to mend what is wrong."""
    home = settings.home()
    port = (
        port
        or next((paired.get("port") for paired in _pairings(home).values()), None)
        or settings.DEFAULT_PORT
    )
    checks: dict[str, Callable[[], str]] = {
        "encoder": _encoder,
        "device": _device,
        "store": lambda: _store(home),
        "server": lambda: _server(home, port),
        "pairing": lambda: _pairing(home, port),
        "credentials": lambda: _credentials(home),
    }
    sound = True
    for name, check in checks.items():
        try:
            line = plain(f"ok    {name}: {check()}")
        except (ReviewbotError, OSError, sqlite3.DatabaseError) as error:
            advice = ". Restore it: reviewbot backup --restore FILE" * isinstance(
                error, sqlite3.Error
            )
            line, sound = plain(f"MEND  {name}: {error}{advice}", "red"), False
        screen.print(line, soft_wrap=True)
    raise typer.Exit(int(not sound))


def _encoder() -> str:
    import torch

    from reviewbot.models.encoder import Encoder
    from reviewbot.models.encoder_files import present_encoder

    if not (folder := present_encoder()):
        raise ReviewbotError("It is not downloaded. Run: reviewbot download")
    Encoder(folder, torch.device("cpu")).encode(["Thanks"])
    return str(folder)


def _device() -> str:
    from reviewbot.models.device import best_device, idle_gpu

    if reason := idle_gpu():
        raise ReviewbotError(reason)
    return str(best_device())


def _store(home: Path) -> str:
    import torch

    from reviewbot.models.bundle import Bundle

    if (free := shutil.disk_usage(home).free) < LOW_DISK:
        raise ReviewbotError(f"Only {free // 10**6} MB are free in {home}. Make room.")
    with Store(home) as store:
        if (found := store.db.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(found)
        for app in store.apps():
            store.profiles.get(app)
            if version := versions.latest(home, app):
                Bundle.load(version, torch.device("cpu"))
        return f"{count(len(store.apps()), 'app')} in {home}"


def _server(home: Path, port: int) -> str:
    from reviewbot_server.probe import is_serving

    if is_serving(home, port):
        return f"running on port {port}"
    if _pairings(home):
        raise ReviewbotError(
            f"It is not running, and the extension needs it. Run: reviewbot serve --port {port}"
        )
    return "not running; only the extensions need it"


def _pairings(home: Path) -> dict[str, dict[str, Any]]:
    return {target: pairing_in(folder) for target, folder in written_folders(home).items()}


def _pairing(home: Path, port: int) -> str:
    for target, paired in (found := _pairings(home)).items():
        if paired != {"port": port, "token": pairing.token(home)}:
            raise ReviewbotError(
                f"The {target} extension has another port or an old token. "
                f"Run: reviewbot extension --target {target} --port {port}"
            )
    return ", ".join(found) or "no extension is written; `reviewbot extension` writes one"


def _credentials(home: Path) -> str:
    from reviewbot.markets.connecting import connect, marketplaces

    preferences = Preferences.of(home)
    keys = [Path(key) for key in (preferences.play_key, preferences.app_store_key) if key]
    if not keys:
        return "none are set; only `sync` and `publish` need them"
    for key in keys:
        if os.name == "posix" and key.exists() and key.stat().st_mode & 0o044:
            raise ReviewbotError(f"Others can read {key}. Run: chmod 600 {key}")
    with Store(home) as store:
        apps = store.apps()
        markets = [connect(store, app, kind) for app in apps for kind in marketplaces(store, app)]
        for market in markets:
            next(market.pages())
    return ", ".join(f"{m.name} accepts the key for {m.app}" for m in markets) or (
        "set, but there is no app to try them on. Run: reviewbot sync --app NAME"
    )
