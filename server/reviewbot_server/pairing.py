"""The secret that the server and its extensions share."""

import secrets
from pathlib import Path


def token(home: Path) -> str:
    """Made on first use, and readable by its owner alone."""
    path = home / "token"
    path.touch(mode=0o600)
    if not path.read_text(encoding="utf-8").strip():
        path.write_text(secrets.token_urlsafe(32), encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()


def matches(offered: str, expected: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), expected.encode())
