"""Where the models run."""

import os
import re
import shutil
import subprocess

import torch

GPU_FAULTS = re.compile(r"\bCUDA\b|cuDNN|CUDNN_|CUBLAS_|\bMPS\b")

_gpu_failed = False


def best_device() -> torch.device:
    if _gpu_failed:
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def give_up_gpu(error: RuntimeError) -> str | None:
    """If the error is a full or failing GPU's, later work goes to the CPU. Returns what to say."""
    global _gpu_failed
    if best_device().type == "cpu" or not GPU_FAULTS.search(str(error)):
        return None
    _gpu_failed = True
    return f"The GPU is full or failing ({str(error).splitlines()[0][:80]}). Using the CPU."


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 has float32's range, so it needs no loss scaling."""
    fit = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if fit else "cpu", torch.bfloat16, enabled=fit)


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
