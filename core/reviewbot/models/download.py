"""Finds the pretrained sentence encoder, and downloads it on first use."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from reviewbot.errors import ReviewbotError
from reviewbot.settings import local_encoder

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The shipped classifier and HSAPA were trained on the vectors of exactly these files.
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ("config.json", "sentencepiece.bpe.model", "model.safetensors")
PAGE = f"https://huggingface.co/{REPOSITORY}/tree/{REVISION}"


def present_encoder() -> Path | None:
    """Return the encoder's folder if it is on this machine, without using the network."""
    if folder := local_encoder():
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise ReviewbotError(
                f"REVIEWBOT_ENCODER is {folder}, which lacks {', '.join(missing)}. "
                f"Copy the files there from {PAGE}"
            )
        return folder
    cached = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES]
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def encoder_folder() -> Path:
    """Return the encoder's folder, and download its files first if any is missing."""
    if folder := present_encoder():
        return folder
    try:
        paths = [Path(hf_hub_download(REPOSITORY, name, revision=REVISION)) for name in FILES]
    except Exception as error:  # the hub's HTTP library, and so its errors, vary by version
        raise ReviewbotError(
            f"The sentence encoder (480 MB) could not be downloaded ({type(error).__name__}).\n"
            f"Check the connection, or copy {', '.join(FILES)} from "
            f"{PAGE} into a folder and set REVIEWBOT_ENCODER to it."
        ) from error
    return paths[0].parent
