"""Cached decoding: free, or held to sentences that the developer has written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from reviewbot.models.trrgen import Memory, TRRGen
from reviewbot.models.vocabulary import END, GAPS, MAX_REPLY, PAD, START


@dataclass(eq=False)
class Node:
    """A state of a grammar: the tokens that may come next, and where each leads."""

    next: dict[int, "Node"] = field(default_factory=dict)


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
    """The greedy reply for each row, ending in END unless it ran out of room."""
    count = len(memory.visible)
    replies: list[list[int]] = [[] for _ in range(count)]
    active, nodes = list(range(count)), [grammar] * count
    cache, chosen = model.new_cache(count, MAX_REPLY), [START] * count
    for place in range(MAX_REPLY):
        logits = model.step(memory, cache, torch.tensor(chosen, device=model.device), place)
        chosen = []
        for row, scores in zip(active, logits.cpu().numpy(), strict=True):
            if node := nodes[row]:
                allowed = list(node.next)
                token = allowed[int(scores[allowed].argmax())]
                nodes[row] = node.next[token]
            else:
                token = int(scores.argmax())
            chosen.append(token)
            replies[row].append(token)
        if END in chosen:
            going = [i for i, token in enumerate(chosen) if token != END]
            if not going:
                break
            rows = torch.tensor(going, device=model.device)
            memory, cache = memory.select(rows), cache[:, rows]
            active, chosen = [active[i] for i in going], [chosen[i] for i in going]
    return replies
