"""A Transformer layer whose matrix products run on 8-bit integers, on CPUs where that is fast.

Each token is scaled by itself and nothing is padded, so a text's result does not depend on which
others share its batch. torch's dynamic quantisation is deprecated and lacks that property, and
torchao's is slower.
"""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

INT8_MAX = 127


def int8_is_faster(device: torch.device) -> bool:
    """Check for AVX-512 VNNI, without which torch multiplies integers slowly."""
    # The public `get_capabilities` would need a far newer torch than anything else here does.
    has_vnni = getattr(torch.cpu, "_is_vnni_supported", None)
    return device.type == "cpu" and has_vnni is not None and bool(has_vnni())


def _quantize(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Round each row to 8-bit integers, and return them with their (rows, 1) scales."""
    scales = rows.abs().amax(1, keepdim=True).div_(INT8_MAX)
    return (rows / scales).round_().to(torch.int8), scales


class Int8Linear:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        integers, scales = _quantize(weight)
        self.integers, self.scales, self.bias = integers.T.contiguous(), scales.T, bias.clone()

    def __call__(self, x: Tensor) -> Tensor:
        integers, scales = _quantize(x)
        y = torch._int_mm(integers, self.integers).float().mul_(scales)
        return torch.addcmul(self.bias, y, self.scales, out=y)


class Int8Layer:
    """Replaces a post-norm layer with GELU. It copies what it needs, so the layer is freed."""

    @torch.no_grad()
    def __init__(self, layer: nn.TransformerEncoderLayer) -> None:
        attention = layer.self_attn
        self.heads = attention.num_heads
        self.norm1, self.norm2 = copy.deepcopy(layer.norm1), copy.deepcopy(layer.norm2)
        self.project = Int8Linear(attention.in_proj_weight, attention.in_proj_bias)
        self.out, self.up, self.down = (
            Int8Linear(part.weight, part.bias)
            for part in (attention.out_proj, layer.linear1, layer.linear2)
        )

    def __call__(self, x: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
        """Run the layer on (all tokens, width).

        `runs` has the count and the length of each run of equally long texts.
        """
        parts = self.project(x).split([count * length for count, length in runs])
        attended = [self._attend(part, *run) for part, run in zip(parts, runs, strict=True)]
        x = self.norm1(self.out(torch.cat(attended)).add_(x))
        normed: Tensor = self.norm2(self.down(F.gelu(self.up(x))).add_(x))
        return normed

    def _attend(self, projected: Tensor, count: int, length: int) -> Tensor:
        query, keys, values = projected.view(count, length, 3, self.heads, -1).permute(
            2, 0, 3, 1, 4
        )
        attended = F.scaled_dot_product_attention(query, keys, values)
        return attended.transpose(1, 2).reshape(count * length, -1)
