"""Where the models run."""

import os
import shutil
import subprocess

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def idle_gpu() -> str | None:
    """Why torch does not use the NVIDIA GPU that this machine has, if it has one."""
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
