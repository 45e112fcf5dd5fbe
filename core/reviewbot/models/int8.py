"""A Transformer layer whose matrix products run on 8-bit integers, for CPUs that are quick at it.

Each token is scaled by itself and nothing is padded, so a text's result does not depend on which
others share its batch.
"""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PEAK = 127


def pays_on(device: torch.device) -> bool:
    """torch multiplies integers quickly only with AVX-512 VNNI."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and the (rows, 1) scales that bring them back."""
    scales = rows.abs().amax(1, keepdim=True).div_(PEAK)
    return (rows / scales).round_().to(torch.int8), scales


class Int8Linear:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        integers, scales = _rounded(weight)
        self.integers, self.scales, self.bias = integers.T.contiguous(), scales.T, bias.clone()

    def __call__(self, x: Tensor) -> Tensor:
        integers, scales = _rounded(x)
        y = torch._int_mm(integers, self.integers).float().mul_(scales)
        return torch.addcmul(self.bias, y, self.scales, out=y)


class Int8Layer:
    """Stands in for a post-norm layer with GELU, and keeps none of that layer's memory."""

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
        """`x` is (all tokens, width). `runs` has the count and length of each run of equally long
        texts in it."""
        parts = self.project(x).split([count * length for count, length in runs])
        heard = [self._attend(part, *run) for part, run in zip(parts, runs, strict=True)]
        x = self.norm1(self.out(torch.cat(heard)).add_(x))
        normed: Tensor = self.norm2(self.down(F.gelu(self.up(x))).add_(x))
        return normed

    def _attend(self, projected: Tensor, count: int, length: int) -> Tensor:
        query, keys, values = projected.view(count, length, 3, self.heads, -1).permute(
            2, 0, 3, 1, 4
        )
        heard = F.scaled_dot_product_attention(query, keys, values)
        return heard.transpose(1, 2).reshape(count * length, -1)
