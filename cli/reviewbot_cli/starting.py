"""How the server is started, by a program and by a person."""

import sys

from reviewbot import settings


def serve_command(port: int) -> list[str]:
    return [sys.executable, "-m", "reviewbot_cli", "serve", "--port", str(port)]


def serve_hint(port: int) -> str:
    return "reviewbot serve" + f" --port {port}" * (port != settings.DEFAULT_PORT)
