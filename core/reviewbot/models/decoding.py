"""Greedy decoding: free, or held to sentences that the developer has written."""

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

MAX_FORKS = 5000  # about 2 kB each; past this they are all forgotten
# The forks that a pass tries for a row, and over all rows. More save passes, and waste more work.
DEPTH, PASS = 12, 192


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
    grid = np.full((len(rows), max(map(len, rows))), PAD, np.int64)
    for line, row in zip(grid, rows, strict=True):
        line[: len(row)] = row
    return torch.from_numpy(grid)


@dataclass(eq=False)
class Fork:
    """The start of a reply, up to where the model has a choice or the reply is over."""

    ids: list[int]
    node: Node | None
    state: Tensor = field(init=False)
    ways: dict[int, "Fork"] = field(default_factory=dict)
    usual: "Fork | None" = None  # the way that most replies took
    visits: int = 0

    @property
    def over(self) -> bool:
        return self.ids[-1] == END or len(self.ids) > MAX_REPLY

    def guesses(self, count: int) -> list["Fork"]:
        """Itself and the forks that usually follow, with the last repeated to make up the count."""
        path = [self]
        while len(path) < count:
            usual = path[-1].usual
            path.append(usual if usual and not usual.over else path[-1])
        return path

    def after(self, token: int) -> "Fork":
        """Adds the token, and all that must follow it."""
        ids, node = [*self.ids, token], self.node and self.node.next[token]
        while node and len(node.next) == 1 and ids[-1] != END:
            ((token, node),) = node.next.items()
            ids.append(token)
        return Fork(ids, node)


class Decoder:
    """Gives the replies that a full pass for every token would, in far fewer passes.

    With one decoder layer, self-attention sees nothing of the review, so its result at a fork is
    kept for all later reviews. Each pass also tries the forks that usually follow, and keeps them
    for as long as the model agrees.
    """

    def __init__(self, model: TRRGen, grammar: Node | None = None) -> None:
        self.model, self.grammar = model, grammar
        self.words: Floats = model.words.weight.detach().cpu().numpy()
        self._forget()

    def _forget(self) -> None:
        self.root, self.known = Fork([START], self.grammar), 0
        self._learn([self.root])

    @torch.inference_mode()
    def generate(self, memory: Memory) -> list[list[int]]:
        """The reply for each row, ending in END unless it ran out of room."""
        if self.known > MAX_FORKS:
            self._forget()
        forks = [self.root] * len(memory.visible)
        rows = list(range(len(forks)))
        while rows:
            depth = min(DEPTH, 1 + PASS // len(rows))
            paths = [forks[row].guesses(depth) for row in rows]
            states = torch.stack([fork.state for path in paths for fork in path])
            states = self.model.attend_to_review(states.unflatten(0, (len(rows), -1)), memory)
            for row, path, each in zip(rows, paths, states.cpu().numpy(), strict=True):
                forks[row] = self._follow(path, each)
            going = [place for place, row in enumerate(rows) if not forks[row].over]
            if 0 < len(going) < len(rows):
                memory = memory.select(torch.tensor(going, device=self.model.device))
            rows = [rows[place] for place in going]
            if new := [f for f in dict.fromkeys(forks[r] for r in rows) if not hasattr(f, "state")]:
                self._learn(new)
        return [fork.ids[1 : MAX_REPLY + 1] for fork in forks]

    @torch.inference_mode()
    def _learn(self, forks: Sequence[Fork]) -> None:
        ids = padded([fork.ids for fork in forks]).to(self.model.device)
        ends = torch.tensor([[len(fork.ids) - 1] for fork in forks], device=ids.device)
        for fork, state in zip(forks, self.model.attend_at(ids, ends), strict=True):
            fork.state = state
        self.known += len(forks)

    def _follow(self, path: Sequence[Fork], states: Floats) -> Fork:
        """Where the model's choices lead, as far as the path guessed them."""
        fork = path[0]
        for guess, state in zip(path, states, strict=True):
            if guess is not fork:
                break
            if (token := self._best(state, fork.node)) not in fork.ways:
                fork.ways[token] = fork.after(token)
            fork = fork.ways[token]
            fork.visits += 1
            if not guess.usual or fork.visits >= guess.usual.visits:
                guess.usual = fork
        return fork

    def _best(self, state: Floats, node: Node | None) -> int:
        if not node:
            return int((self.words @ state).argmax())
        return int(node.tokens[self.words.take(node.tokens, 0).dot(state).argmax()])
