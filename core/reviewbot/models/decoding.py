"""Greedy decoding for TRRGen, optionally limited to sentences that the developer has written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from reviewbot.models.arrays import Floats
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
    """Build a grammar that accepts any sequence of these sentences, but no mix of two."""
    root = Node()
    endings = dict.fromkeys([*GAPS.values(), END], root)
    for ids in sentences:
        node = root
        for i in ids:
            node = node.next.setdefault(i, Node())
        node.next.update(endings)
    return root


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    """Pad lists of ids to one (rows, longest) tensor."""
    grid = np.full((len(rows), max(map(len, rows))), PAD, np.int64)
    for line, row in zip(grid, rows, strict=True):
        line[: len(row)] = row
    return torch.from_numpy(grid)


@dataclass
class Hypothesis:
    """A reply so far, and its state in the grammar if there is one."""

    ids: list[int]
    node: Node | None

    @property
    def finished(self) -> bool:
        return self.ids[-1] == END or len(self.ids) > MAX_REPLY

    def extend(self, logits: Floats) -> None:
        """Add the likeliest allowed token, then each token that the grammar forces after it."""
        if self.node is None:
            self.ids.append(int(logits.argmax()))
            return
        token = int(self.node.tokens[logits[self.node.tokens].argmax()])
        self.ids.append(token)
        self.node = self.node.next[token]
        while len(self.node.next) == 1 and not self.finished:
            ((token, self.node),) = self.node.next.items()
            self.ids.append(token)


class Decoder:
    """Runs the model only where a reply has a choice of tokens."""

    def __init__(self, model: TRRGen, grammar: Node | None = None) -> None:
        self.model, self.grammar = model, grammar

    @torch.inference_mode()
    def generate(self, memory: Memory) -> list[list[int]]:
        """Write a reply for each review. It ends in END unless it was cut at MAX_REPLY."""
        replies = [Hypothesis([START], self.grammar) for _ in range(len(memory.visible))]
        active = replies
        while active:
            for reply, logits in zip(active, self._next_logits(active, memory), strict=True):
                reply.extend(logits)
            rows = [row for row, reply in enumerate(active) if not reply.finished]
            if 0 < len(rows) < len(active):
                memory = memory.select(torch.tensor(rows, device=self.model.device))
            active = [active[row] for row in rows]
        return [reply.ids[1:] for reply in replies]

    def _next_logits(self, replies: Sequence[Hypothesis], memory: Memory) -> Floats:
        model = self.model
        ids = padded([reply.ids for reply in replies]).to(model.device)
        last = torch.tensor([len(reply.ids) - 1 for reply in replies], device=model.device)
        states = model.attend_to_review(model.attend_at(ids, last), memory)
        return model.logits(states[:, 0]).cpu().numpy()
