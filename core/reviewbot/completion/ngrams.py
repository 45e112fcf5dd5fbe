"""An n-gram model of past replies, in which each reply's weight can change with the review."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from reviewbot.arrays import Floats
from reviewbot.drafting.editing import Template
from reviewbot.text.phrases import fold

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
UNIT = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
ENDING = regex.compile(r"[.!?。！？\p{So}]\W*$")
START = 0
ORDERS = (1, 2, 3, 4, 6, 10, 18)  # the lengths of context that are blended
# How much a context's own counts are doubted, for each word that has followed it.
DOUBT = 3.0
# After a sentence, or a word seen fewer than RARE times, any of the latest words may come.
RARE, LATEST, WIDE = 3, 3000, 0.6
KINSHIP = 6.0  # how strongly a reply that shares the typed words is preferred

Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Guess:
    chances: Floats  # of each word; what is missing from 1 is for words never seen here
    places: Ints  # where in past replies such a word came next
    shares: Floats  # each place's part in its word's chance


def _units(sentence: str) -> list[tuple[str, int]]:
    return [(found[0], found.start()) for found in UNIT.finditer(sentence)]


class Ngrams:
    """Each place in the replies has a word, its key for matching, its sentence and its reply."""

    def __init__(self, replies: Sequence[Template]) -> None:
        self.sentences = list(dict.fromkeys(s.text for reply in replies for s in reply))
        self.numbers = {text: number for number, text in enumerate(self.sentences)}
        ids, rows, units = {"": START}, [], cache(_units)
        for number, reply in enumerate(replies):
            rows.append((START, 0, 0, number))
            rows += [
                (ids.setdefault(word, len(ids)), self.numbers[sentence.text], offset, number)
                for sentence in reply
                for word, offset in units(sentence.text)
            ]
        rows.append((START, 0, 0, 0))
        self.word, self.sentence, self.offset, self.reply = np.array(rows, np.intp).T.copy()
        self.words = list(ids)
        self.keys = {key: n for n, key in enumerate(dict.fromkeys(map(fold, self.words)))}
        self.key = np.array([self.keys[fold(word)] for word in self.words])[self.word]
        self.by_key = np.argsort(self.key[:-1], kind="stable")
        self.bounds = np.searchsorted(self.key[self.by_key], np.arange(len(self.keys) + 1))
        self.count = len(replies)
        spoken = np.flatnonzero(self.word != START)
        self.openings, self.latest = spoken[self.offset[spoken] == 0][-LATEST:], spoken[-LATEST:]

    def _places(self, key: int) -> Ints:
        return self.by_key[self.bounds[key] : self.bounds[key + 1]] if key >= 0 else self.by_key[:0]

    def kinship(self, typed: Sequence[str]) -> Floats:
        """A factor for each reply, by the share of the typed words that it has too."""
        shared, total = np.zeros(self.count, np.float32), 1.0
        for key in {self.keys.get(fold(word), -1) for word in typed} - {-1}:
            replies = self.reply[self._places(key)]
            rarity = max(0.0, np.log(self.count / len(replies)))
            shared[replies] += rarity
            total += rarity
        return np.exp(KINSHIP * (shared / total - 1), dtype=np.float32)

    def guess(self, typed: Sequence[str], weights: Floats, said: Sequence[int] = ()) -> Guess:
        """`weights` has one for each reply. The sentences in `said` do not begin again."""
        context = [START, *(self.keys.get(fold(word), -1) for word in typed)][::-1]
        places = self._places(context[0]) + 1
        ended = bool(typed) and ENDING.search(typed[-1]) is not None
        if wide := ended or len(places) < RARE:
            places = np.union1d(places, self.openings if ended else self.latest)
        places = places[~(np.isin(self.sentence[places], said) & (self.offset[places] == 0))]
        weight, shares = weights[self.reply[places]], np.zeros(len(places), np.float32)
        alive = np.arange(len(places))
        if wide and len(places):
            shares += WIDE * weight / weight.sum()
        for length, key in enumerate(context[: ORDERS[-1]], 1):
            alive = alive[self.key[np.maximum(places[alive] - length, 0)] == key]
            if not len(alive):
                break
            if length in ORDERS or length == len(context):
                kinds = np.count_nonzero(np.bincount(self.word[places[alive]]))
                trust = len(alive) / (len(alive) + DOUBT * kinds)
                shares *= 1 - trust
                shares[alive] += trust * weight[alive] / weight[alive].sum()
        chances = np.bincount(self.word[places], shares, len(self.words)).astype(np.float32)
        return Guess(chances, places, shares)
