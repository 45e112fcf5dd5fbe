"""`reviewbot doctor`."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from reviewbot.database import DEFAULT_APP, Database, DatabaseError
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review
from reviewbot.settings import DEFAULT_PORT, Settings, home_folder
from reviewbot_cli.autostart import LOG
from reviewbot_cli.commands.extension import pairing_in, written_folders
from reviewbot_cli.terminal import count, plain, screen
from reviewbot_server import auth

LOW_DISK = 200_000_000


def doctor(
    port: Annotated[int | None, typer.Option(help="By default, the extension's.")] = None,
) -> None:
    """Check each part, and say how to fix what is wrong."""
    home = home_folder()
    port = (
        port
        or next((paired.get("port") for paired in _pairings(home).values()), None)
        or DEFAULT_PORT
    )
    checks: dict[str, Callable[[], str]] = {
        "encoder": _encoder,
        "openings": lambda: _openings(home),
        "device": lambda: _device(home),
        "database": lambda: _database(home),
        "models": lambda: _models(home),
        "server": lambda: _server(home, port),
        "pairing": lambda: _pairing(home, port),
        "credentials": lambda: _credentials(home),
    }
    healthy = True
    for name, check in checks.items():
        try:
            line = plain(f"ok    {name}: {check()}")
        except (ReviewbotError, OSError, DatabaseError) as error:
            damaged = isinstance(error, DatabaseError)
            advice = ". Restore it: reviewbot backup --restore FILE" if damaged else ""
            line, healthy = plain(f"FIX   {name}: {error}{advice}", "red"), False
        screen.print(line, soft_wrap=True)
    raise typer.Exit(int(not healthy))


def _encoder() -> str:
    from reviewbot.models.download import ENCODER

    if not (folder := ENCODER.present()):
        raise ReviewbotError("It is not downloaded. Run: reviewbot download")
    return str(folder)


def _openings(home: Path) -> str:
    from reviewbot.models.download import present_opener

    if not Settings.of(home).writes_openings:
        return "switched off; `reviewbot settings --openings` switches them on"
    if not (folder := present_opener()):
        raise ReviewbotError("Their model is not downloaded. Run: reviewbot download")
    return str(folder)


def _device(home: Path) -> str:
    from reviewbot.models.device import choose_device, idle_gpu

    setting = Settings.of(home).device
    if setting != "cpu" and (reason := idle_gpu()):
        raise ReviewbotError(reason)
    return str(choose_device(setting))


def _database(home: Path) -> str:
    if (free := shutil.disk_usage(home).free) < LOW_DISK:
        raise ReviewbotError(f"Only {free // 10**6} MB are free in {home}. Make room.")
    with Database(home) as database:
        database.check()
        for app in database.apps():
            database.profiles.get(app)
        names = database.app_names()
        names.check()
        if pair := names.same_pair():
            raise ReviewbotError(
                f"{' and '.join(pair)} are one app. Join them with: reviewbot app --app {pair[1]}"
            )
        return f"{count(len(database.apps()), 'app')} in {home}"


def _models(home: Path) -> str:
    from reviewbot.assistant import Assistant
    from reviewbot.models.download import opener_folder

    _encoder()  # or it would be downloaded now
    with Database(home) as database:
        assistant = Assistant(database)
        assistant.analyse([Review("Thanks", 5, app) for app in database.apps() or [DEFAULT_APP]])
        if folder := opener_folder(home):
            assistant.opener.load(folder)
        trained = [app for app in database.apps() if assistant.histories.model(app)]
    return f"they load; {count(len(trained), 'app')} trained"


def _server(home: Path, port: int) -> str:
    from reviewbot_server.port import is_serving

    log = f"One that `open` or a login item starts has its log in {home / LOG}"
    if is_serving(home, port):
        return f"running on port {port}. {log}"
    if _pairings(home):
        raise ReviewbotError(
            f"It is not running, and the extension needs it. {log}. "
            f"Run: reviewbot serve --port {port}"
        )
    return f"not running; only the inbox page and the extensions need it. {log}"


def _pairings(home: Path) -> dict[str, dict[str, Any]]:
    return {target: pairing_in(folder) for target, folder in written_folders(home).items()}


def _pairing(home: Path, port: int) -> str:
    for target, paired in (found := _pairings(home)).items():
        if paired != {"port": port, "token": auth.token(home)}:
            raise ReviewbotError(
                f"The {target} extension has another port or an old token. "
                f"Run: reviewbot extension --target {target} --port {port}"
            )
    return ", ".join(found) or "no extension is set up; `reviewbot extension` sets one up"


def _credentials(home: Path) -> str:
    from reviewbot.publishing.sync import connect, stores

    settings = Settings.of(home)
    for key in map(
        Path, filter(None, (settings.play_key, settings.app_store_key, settings.llm_key))
    ):
        if os.name == "posix" and key.exists() and key.stat().st_mode & 0o044:
            raise ReviewbotError(f"Others can read {key}. Run: chmod 600 {key}")
    if not (settings.play_key or settings.app_store_key):
        return "none are set for a store; only `sync` and `publish` need them"
    with Database(home) as database:
        apps = database.apps()
        clients = [connect(database, app, store) for app in apps for store in stores(database, app)]
        for client in clients:
            next(client.pages())
    return ", ".join(f"{c.name} accepts the key for {c.app}" for c in clients) or (
        "set, but there is no app to try them on. Run: reviewbot sync --app NAME"
    )
