"""Builds each extension from the package's files, as a folder or a zip."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from enum import StrEnum
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from reviewbot.files import replacing
from reviewbot_cli.autostart import COMMAND
from reviewbot_server import auth

Contents = dict[str, bytes]

PAIRING = "pairing.json"
FIREFOX = {
    "background": {"scripts": ["background.js"], "type": "module"},
    # Its default policy would turn ws: into wss:.
    "content_security_policy": {"extension_pages": "script-src 'self'"},
    "browser_specific_settings": {
        "gecko": {
            "id": "extension@reviewbot.invalid",
            "strict_min_version": "140.0",
            "data_collection_permissions": {"required": ["none"]},
        }
    },
}


class Target(StrEnum):
    CHROME = "chrome"
    FIREFOX = "firefox"
    VSCODE = "vscode"


def _under(source: Traversable, name: str = "") -> Iterator[tuple[str, bytes]]:
    if source.is_file():
        yield name, source.read_bytes()
    else:
        for child in sorted(source.iterdir(), key=lambda child: child.name):
            yield from _under(child, f"{name}/{child.name}".lstrip("/"))


def _with_shared(folder: str, shared_at: str) -> Contents:
    """Read one target's files, with a copy of shared/ at the path `shared_at`."""
    source = files("reviewbot_extension")
    return dict([*_under(source / folder), *_under(source / "shared", shared_at)])


def browser_contents(target: Target) -> Contents:
    """Return a browser extension's files, which hold no token."""
    # The Console may load only page/*. A running browser keeps its old manifest through an upgrade,
    # so a content script could not import from any new folder, and would never start the reload.
    contents = _with_shared("browser", "page/shared")
    manifest = json.loads(contents["manifest.json"])
    # A loaded extension reads this file to see whether it was upgraded.
    build = hashlib.sha256(b"".join(contents.values())).hexdigest()[:8]
    contents["page/build.js"] = f'export const BUILD = "{build}";\n'.encode()
    if target is Target.FIREFOX:
        del manifest["minimum_chrome_version"]
        manifest |= FIREFOX
    return contents | {"manifest.json": json.dumps(manifest, indent=2).encode()}


def write_folder(home: Path, target: Target, folder: Path, port: int) -> None:
    """Update the folder in place, since the browser may have it open and knows it by its path."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / PAIRING).touch(mode=0o600)
    paired = {PAIRING: json.dumps({"port": port, "token": auth.token(home)}).encode()}
    contents = browser_contents(target) | paired
    # The build's id goes last, since a new one makes the browser load the rest.
    for name, content in sorted(contents.items(), key=lambda entry: "build" in entry[0]):
        (path := folder / name).parent.mkdir(exist_ok=True)
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)


def vsix_contents(home: Path, port: int) -> Contents:
    """Return the VS Code extension's files. They hold no token, which it reads from `home`."""
    contents = _with_shared("vscode", "shared")
    contents |= _under(files("reviewbot_extension") / "inbox", "inbox")
    start = [*COMMAND, "open", "--no-browser", "--port", str(port)]
    contents[PAIRING] = json.dumps({"port": port, "home": str(home), "start": start}).encode()
    metadata = {"[Content_Types].xml": contents.pop("content-types.xml")}
    metadata["extension.vsixmanifest"] = contents.pop("extension.vsixmanifest")
    return metadata | {f"extension/{name}": content for name, content in contents.items()}


def write_zip(contents: Mapping[str, bytes], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as filled, zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
