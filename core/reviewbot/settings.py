"""Where reviewbot keeps its state, and the settings that the environment can change."""

import os
from pathlib import Path

import platformdirs

DEFAULT_PORT = 8731


def home() -> Path:
    """The folder that holds all state. Only its owner can enter it."""
    moved = os.environ.get("REVIEWBOT_HOME")
    folder = Path(moved) if moved else platformdirs.user_data_path("reviewbot", appauthor=False)
    folder = folder.expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def local_encoder() -> Path | None:
    folder = os.environ.get("REVIEWBOT_ENCODER")
    return Path(folder).expanduser() if folder else None
