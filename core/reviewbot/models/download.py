"""Finds the pretrained models, and downloads them."""

import hashlib
import os
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.settings import Settings, cache_folder

ADAPTER = files("reviewbot.models") / "weights/opener.safetensors"
WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Pretrained:
    """A model on Hugging Face. Our own weights were trained on exactly this revision."""

    name: str
    repository: str
    revision: str
    files: tuple[str, ...]
    size: int  # of the weights
    sha256: str
    variable: str  # names a folder that has the files, for a machine with no network

    @property
    def page(self) -> str:
        return f"https://huggingface.co/{self.repository}/tree/{self.revision}"

    def present(self) -> Path | None:
        """Return its folder if it is on this machine, without using the network."""
        if chosen := os.environ.get(self.variable):
            folder = Path(chosen).expanduser()
            if missing := [name for name in self.files if not (folder / name).is_file()]:
                raise ReviewbotError(
                    f"{self.variable} is {folder}, which lacks {', '.join(missing)}. "
                    f"Copy the files there from {self.page}"
                )
            return folder
        from huggingface_hub import try_to_load_from_cache  # slow to import

        cached = [
            try_to_load_from_cache(self.repository, name, revision=self.revision)
            for name in self.files
        ]
        return Path(str(cached[0])).parent if all(isinstance(p, str) for p in cached) else None

    def folder(self) -> Path:
        """Return its folder, and download its files first if any is missing."""
        if folder := self.present():
            return folder
        from huggingface_hub import hf_hub_download

        try:
            paths = [
                hf_hub_download(self.repository, name, revision=self.revision)
                for name in self.files
                if name != WEIGHTS
            ]
            self._download_weights(folder := Path(paths[0]).parent)
        except ReviewbotError:
            raise
        except Exception as error:  # the hub's HTTP library, and so its errors, vary by version
            raise ReviewbotError(
                f"The {self.name} could not be downloaded ({type(error).__name__}).\n"
                f"Check the connection, or copy {', '.join(self.files)} from "
                f"{self.page} into a folder and set {self.variable} to it."
            ) from error
        return folder

    def _download_weights(self, folder: Path) -> None:
        """Go on from what an earlier command got, which `hf_hub_download` would throw away."""
        from filelock import FileLock
        from huggingface_hub import hf_hub_url
        from huggingface_hub.file_download import http_get
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        whole, part = folder / WEIGHTS, folder / f"{WEIGHTS}.part"
        with FileLock(folder / f"{WEIGHTS}.lock"):
            if whole.exists():
                return
            with part.open("a+b") as file:
                http_get(
                    hf_hub_url(self.repository, WEIGHTS, revision=self.revision),
                    file,
                    resume_size=file.tell(),
                    headers=build_hf_headers(),
                    expected_size=self.size,
                    displayed_filename=self.name,
                )
                file.seek(0)
                intact = hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
            if not intact:
                part.unlink()
                raise ReviewbotError(f"The {self.name} arrived damaged. Run the command again.")
            part.replace(whole)


ENCODER = Pretrained(
    "sentence encoder (480 MB)",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ("config.json", "sentencepiece.bpe.model", WEIGHTS),
    470_641_600,
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    "REVIEWBOT_ENCODER",
)
OPENER_BASE = Pretrained(
    "opening model (990 MB)",
    "google/flan-t5-base",
    "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    ("config.json", "spiece.model", "tokenizer.json", "tokenizer_config.json", WEIGHTS),
    990_345_061,
    "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8",
    "REVIEWBOT_OPENER",
)


def present_opener() -> Path | None:
    """Return the folder of the opening model, if `prepare_opener` has made it."""
    folder = cache_folder() / _opener_name()
    return folder if folder.is_dir() else None


def opener_folder(home: Path) -> Path | None:
    """Return the same, unless the settings switch it off."""
    return present_opener() if Settings.of(home).writes_openings else None


def prepare_opener() -> Path:
    """Download the opening model's base and convert it, unless that is done."""
    from filelock import FileLock

    from reviewbot.models.opener import convert

    folder = cache_folder() / _opener_name()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("lock")):
        if not folder.is_dir():
            base = OPENER_BASE.folder()
            for outdated in folder.parent.glob("opener-*"):
                shutil.rmtree(outdated, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix="opener-", dir=folder.parent) as scratch:
                try:
                    convert(base, ADAPTER.read_bytes(), Path(scratch, "model"))
                except Exception as error:  # three libraries read these files
                    raise ReviewbotError(
                        f"The opening model in {base} could not be converted: {error}"
                    ) from error
                Path(scratch, "model").rename(folder)
    return folder


@cache
def _opener_name() -> str:
    return f"opener-{zlib.crc32(ADAPTER.read_bytes()):08x}"
