"""Review vectors from a multilingual MiniLM.

Its weights go into torch's own Transformer layers: importing `transformers` would add three
seconds to every command.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn
from torch.nn import functional as F

from reviewbot.merging import digest
from reviewbot.models.encoder_files import REPOSITORY
from reviewbot.reviews import Progress, quietly
from reviewbot.store import Store

Floats = NDArray[np.float32]

WIDTH = 384
MAX_TOKENS = 128
START, END, UNKNOWN = 0, 2, 3
BATCH = 32
BERT_NAMES = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


class Encoder:
    def __init__(self, folder: Path, device: torch.device) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.device = device
        subwords = (folder / "sentencepiece.bpe.model").read_bytes()
        self.pieces = SentencePieceProcessor(model_proto=subwords)
        self.weights = load_file(folder / "model.safetensors", device=str(device))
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

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], progress: Progress = quietly) -> Floats:
        """(texts, WIDTH) unit vectors."""
        ids = [self._ids(text) for text in texts]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))  # like lengths pad least
        vectors = np.zeros((len(ids), WIDTH), np.float32)
        for start in range(0, len(ids), BATCH):
            batch = order[start : start + BATCH]
            vectors[batch] = self._pooled([ids[i] for i in batch]).cpu().numpy()
            progress("Reading reviews", start + len(batch), len(ids))
        return vectors

    def _ids(self, text: str) -> Tensor:
        """The model numbers its pieces one higher than SentencePiece, whose 0 is unknown."""
        pieces = self.pieces.encode(text)[: MAX_TOKENS - 2]
        return torch.tensor([START, *(piece + 1 if piece else UNKNOWN for piece in pieces), END])

    def _pooled(self, rows: list[Tensor]) -> Tensor:
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(self.device)
        padding = ids < 0
        x = F.layer_norm(
            self.weights["embeddings.word_embeddings.weight"][ids]
            + self.weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self.weights["embeddings.token_type_embeddings.weight"][0],
            (WIDTH,),
            self.weights["embeddings.LayerNorm.weight"],
            self.weights["embeddings.LayerNorm.bias"],
            self.epsilon,
        )
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=padding)
        return F.normalize(x.masked_fill(padding[..., None], 0).sum(1), dim=-1)

    def encode_once(
        self, texts: Sequence[str], store: Store, progress: Progress = quietly
    ) -> Floats:
        """Like `encode`, but each text's vector is kept in the store."""
        digests = {text: digest(REPOSITORY, text) for text in texts}
        kept = store.vectors(digests.values())
        if new := [text for text, key in digests.items() if key not in kept]:
            vectors = zip(new, self.encode(new, progress).astype("<f2"), strict=True)
            fresh = {digests[text]: vector.tobytes() for text, vector in vectors}
            store.keep_vectors(fresh)
            kept |= fresh
        packed = b"".join(kept[digests[text]] for text in texts)
        return np.frombuffer(packed, "<f2").reshape(-1, WIDTH).astype(np.float32)
