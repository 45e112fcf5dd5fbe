"""Finds the pretrained sentence encoder, and downloads it on first use."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from reviewbot.errors import ReviewbotError
from reviewbot.settings import local_encoder

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "sentencepiece.bpe.model", "model.safetensors")


def present_encoder() -> Path | None:
    if folder := local_encoder():
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise ReviewbotError(
                f"REVIEWBOT_ENCODER is {folder}, which lacks {', '.join(missing)}. "
                f"Copy the files there from https://huggingface.co/{REPOSITORY}"
            )
        return folder
    cached = [try_to_load_from_cache(REPOSITORY, name) for name in FILES]
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def encoder_folder() -> Path:
    """The network is used only when a file is missing."""
    if folder := present_encoder():
        return folder
    try:
        paths = [Path(hf_hub_download(REPOSITORY, name)) for name in FILES]
    except Exception as error:  # the hub's HTTP library, and so its errors, vary by version
        raise ReviewbotError(
            f"The sentence encoder (480 MB) could not be downloaded ({type(error).__name__}).\n"
            f"Check the connection, or copy {', '.join(FILES)} from "
            f"https://huggingface.co/{REPOSITORY} into a folder and set REVIEWBOT_ENCODER to it."
        ) from error
    return paths[0].parent
