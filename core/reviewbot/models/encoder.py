"""Review vectors from a multilingual MiniLM.

Its weights go into torch's own Transformer layers: importing `transformers` would add three
seconds to every command.
"""

import json
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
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
from reviewbot.models.int8 import Int8Layer, int8_is_faster
from reviewbot.reviews import Progress, no_progress

WIDTH = 384
MAX_TOKENS = 128
START, END, UNKNOWN = 0, 2, 3
CPU_BATCH_TOKENS = 768  # more would outgrow the CPU's cache
GPU_BATCH_TOKENS = 8192
WORD_LAYERS = 9  # words are read after this many layers; later ones blur them into the sentence
PIECE_TABLE = "embeddings.word_embeddings.weight"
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
    states: Tensor  # (all pieces, 2 * WIDTH): each piece by itself, then in its context
    sizes: Tensor  # (texts,), the number of pieces in each


def piece_ids(pieces: SentencePieceProcessor, text: str) -> list[int]:
    """Split a text into the model's ids: one higher than SentencePiece's, whose 0 is unknown."""
    return [piece + 1 if piece else UNKNOWN for piece in pieces.encode(text)]


class PieceTable:
    """The model's vector for each piece, read from the weights file one row at a time.

    The table is 384 MB, and a review needs a few dozen rows. safetensors' `get_slice` either maps
    the file, and then up to 230 MB of it becomes resident, or is far too slow. So this reads the
    file's header and finds the rows itself.
    """

    def __init__(self, weights: Path, device: torch.device) -> None:
        self.device, self.lock = device, threading.Lock()
        self.file = weights.open("rb", buffering=0)
        weakref.finalize(self, self.file.close)
        header = json.loads(self.file.read(int.from_bytes(self.file.read(8), "little")))
        self.start: int = self.file.tell() + header[PIECE_TABLE]["data_offsets"][0]

    def __getitem__(self, pieces: Tensor) -> Tensor:
        """Look up (pieces,) ids on the CPU, giving (pieces, WIDTH) vectors on the device."""
        distinct, inverse = np.unique(pieces.numpy(), return_inverse=True)
        rows = np.empty((len(distinct), WIDTH), np.float32)
        with self.lock:
            for piece, row in zip(distinct.tolist(), rows, strict=True):
                self.file.seek(self.start + piece * row.nbytes)
                self.file.readinto(row.data)
        return torch.from_numpy(rows[inverse]).to(self.device)


class Encoder:
    """Turns texts into vectors. Unless `exact`, it uses 8 bits on a fast CPU, and 16 on CUDA."""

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
        # Copy these, so that the file is unmapped once the layers are rounded or on a GPU.
        self.positions, self.token_types, *self.norm = (
            weights[f"embeddings.{name}"].to(device, copy=True) for name in EMBEDDINGS
        )
        self.epsilon = config["layer_norm_eps"]
        self.rounded = not exact and int8_is_faster(device)
        self.precision = torch.float16 if not exact and device.type == "cuda" else torch.float32
        layers = (
            _load_layer(weights, n, config).to(device, self.precision)
            for n in range(config["num_hidden_layers"])
        )
        self.layers = [Int8Layer(layer) if self.rounded else layer for layer in layers]

    def encode(self, texts: Sequence[str], progress: Progress = no_progress) -> Floats:
        """Return (texts, WIDTH) unit vectors."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for indices, encoded in self.batches(texts, progress):
            vectors[indices] = encoded.vectors.cpu().numpy()
        return vectors

    def batches(
        self, texts: Sequence[str], progress: Progress = no_progress, task: str = "Reading reviews"
    ) -> Iterator[tuple[list[int], Encoded]]:
        """Encode the texts in batches, and yield each with the indices of its texts."""
        ids = [[START, *piece_ids(self.pieces, text)[: MAX_TOKENS - 2], END] for text in texts]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))  # similar lengths pad least
        tokens = np.cumsum([len(ids[index]) for index in order])
        budget = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS
        done = 0
        for size in np.unique_counts(tokens // budget).counts:
            indices = order[done : done + size]
            yield indices, self._encode_batch([ids[index] for index in indices])
            done += len(indices)
            progress(task, done, len(ids))

    @torch.no_grad()
    def _encode_batch(self, rows: list[list[int]]) -> Encoded:
        """Encode rows of ids, which must be sorted from shortest to longest."""
        ids = torch.tensor([i for row in rows for i in row])
        sizes = torch.tensor(list(map(len, rows)), device=self.device)
        real = torch.arange(len(rows[-1]), device=self.device) < sizes[:, None]
        text_of, positions = real.nonzero(as_tuple=True)
        x = self.table[ids] + self.positions[positions] + self.token_types[0]
        x = F.layer_norm(x, (WIDTH,), self.norm[0], self.norm[1], self.epsilon)
        words = self._run(self.layers[:WORD_LAYERS], x, real)
        last = self._run(self.layers[WORD_LAYERS:], words, real)
        vectors = F.normalize(x.new_zeros(len(rows), WIDTH).index_add_(0, text_of, last))
        return Encoded(vectors, torch.cat([x, words], 1), sizes)

    def _run(self, layers: Sequence[Callable[..., Tensor]], x: Tensor, real: Tensor) -> Tensor:
        """Run layers on (all tokens, WIDTH). `real` marks those tokens in the padded batch."""
        if self.rounded:
            runs = [(count, length) for length, count in Counter(real.sum(1).tolist()).items()]
            for layer in layers:
                x = layer(x, runs)
            return x
        padded = x.new_zeros(*real.shape, WIDTH, dtype=self.precision)
        padded[real] = x.to(self.precision)
        for layer in layers:
            padded = layer(padded, src_key_padding_mask=~real)
        return padded[real].float()


def _load_layer(
    weights: Mapping[str, Tensor], number: int, config: Mapping[str, int]
) -> nn.TransformerEncoderLayer:
    """Build one of torch's layers from a BERT layer's weights."""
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
