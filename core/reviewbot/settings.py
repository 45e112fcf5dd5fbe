"""Where reviewbot keeps its data, and its settings. They have the paths of keys, never a key."""

import ipaddress
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from reviewbot.errors import ReviewbotError
from reviewbot.files import checked, read_toml, write_toml

DEFAULT_PORT = 8731
HEADING = "# Edit this by hand, or with `reviewbot settings`.\n\n"

Device = Literal["auto", "cpu", "cuda", "mps"]


def home_folder() -> Path:
    """Return the folder that holds all data. Only its owner can enter it."""
    moved = os.environ.get("REVIEWBOT_HOME")
    folder = Path(moved) if moved else platformdirs.user_data_path("reviewbot", appauthor=False)
    folder = folder.expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cache_folder() -> Path:
    """Return the folder for converted models, which hold nothing of the user's."""
    moved = os.environ.get("REVIEWBOT_CACHE")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("reviewbot", False)


def _address(url: str) -> str:
    parts = urlsplit(url)
    if url and not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("it is not an address like http://127.0.0.1:11434/v1")
    if "@" in parts.netloc or parts.query or "\\" in url:  # the first two could hold a key
        raise ValueError("the address may hold no user name, password, query or backslash")
    return url.rstrip("/")


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def on_this_machine(url: str) -> bool:
    try:
        return ipaddress.ip_address(host_of(url)).is_loopback
    except ValueError:
        return host_of(url) == "localhost"


def is_file(path: str) -> bool:
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113 (pathlib may raise)


def _key_path(given: str) -> str:
    """Return the absolute path. The error does not repeat `given`, which may be the key itself."""
    if not is_file(given):
        raise ReviewbotError("There is no such key file. Give its path, not its contents.")
    return str(Path(given).expanduser().absolute())


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True
    )

    device: Device = "auto"
    openings: bool = True
    llm_url: Annotated[str, AfterValidator(_address)] = ""
    llm_model: str = ""
    llm_key: str = ""  # a file that holds the API key
    llm_seconds: float = Field(default=60.0, gt=0, le=600)
    llm_consent: str = ""  # the one other machine that reviews may be sent to
    sync_hours: float = Field(default=0, ge=0, le=144)  # between the server's syncs; 0 for none
    play_key: str = ""
    app_store_key: str = ""
    app_store_key_id: str = ""
    app_store_issuer: str = ""

    @property
    def writes_openings(self) -> bool:
        return self.openings and os.environ.get("REVIEWBOT_OPENINGS") != "off"

    @classmethod
    def of(cls, home: Path) -> "Settings":
        return read_toml(cls, home / "settings.toml")

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        keys = {k: _key_path(str(v)) for k, v in changes.items() if k.endswith("_key") and v}
        return checked(Settings, self.model_dump() | dict(changes) | keys, "the settings")

    def shown(self) -> dict[str, object]:
        """Hide a key's path that names no file, since someone may have pasted the key there."""
        fields = self.model_dump()
        missing = (k for k, v in fields.items() if k.endswith("_key") and v and not is_file(v))
        return fields | dict.fromkeys(missing, "(no such file)")

    def save(self, home: Path) -> None:
        write_toml(self, home / "settings.toml", HEADING)
