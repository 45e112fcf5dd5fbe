"""Who may use the server: the token, the pairing code, and the check on each request."""

import json
import re
import secrets
import time
from pathlib import Path
from typing import TYPE_CHECKING

from reviewbot.files import write_whole

if TYPE_CHECKING:  # the command line needs the token, and must start quickly
    from starlette.types import ASGIApp, Receive, Scope, Send

CODE_MINUTES = 5
CODE_TRIES = 5
PAGE_FOLDERS = ("inbox", "shared")


def token(home: Path) -> str:
    """Return the token. It is made on first use, and only its owner can read it."""
    path = home / "token"
    path.touch(mode=0o600)
    if not path.read_text(encoding="utf-8").strip():
        path.write_text(secrets.token_urlsafe(32), encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()


def matches(offered: str, expected: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), expected.encode())


def new_code(home: Path) -> str:
    """Make a short code to type into an extension or a page that has no token."""
    code = f"{secrets.randbelow(10**8):08}"
    _keep(home, code, time.time() + CODE_MINUTES * 60, CODE_TRIES)
    return f"{code[:4]}-{code[4:]}"


def redeem(home: Path, offered: str) -> bool:
    """Check a code. It works once, and a few wrong tries cancel it."""
    try:
        code, ends, tries = json.loads((home / "pairing-code").read_bytes())
    except (OSError, ValueError):
        return False
    right = time.time() < ends and matches(re.sub(r"\D", "", offered), code)
    (home / "pairing-code").unlink()
    if not right and tries > 1:
        _keep(home, code, ends, tries - 1)
    return right


def _keep(home: Path, code: str, ends: float, tries: int) -> None:
    write_whole(home / "pairing-code", json.dumps([code, ends, tries]).encode())


class AccessCheck:
    """Refuses other sites' pages, rebound host names, and requests for data without the token."""

    def __init__(self, app: "ASGIApp", token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] == "lifespan" or self._admits(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send({"type": "http.response.start", "status": 403})
            await send({"type": "http.response.body", "body": b"Forbidden"})

    def _admits(self, scope: "Scope") -> bool:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        host, origin = headers.get("host"), headers.get("origin", "").lower()
        if host not in self.hosts or (origin.startswith("http") and origin != f"http://{host}"):
            return False
        if scope["type"] == "http" and f"{scope['path']}/".split("/")[1] in PAGE_FOLDERS:
            return True
        # A browser cannot set a socket's headers, so there the first message has the token.
        return scope["type"] == "websocket" or matches(
            headers.get("authorization", ""), f"Bearer {self.token}"
        )
