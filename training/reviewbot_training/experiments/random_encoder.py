"""Writes an encoder with seeded random weights, for a machine that cannot download the real one."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from sentencepiece import SentencePieceProcessor

from reviewbot.models.encoder import WIDTH
from reviewbot_training.trrgen import learn_subwords

LAYERS, HEADS, FEED_FORWARD, POSITIONS = 12, 12, 1536, 512


def write_random_encoder(folder: Path, texts: Sequence[str]) -> None:
    """It has the real shapes, except that its table has rows only for these texts' subwords."""
    subwords = learn_subwords(texts, 500)
    torch.manual_seed(0)
    rows = {"word": len(SentencePieceProcessor(model_proto=subwords)) + 1}
    rows |= {"position": POSITIONS, "token_type": 2}
    weights = {f"embeddings.{k}_embeddings.weight": torch.randn(n, WIDTH) for k, n in rows.items()}
    linears: dict[str, tuple[int, int]] = {}
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            linears[f"{layer}.attention.{name}"] = WIDTH, WIDTH
        linears[f"{layer}.intermediate.dense"] = FEED_FORWARD, WIDTH
        linears[f"{layer}.output.dense"] = WIDTH, FEED_FORWARD
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    for name, shape in linears.items():
        weights[f"{name}.weight"] = 0.02 * torch.randn(shape)
        weights[f"{name}.bias"] = 0.02 * torch.randn(shape[0])
    for name in norms:
        weights[f"{name}.weight"], weights[f"{name}.bias"] = torch.ones(WIDTH), torch.zeros(WIDTH)
    config = {
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "intermediate_size": FEED_FORWARD,
        "layer_norm_eps": 1e-12,
    }
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "sentencepiece.bpe.model").write_bytes(subwords)
