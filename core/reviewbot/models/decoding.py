"""Cached decoding: free, or held to sentences that the developer has written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from reviewbot.models.trrgen import Memory, TRRGen
from reviewbot.models.vocabulary import END, GAPS, MAX_REPLY, PAD, START


@dataclass(eq=False)
class Node:
    """A state of a grammar: the tokens that may come next, and where each leads."""

    next: dict[int, "Node"] = field(default_factory=dict)

    @cached_property
    def tokens(self) -> NDArray[np.intp]:
        return np.array(list(self.next))


def sentence_grammar(sentences: Iterable[Sequence[int]]) -> Node:
    """Accepts any run of these whole sentences, and so never a splice of two."""
    root = Node()
    endings = dict.fromkeys([*GAPS.values(), END], root)
    for ids in sentences:
        node = root
        for i in ids:
            node = node.next.setdefault(i, Node())
        node.next.update(endings)
    return root


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (width - len(row))] for row in rows])


@torch.inference_mode()
def generate(model: TRRGen, memory: Memory, grammar: Node | None = None) -> list[list[int]]:
    """The greedy reply for each row, ending in END unless it ran out of room.

    With one decoder layer, a token's key and value depend on no other token. So where the grammar
    leaves no choice the tokens only go into the cache, and the model runs at the forks alone.
    """
    count, device = len(memory.visible), model.device
    replies, nodes = [[START] for _ in range(count)], [grammar] * count
    cache, cached = model.new_cache(count, MAX_REPLY), [0] * count
    active = list(range(count))
    while active:
        new = [
            (n, p, replies[r][p])
            for n, r in enumerate(active)
            for p in range(cached[r], len(replies[r]))
        ]
        lengths = [len(replies[row]) for row in active]
        states = model.step(memory, cache, torch.tensor(new, device=device), lengths)
        for row, length, token in zip(
            active, lengths, _best(model, states, [nodes[r] for r in active]), strict=True
        ):
            cached[row] = length
            nodes[row] = _advance(replies[row], token, nodes[row])
        going = [
            n
            for n, r in enumerate(active)
            if replies[r][-1] != END and len(replies[r]) <= MAX_REPLY
        ]
        if len(going) < len(active):
            rows = torch.tensor(going, dtype=torch.long, device=device)
            kept = cache[:, rows, :, : max(lengths)]
            memory, cache = memory.select(rows), cache[:, : len(going)]
            cache[:, :, :, : max(lengths)] = kept
            active = [active[n] for n in going]
    return [reply[1 : MAX_REPLY + 1] for reply in replies]


def _best(model: TRRGen, states: Tensor, nodes: Sequence[Node | None]) -> list[int]:
    return [
        int(node.tokens[scores[node.tokens].argmax()] if node else scores.argmax())
        for node, scores in zip(nodes, model.logits(states).cpu().numpy(), strict=True)
    ]


def _advance(reply: list[int], token: int, node: Node | None) -> Node | None:
    """Adds the token, and all that must follow it."""
    reply.append(token)
    node = node and node.next[token]
    while node and len(node.next) == 1 and reply[-1] != END:
        ((token, node),) = node.next.items()
        reply.append(token)
    return node
