"""A trained model on disk: a folder with a manifest, weights and a vocabulary."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

import torch
from pydantic import BaseModel, field_validator
from safetensors import SafetensorError
from safetensors.torch import load, save

from reviewbot.errors import ReviewbotError
from reviewbot.files import write_whole
from reviewbot.models.hsapa import HSAPA, UNSEEN
from reviewbot.models.hsapa import Config as HsapaConfig
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Slots, Vocabulary

# The least and the most of each size, so that a shared bundle cannot ask for all memory.
SIZE_LIMITS = {
    "vocabulary": (1, 100_000),
    "categories": (1, 10_000),
    "width": (1, 1024),
    "heads": (1, 32),
    "feed_forward": (1, 4096),
    "context": (0, 1024),
}


class Manifest(BaseModel, frozen=True):
    format: Literal[1] = 1
    config: Config
    slots: Slots
    categories: tuple[str, ...]  # the first is "", for an app with none
    category: str = ""

    @field_validator("config")
    @classmethod
    def check_sizes(cls, config: Config) -> Config:
        for name, (least, most) in SIZE_LIMITS.items():
            if not least <= getattr(config, name) <= most:
                raise ValueError(f"{name} must be from {least} to {most}")
        return config


@dataclass(frozen=True)
class Bundle:
    model: TRRGen
    vocabulary: Vocabulary
    categories: tuple[str, ...]
    category: str = ""

    def save(self, folder: Path) -> None:
        manifest = Manifest(
            config=self.model.config,
            slots=self.vocabulary.slots,
            categories=self.categories,
            category=self.category,
        )
        contents = {
            "manifest.json": manifest.model_dump_json(indent=1).encode(),
            "vocabulary.model": self.vocabulary.model,
            "trrgen.safetensors": save({k: v.cpu() for k, v in self.model.state_dict().items()}),
        }
        for name, content in contents.items():
            write_whole(folder / name, content)

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> "Bundle":
        """Load a saved model. No file stays open or mapped, so Windows can still delete it."""
        try:
            manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
            vocabulary = Vocabulary((folder / "vocabulary.model").read_bytes(), manifest.slots)
            model = TRRGen(manifest.config)
            model.load_state_dict(load((folder / "trrgen.safetensors").read_bytes()))
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise ReviewbotError(
                f"The model in {folder} is missing, damaged or from a newer reviewbot. "
                "Train it again."
            ) from error
        return cls(
            model.to(device).eval(),
            vocabulary,
            manifest.categories,
            manifest.category,
        )


OWN = UNSEEN + 1  # the product id of the user's app; its vector is zero until it is adapted
CONFIG = HsapaConfig(products=OWN + 1, outputs=3)


def load_hsapa(adapted: Path | None, device: torch.device) -> HSAPA:
    """Load the weights that were adapted to an app, or else the shipped ones."""
    model = HSAPA(CONFIG)
    try:
        source = adapted or files(__package__) / "weights/hsapa.safetensors"
        model.load_state_dict(load(source.read_bytes()))
    except (RuntimeError, SafetensorError) as error:
        raise ReviewbotError(
            f"The ranking model {source} is damaged or from a newer reviewbot. Delete it."
        ) from error
    return model.to(device).eval()


def save_hsapa(model: HSAPA, path: Path) -> None:
    """Save the weights in half precision."""
    write_whole(path, save({name: part.half().cpu() for name, part in model.state_dict().items()}))
