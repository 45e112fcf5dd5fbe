"""Candidates that TRRGen composes from the developer's sentences, and its scores for others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from reviewbot.drafting.voice import Voice
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle
from reviewbot.models.decoding import Decoder, padded, sentence_grammar
from reviewbot.models.trrgen import MAX_POSITIONS, Memory, Source
from reviewbot.models.vocabulary import END, GAPS, START
from reviewbot.text.editing import tidy
from reviewbot.text.sentences import Sentences, adjacent
from reviewbot.triage.analysis import Analysis, embeddings_of, vectors_of

CACHED_REPLIES = 500  # at about 15 kB each

NextSentenceLosses = Callable[[Sentences, Sequence[str]], Floats]
"""Gives the loss, in nats, of each sentence as the next one after the start of a reply."""


@dataclass(frozen=True)
class Composition:
    """What the app's TRRGen makes of one review."""

    reply: Sentences  # empty if it is incoherent
    token_losses: Callable[[Sequence[Sentences]], Floats]  # the mean for each of other replies


class Writer:
    def __init__(self, bundle: Bundle, voice: Voice) -> None:
        self.bundle = bundle
        grammar = sentence_grammar(map(bundle.vocabulary.sentence, sorted(voice.sentences)))
        self.decoder = Decoder(bundle.model, grammar)
        # TRRGen may only join sentences that the developer joined.
        self.joined = {pair for reply in set(voice.replies) for pair in adjacent(reply)}
        self.states = lru_cache(CACHED_REPLIES)(self._states)

    @torch.inference_mode()
    def write(self, analyses: Sequence[Analysis]) -> list[Composition]:
        memory = self._encode(analyses)
        return [
            Composition(self._coherent(ids), partial(self._token_losses, memory, row))
            for row, ids in enumerate(self.decoder.generate(memory))
        ]

    def next_sentence_losses(self, analysis: Analysis) -> NextSentenceLosses:
        return partial(self._next_sentence_losses, self._encode([analysis]))

    @torch.inference_mode()
    def _encode(self, analyses: Sequence[Analysis]) -> Memory:
        bundle, count = self.bundle, len(analyses)
        source = Source(
            words=padded([bundle.vocabulary.review(each.review.clipped) for each in analyses]),
            rating=torch.tensor([analysis.meant_rating for analysis in analyses]),
            category=torch.full((count,), bundle.categories.index(bundle.category)),
            vector=torch.from_numpy(vectors_of(embeddings_of(analyses))),
            age=torch.zeros(count),
        )
        return bundle.model.encode(source.to(bundle.model.device))

    def _coherent(self, ids: Sequence[int]) -> Sentences:
        reply = self.bundle.vocabulary.sentences(ids) if ids[-1] == END else ()
        distinct = len({sentence.text for sentence in reply}) == len(reply)
        return tidy(reply) if distinct and self.joined.issuperset(adjacent(reply)) else ()

    @torch.inference_mode()
    def _next_sentence_losses(
        self, memory: Memory, done: Sentences, sentences: Sequence[str]
    ) -> Floats:
        model, vocabulary = self.bundle.model, self.bundle.vocabulary
        start = [*vocabulary.reply(done)[:-1], GAPS[done[-1].gap]] if done else [START]
        rows = padded([(start + vocabulary.sentence(text))[:MAX_POSITIONS] for text in sentences])
        review = memory.select(torch.zeros(len(rows), dtype=torch.long, device=model.device))
        losses = model.token_loss(review, rows.to(model.device), len(start) - 1).sum(1)
        return np.asarray(losses.cpu().numpy(), np.float32)

    @torch.inference_mode()
    def _token_losses(self, memory: Memory, row: int, replies: Sequence[Sentences]) -> Floats:
        model = self.bundle.model
        states, targets = zip(*map(self.states, replies), strict=True)
        review = memory.select(slice(row, row + 1))
        logits = model.logits(model.attend_to_review(torch.cat(states)[None], review)[0])
        losses = F.cross_entropy(logits, torch.cat(targets), reduction="none")
        sizes = np.array(list(map(len, targets)))
        sums = np.add.reduceat(losses.cpu().numpy(), sizes.cumsum() - sizes)
        return np.asarray(sums / sizes, np.float32)

    def _states(self, reply: Sentences) -> tuple[Tensor, Tensor]:
        """Return what is the same for every review: a reply's states, and the token after each."""
        ids = torch.tensor(self.bundle.vocabulary.reply(reply), device=self.bundle.model.device)
        return self.bundle.model.attend(ids[None, :-1])[0], ids[1:]
