"""Review vectors from a multilingual MiniLM.

Its weights go into torch's own Transformer layers: importing `transformers` would add three
seconds to every command.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.errors import ReviewbotError
from reviewbot.models.arrays import Floats
from reviewbot.models.int8 import Int8Layer, pays_on
from reviewbot.models.packing import Packing
from reviewbot.models.piece_table import PieceTable
from reviewbot.reviews import Progress, no_progress

WIDTH = 384
MAX_TOKENS = 128
START, END, UNKNOWN = 0, 2, 3
BATCH_TOKENS = (384, 8192)  # on a CPU, where more would outgrow its cache, and on a GPU
TELLING_LAYER = 9  # later ones blur single words into the sentence's gist
EMBEDDINGS = (
    *(f"{kind}_embeddings.weight" for kind in ("position", "token_type")),
    *("LayerNorm.weight", "LayerNorm.bias"),
)
BERT_NAMES = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


@dataclass(frozen=True)
class Encoded:
    vectors: Tensor  # (texts, WIDTH)
    states: Tensor  # (all pieces, 2 * WIDTH): each by itself, and in its context
    sizes: Tensor  # (texts,)


def piece_ids(pieces: SentencePieceProcessor, text: str) -> list[int]:
    """The model numbers its pieces one higher than SentencePiece, whose 0 is unknown."""
    return [piece + 1 if piece else UNKNOWN for piece in pieces.encode(text)]


class Encoder:
    """Unless it must be `exact`, it uses 8-bit layers where they are quicker."""

    def __init__(self, folder: Path, device: torch.device, exact: bool = False) -> None:
        self.device = device
        try:
            config = json.loads((folder / "config.json").read_bytes())
            proto = (folder / "sentencepiece.bpe.model").read_bytes()
            self.pieces = SentencePieceProcessor(model_proto=proto)
            weights = load_file(folder / "model.safetensors")
        except (ValueError, RuntimeError, SafetensorError) as error:
            raise ReviewbotError(
                f"The encoder in {folder} is damaged. Delete it and run `reviewbot download`."
            ) from error
        self.table = PieceTable(folder / "model.safetensors", device)
        # Copies, so that the file's mapping goes once the layers have been rounded or moved.
        self.positions, self.kinds, *self.norm = (
            weights[f"embeddings.{name}"].to(device, copy=True) for name in EMBEDDINGS
        )
        self.epsilon = config["layer_norm_eps"]
        self.rounded = not exact and pays_on(device)
        layers = (_layer(weights, n, config).to(device) for n in range(config["num_hidden_layers"]))
        self.layers = [Int8Layer(layer) if self.rounded else layer for layer in layers]

    def encode(self, texts: Sequence[str], progress: Progress = no_progress) -> Floats:
        """(texts, WIDTH) unit vectors."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for places, encoded in self.batches(texts, progress):
            vectors[places] = encoded.vectors.cpu().numpy()
        return vectors

    def batches(
        self, texts: Sequence[str], progress: Progress = no_progress
    ) -> Iterator[tuple[list[int], Encoded]]:
        """Each batch, with the places of its texts."""
        ids = [[START, *piece_ids(self.pieces, text)[: MAX_TOKENS - 2], END] for text in texts]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))  # like lengths pad least
        tokens = np.cumsum([len(ids[place]) for place in order])
        done = 0
        for size in np.unique_counts(tokens // BATCH_TOKENS[self.device.type != "cpu"]).counts:
            places = order[done : done + size]
            yield places, self._encoded([ids[place] for place in places])
            progress("Reading reviews", done := done + len(places), len(ids))

    @torch.no_grad()
    def _encoded(self, rows: list[list[int]]) -> Encoded:
        ids = torch.tensor([i for row in rows for i in row])
        sizes = torch.tensor(list(map(len, rows)), device=self.device)
        real = torch.arange(len(rows[-1]), device=self.device) < sizes[:, None]
        text_of, places = real.nonzero(as_tuple=True)
        x = self.table[ids] + self.positions[places] + self.kinds[0]
        x = F.layer_norm(x, (WIDTH,), self.norm[0], self.norm[1], self.epsilon)
        telling = self._through(self.layers[:TELLING_LAYER], x, real)
        last = self._through(self.layers[TELLING_LAYER:], telling, real)
        vectors = F.normalize(x.new_zeros(len(rows), WIDTH).index_add_(0, text_of, last))
        return Encoded(vectors, torch.cat([x, telling], 1), sizes)

    def _through(self, layers: Sequence[Callable[..., Tensor]], x: Tensor, real: Tensor) -> Tensor:
        """`x` has a row for each token, and `real` says where those lie in a padded batch."""
        if self.rounded:
            runs = [(count, length) for length, count in Counter(real.sum(1).tolist()).items()]
            return reduce(lambda x, layer: layer(x, runs), layers, x)
        packing = Packing(real)
        grid = packing.spread(x)
        return packing.pack(reduce(lambda x, f: f(x, src_key_padding_mask=~real), layers, grid))


def _layer(
    weights: Mapping[str, Tensor], number: int, config: Mapping[str, int]
) -> nn.TransformerEncoderLayer:
    layer = nn.TransformerEncoderLayer(
        WIDTH,
        config["num_attention_heads"],
        config["intermediate_size"],
        activation="gelu",
        layer_norm_eps=config["layer_norm_eps"],
        batch_first=True,
        device="meta",
    )
    prefix, state = f"encoder.layer.{number}", {}
    for kind in ("weight", "bias"):
        for ours, theirs in BERT_NAMES.items():
            state[f"{ours}.{kind}"] = weights[f"{prefix}.{theirs}.{kind}"]
        parts = (f"{prefix}.attention.self.{p}.{kind}" for p in ("query", "key", "value"))
        state[f"self_attn.in_proj_{kind}"] = torch.cat([weights[part] for part in parts])
    layer.load_state_dict(state, assign=True)
    return layer.eval()
