"""HSAPA's weights on disk: those in the package, and those adapted to one app."""

from importlib.resources import files
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from reviewbot.errors import ReviewbotError
from reviewbot.files import write_whole
from reviewbot.models.hsapa import HSAPA, UNSEEN, Config

OWN = UNSEEN + 1  # the app's id vector, which is zero until it is adapted
CONFIG = Config(products=OWN + 1, outputs=3)


def load_hsapa(adapted: Path | None, device: torch.device) -> HSAPA:
    model = HSAPA(CONFIG)
    try:
        source = adapted or files(__package__) / "hsapa.safetensors"
        model.load_state_dict(load(source.read_bytes()))
    except (RuntimeError, SafetensorError) as error:
        raise ReviewbotError(
            f"The ranking model {source} is damaged or from a newer reviewbot. Delete it."
        ) from error
    return model.to(device).eval()


def save_hsapa(model: HSAPA, path: Path) -> None:
    write_whole(path, save({name: part.half().cpu() for name, part in model.state_dict().items()}))
