"""TRRGen in the pipeline: it composes replies from the developer's sentences, and judges others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from reviewbot.arrays import Floats
from reviewbot.drafting.editing import Template, tidy
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.models.bundle import Bundle
from reviewbot.models.decoding import Decoder, padded, sentence_grammar
from reviewbot.models.trrgen import MAX_POSITIONS, Memory, Source
from reviewbot.models.vocabulary import END, GAPS, START

REMEMBERED = 500  # replies, at about 15 kB each


@dataclass(frozen=True)
class Reading:
    """What TRRGen makes of one review."""

    composed: Template  # empty if its reply would not hang together
    surprise: Callable[[Sequence[Template]], Floats]  # at each as the reply, in nats a token


class Writer:
    def __init__(self, bundle: Bundle, voice: Voice) -> None:
        self.bundle = bundle
        grammar = sentence_grammar(map(bundle.vocabulary.sentence, sorted(voice.sentences)))
        self.decoder = Decoder(bundle.model, grammar)
        self.links = {link for template in set(voice.templates) for link in _links(template)}
        self.attended = lru_cache(REMEMBERED)(self._attended)

    @torch.inference_mode()
    def read(self, situations: Sequence[Situation], vectors: Floats) -> list[Reading]:
        memory = self._encode(situations, vectors)
        return [
            Reading(self._coherent(ids), partial(self._surprise, memory, row))
            for row, ids in enumerate(self.decoder.generate(memory))
        ]

    def judge(
        self, situation: Situation, vector: Floats
    ) -> Callable[[Template, Sequence[str]], Floats]:
        """Gives the surprise, in nats, at each of some sentences as the next in a reply."""
        return partial(self._next, self._encode([situation], vector[None]))

    @torch.inference_mode()
    def _next(self, memory: Memory, done: Template, sentences: Sequence[str]) -> Floats:
        model, vocabulary = self.bundle.model, self.bundle.vocabulary
        lead = [*vocabulary.reply(done)[:-1], GAPS[done[-1].gap]] if done else [START]
        rows = padded([(lead + vocabulary.sentence(text))[:MAX_POSITIONS] for text in sentences])
        review = memory.select(torch.zeros(len(rows), dtype=torch.long, device=model.device))
        surprise = model.surprise(review, rows.to(model.device), len(lead) - 1).sum(1)
        return np.asarray(surprise.cpu().numpy(), np.float32)

    @torch.inference_mode()
    def _encode(self, situations: Sequence[Situation], vectors: Floats) -> Memory:
        return self.bundle.model.encode(self.source(situations, vectors))

    def source(self, situations: Sequence[Situation], vectors: Floats) -> Source:
        bundle, count = self.bundle, len(situations)
        source = Source(
            words=padded([bundle.vocabulary.review(s.text) for s in situations]),
            rating=torch.tensor([situation.stars for situation in situations]),
            category=torch.full((count,), bundle.categories.index(bundle.category)),
            vector=torch.from_numpy(vectors),
            age=torch.zeros(count),
        )
        return source.to(bundle.model.device)

    def _coherent(self, ids: Sequence[int]) -> Template:
        template = self.bundle.vocabulary.sentences(ids) if ids[-1] == END else ()
        distinct = len({sentence.text for sentence in template}) == len(template)
        return tidy(template) if distinct and _links(template) <= self.links else ()

    @torch.inference_mode()
    def _surprise(self, memory: Memory, row: int, templates: Sequence[Template]) -> Floats:
        model = self.bundle.model
        states, targets = zip(*map(self.attended, templates), strict=True)
        consulted = model.consult(torch.cat(states)[None], memory.select(slice(row, row + 1)))
        losses = F.cross_entropy(model.logits(consulted[0]), torch.cat(targets), reduction="none")
        sizes = np.array(list(map(len, targets)))
        sums = np.add.reduceat(losses.cpu().numpy(), sizes.cumsum() - sizes)
        return np.asarray(sums / sizes, np.float32)

    def _attended(self, template: Template) -> tuple[Tensor, Tensor]:
        """What is the same for every review: a reply's states, and the token after each."""
        ids = torch.tensor(self.bundle.vocabulary.reply(template), device=self.bundle.model.device)
        return self.bundle.model.attend(ids[None, :-1])[0], ids[1:]


def _links(template: Template) -> set[tuple[str, str]]:
    """Each sentence with the next. A composed reply may use only links that the developer did."""
    return set(pairwise(["", *(sentence.text for sentence in template), ""]))
