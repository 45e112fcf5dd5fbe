"""Starts the server at login, in each system's own way."""

import json
import os
import plistlib
import shutil
import subprocess
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

import platformdirs

from reviewbot.errors import ReviewbotError
from reviewbot.settings import DEFAULT_PORT
from reviewbot_cli.output import OutputFile

NAME = "reviewbot"
COMMAND = [sys.executable, "-m", "reviewbot_cli"]
LOG = "serve.log"
INHERITED_VARIABLES = (
    "REVIEWBOT_ENCODER",
    "REVIEWBOT_OPENER",
    "REVIEWBOT_CACHE",
    "HF_HOME",
    "HF_HUB_CACHE",
)


@dataclass(frozen=True)
class LoginItem:
    """A file that the system reads at login, and the commands that turn it on and off."""

    path: Path
    content: bytes
    start: list[list[str]]
    stop: list[list[str]]

    def install(self, yes: bool = False) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # An identical file, such as one from an older version, needs no question.
        same = self.path.is_file() and self.path.read_bytes() == self.content
        with OutputFile(self.path, "login item", yes or same, private=False).writing() as filled:
            filled.write_bytes(self.content)
        try:
            for command in self.start:
                subprocess.run(command, check=True, capture_output=True, timeout=60)
        except (OSError, subprocess.SubprocessError) as error:
            self.remove()
            raise ReviewbotError(
                f"`{command[0]}` could not add the login item. Start `reviewbot serve` yourself."
            ) from error

    def remove(self) -> None:
        if self.path.exists():
            for command in self.stop:
                if shutil.which(command[0]):
                    subprocess.run(command, capture_output=True, timeout=60)
            self.path.unlink()


def login_item(home: Path, port: int, system: str = sys.platform) -> LoginItem:
    variables = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    make = {"darwin": _launchd, "win32": _task_scheduler}.get(system, _systemd)
    return make(serve_command(port), variables | {"REVIEWBOT_HOME": str(home)})


def _systemd(command: list[str], variables: dict[str, str]) -> LoginItem:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("%", "%%")

    lines = [
        *("[Unit]", "Description=reviewbot's model server", "", "[Service]"),
        "ExecStart=" + " ".join(map(quoted, command)),
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in variables.items()),
        f"StandardOutput=truncate:{Path(variables['REVIEWBOT_HOME'], LOG)}".replace("%", "%%"),
        *("Restart=on-failure", "RestartSec=30", "", "[Install]", "WantedBy=default.target", ""),
    ]
    control = ["systemctl", "--user"]
    return LoginItem(
        platformdirs.user_config_path() / "systemd" / "user" / f"{NAME}.service",
        "\n".join(lines).encode(),
        [[*control, "daemon-reload"], [*control, "enable", NAME], [*control, "restart", NAME]],
        [[*control, "disable", "--now", NAME]],
    )


def _launchd(command: list[str], variables: dict[str, str]) -> LoginItem:
    path = Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist"
    job = {"Label": NAME, "ProgramArguments": command, "EnvironmentVariables": variables}
    log = str(Path(variables["REVIEWBOT_HOME"], LOG))
    # Without a type, launchd throttles it.
    job |= {"ProcessType": "Interactive", "StandardOutPath": log, "StandardErrorPath": log}
    content = plistlib.dumps(job | {"RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}})
    return LoginItem(
        path,
        content,
        [["launchctl", "load", "-w", str(path)]],
        [["launchctl", "unload", str(path)]],
    )


def _task_scheduler(command: list[str], variables: dict[str, str]) -> LoginItem:
    """Make a task that runs a script with no window. The script sets the variables.

    Its priority is a normal program's, and not the default of 7, which is for background work.
    """
    home = Path(variables["REVIEWBOT_HOME"])
    log = f"sys.stdout = sys.stderr = open({str(home / LOG)!r}, 'w', 1, 'utf-8')"
    script = (
        f"import os, sys; os.environ.update({variables!r}); sys.argv[1:] = {command[3:]!r}; {log}; "
        "from reviewbot_cli.__main__ import run; run()"
    )
    user = escape(os.environ.get("USERNAME", ""))
    task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
<Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
<Settings><ExecutionTimeLimit>PT0S</ExecutionTimeLimit><Priority>5</Priority>
<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
<StopIfGoingOnBatteries>false</StopIfGoingOnBatteries></Settings>
<Actions><Exec><Command>{escape(str(Path(command[0]).with_name("pythonw.exe")))}</Command>
<Arguments>{escape(subprocess.list2cmdline(["-c", script]))}</Arguments></Exec></Actions>
</Task>"""
    path, named = home / "login-task.xml", ["/tn", NAME]
    return LoginItem(
        path,
        task.encode("utf-16"),
        [["schtasks", "/create", "/f", *named, "/xml", str(path)], ["schtasks", "/run", *named]],
        [["schtasks", "/end", *named], ["schtasks", "/delete", "/f", *named]],
    )


def serve_command(port: int) -> list[str]:
    return [*COMMAND, "serve", "--port", str(port)]


def serve_hint(port: int) -> str:
    """Return the command that a user types to start the server."""
    return "reviewbot serve" if port == DEFAULT_PORT else f"reviewbot serve --port {port}"
