"""Review vectors from a multilingual MiniLM.

Its weights go into torch's own Transformer layers: importing `transformers` would add three
seconds to every command.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Progress, quietly

Floats = NDArray[np.float32]

WIDTH = 384
MAX_TOKENS = 128
START, END, UNKNOWN = 0, 2, 3
BATCH = 32
TELLING_LAYER = 9  # later ones blur single words into the sentence's gist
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
    def __init__(self, folder: Path, device: torch.device) -> None:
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
        self.weights = {name: part.to(device) for name, part in weights.items()}
        self.table = self.weights["embeddings.word_embeddings.weight"]
        self.epsilon = config["layer_norm_eps"]
        self.layers = [self._layer(n, config) for n in range(config["num_hidden_layers"])]

    def _layer(self, number: int, config: Mapping[str, int]) -> nn.Module:
        layer = nn.TransformerEncoderLayer(
            WIDTH,
            config["num_attention_heads"],
            config["intermediate_size"],
            activation="gelu",
            layer_norm_eps=self.epsilon,
            batch_first=True,
            device="meta",
        )
        prefix, state = f"encoder.layer.{number}", {}
        for kind in ("weight", "bias"):
            for ours, theirs in BERT_NAMES.items():
                state[f"{ours}.{kind}"] = self.weights[f"{prefix}.{theirs}.{kind}"]
            parts = (f"{prefix}.attention.self.{p}.{kind}" for p in ("query", "key", "value"))
            state[f"self_attn.in_proj_{kind}"] = torch.cat([self.weights[part] for part in parts])
        layer.load_state_dict(state, assign=True)
        return layer.eval()

    def encode(self, texts: Sequence[str], progress: Progress = quietly) -> Floats:
        """(texts, WIDTH) unit vectors."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for places, encoded in self.batches(texts, progress):
            vectors[places] = encoded.vectors.cpu().numpy()
        return vectors

    def batches(
        self, texts: Sequence[str], progress: Progress = quietly
    ) -> Iterator[tuple[list[int], Encoded]]:
        """Each batch, with the places of its texts."""
        ids = [self._ids(text) for text in texts]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))  # like lengths pad least
        for start in range(0, len(ids), BATCH):
            places = order[start : start + BATCH]
            yield places, self._encoded([ids[i] for i in places])
            progress("Reading reviews", start + len(places), len(ids))

    def _ids(self, text: str) -> Tensor:
        return torch.tensor([START, *piece_ids(self.pieces, text)[: MAX_TOKENS - 2], END])

    @torch.no_grad()
    def _encoded(self, rows: list[Tensor]) -> Encoded:
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(self.device)
        padding = ids < 0
        x = F.layer_norm(
            self.table[ids]
            + self.weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self.weights["embeddings.token_type_embeddings.weight"][0],
            (WIDTH,),
            self.weights["embeddings.LayerNorm.weight"],
            self.weights["embeddings.LayerNorm.bias"],
            self.epsilon,
        )
        states = [x[~padding]]
        for number, layer in enumerate(self.layers, 1):
            x = layer(x, src_key_padding_mask=padding)
            if number == TELLING_LAYER:
                states.append(x[~padding])
        vectors = F.normalize(x.masked_fill(padding[..., None], 0).sum(1), dim=-1)
        return Encoded(vectors, torch.cat(states, 1), (~padding).sum(1))
