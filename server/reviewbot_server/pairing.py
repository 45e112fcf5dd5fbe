"""The secret that the server and its extensions share."""

import json
import re
import secrets
import time
from pathlib import Path

from reviewbot.files import write_whole

CODE_MINUTES = 5
CODE_TRIES = 5


def token(home: Path) -> str:
    """Made on first use, and readable by its owner alone."""
    path = home / "token"
    path.touch(mode=0o600)
    if not path.read_text(encoding="utf-8").strip():
        path.write_text(secrets.token_urlsafe(32), encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()


def matches(offered: str, expected: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), expected.encode())


def new_code(home: Path) -> str:
    """A short stand-in for the token, to type into an extension that holds none."""
    code = f"{secrets.randbelow(10**8):08}"
    _keep(home, code, time.time() + CODE_MINUTES * 60, CODE_TRIES)
    return f"{code[:4]}-{code[4:]}"


def redeem(home: Path, offered: str) -> bool:
    """A code works once, and a few wrong ones spoil it."""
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
