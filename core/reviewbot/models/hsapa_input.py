"""HSAPA's input: reviews as sentences of words, each word a bag of the encoder's pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Self

import numpy as np
import regex
import torch
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor
from torch import Tensor

from reviewbot.models.encoder import UNKNOWN, PieceTable, piece_ids
from reviewbot.text.sentences import STOPS

MAX_WORDS = 300
MAX_SENTENCE = 40  # words; a longer one is cut in two
MAX_PIECES = 8  # of a word

# Scripts with no spaces are cut where the script changes, and into short runs.
WORD = regex.compile(
    r"\p{Han}{1,3}|\p{Hiragana}{1,4}|[\p{Katakana}ー]+|(?:(?=[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\X){1,4}"
    r"|(?:[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]|(?<=\w)['’](?=\w))+|[.!?]+|(?=\S)\X",
    regex.VERSION1,
)

Ints = NDArray[np.int32]


@dataclass(frozen=True)
class Passage:
    pieces: Ints
    word_sizes: Ints
    sentence_sizes: Ints
    characters: int


def word_spans(text: str) -> list[tuple[int, int]]:
    """Find the start and end of each word that HSAPA reads."""
    return [found.span() for found in islice(WORD.finditer(text), MAX_WORDS)]


class Cutter:
    def __init__(self, pieces: SentencePieceProcessor) -> None:
        self.ids = lru_cache(200_000)(
            lambda word: piece_ids(pieces, word)[:MAX_PIECES] or [UNKNOWN]
        )

    def cut(self, text: str) -> Passage:
        """Cut a text into sentences, words and pieces. An empty text gets one unknown word."""
        spans = word_spans(text) or [(0, 0)]
        sizes, last = [0], 0
        for start, end in spans:
            ended = sizes[-1] and (text[last - 1] in STOPS or "\n" in text[last:start])
            if ended or sizes[-1] == MAX_SENTENCE:
                sizes.append(0)
            sizes[-1] += 1
            last = end
        words = [self.ids(text[start:end]) for start, end in spans]
        return Passage(
            np.array(list(chain(*words)), np.int32),
            np.array(list(map(len, words)), np.int32),
            np.array(sizes, np.int32),
            len(text),
        )


@dataclass(frozen=True)
class Passages:
    """A batch, unpadded. The sizes stay on the CPU, where torch's LSTM wants them."""

    words: Tensor  # (all words, the encoder's width)
    sentence_sizes: Tensor  # (all sentences,)
    sentence_counts: Tensor  # (batch,)
    word_counts: Tensor  # (batch,)
    characters: Tensor  # (batch,)

    @classmethod
    def of(cls, passages: Sequence[Passage], table: PieceTable) -> Self:
        """Batch passages. A word is the mean of its pieces' vectors, where the paper has GloVe."""
        pieces = torch.from_numpy(np.concatenate([p.pieces for p in passages]))
        sizes = torch.from_numpy(np.concatenate([p.word_sizes for p in passages]))
        starts = sizes.cumsum(0, dtype=torch.int32) - sizes
        indices = torch.arange(len(pieces), dtype=torch.int32, device=table.device)
        return cls(
            torch.nn.functional.embedding_bag(indices, table[pieces], starts.to(table.device)),
            torch.from_numpy(np.concatenate([p.sentence_sizes for p in passages])).long(),
            torch.tensor([len(p.sentence_sizes) for p in passages]),
            torch.tensor([len(p.word_sizes) for p in passages]),
            torch.tensor([p.characters for p in passages], device=table.device),
        )
