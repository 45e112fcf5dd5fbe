"""Fetches a bundle from a path, a URL or a Hugging Face repository."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from huggingface_hub import hf_hub_download

from reviewbot.errors import ReviewbotError
from reviewbot.sharing import LARGEST
from reviewbot.sources.limits import require_size
from reviewbot.sources.places import Source
from reviewbot.storage.archives import checksum

HUB_FILE = "reviewbot-bundle.zip"


@contextmanager
def fetched(source: str, sha256: str | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        if re.match("https?://", source):
            path = _download(source, Path(scratch, "bundle.zip"))
        elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(?<!\.zip)", source) and not Path(source).exists():
            path = _from_hub(source, scratch)
        else:
            path = Source.of(Path(source)).path
        if sha256 and checksum(path) != sha256.lower():
            raise ReviewbotError(f"The file's SHA-256 is {checksum(path)}, so it is not installed.")
        yield path


def _download(url: str, path: Path) -> Path:
    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=30) as response,
            path.open("wb") as file,
        ):
            for chunk in response.raise_for_status().iter_bytes():
                require_size("The download", file.tell() + len(chunk), LARGEST)
                file.write(chunk)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # Not the library's message: a signed address is a secret.
        cause = (
            error.response.status_code
            if isinstance(error, httpx.HTTPStatusError)
            else type(error).__name__
        )
        raise ReviewbotError(f"The download failed ({cause}), so nothing was installed.") from error
    return path


def _from_hub(repository: str, folder: str) -> Path:
    try:
        return Path(hf_hub_download(repository, HUB_FILE, local_dir=folder))
    except Exception as error:  # the hub's HTTP library, and so its errors, vary by version
        raise ReviewbotError(
            f"{repository} is no file here, and Hugging Face gave no {HUB_FILE} for it "
            f"({type(error).__name__}). A private repository needs `hf auth login`."
        ) from error
