"""Chooses where the models run."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from reviewbot.errors import ReviewbotError

USE_THE_CPU = "To use the CPU: reviewbot settings --device cpu"


def choose_device(setting: str = "auto") -> torch.device:
    """Return the device that the settings name. "auto" prefers a GPU."""
    if setting == "cpu":
        return torch.device("cpu")
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if setting == "auto":
        return torch.device(next((name for name, found in available.items() if found), "cpu"))
    if not available[setting]:
        raise ReviewbotError(f"The settings ask for {setting}, but torch finds none. {USE_THE_CPU}")
    return torch.device(setting)


@contextmanager
def gpu_errors(device: torch.device) -> Iterator[None]:
    """Turn the failure of a GPU, which torch raises as RuntimeError, into advice."""
    try:
        yield
    except RuntimeError as error:
        if device.type == "cpu":
            raise
        cause = str(error).partition("\n")[0][:200]
        raise ReviewbotError(
            f"The work on the GPU failed: {cause}\nClose other programs that use it. {USE_THE_CPU}"
        ) from error


def mixed_precision(device: torch.device) -> torch.autocast:
    """Use bfloat16 where the GPU has it. It has float32's range, so it needs no loss scaling."""
    usable = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if usable else "cpu", torch.bfloat16, enabled=usable)


def idle_gpu() -> str | None:
    """Say why torch does not use this machine's NVIDIA GPU, if it has one."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if torch.cuda.is_available() or hidden or not (tool := shutil.which("nvidia-smi")):
        return None
    if not subprocess.run([tool, "-L"], capture_output=True).stdout.startswith(b"GPU"):
        return None
    if torch.version.cuda is None:
        return (
            "This torch is a CPU build, so the NVIDIA GPU is idle. Install a CUDA build of torch."
        )
    return f"This torch needs a driver for CUDA {torch.version.cuda}. Update the NVIDIA driver."
