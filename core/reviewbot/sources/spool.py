"""Holds a file's reviews on disk, so that a million take no more memory than a thousand."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice

from reviewbot.reviews import Review

CHUNK = 1000


class Spool:
    def __init__(self, reviews: Iterable[Review]) -> None:
        self.file = tempfile.SpooledTemporaryFile(200_000)  # noqa: SIM115 (it closes with the spool)
        weakref.finalize(self, self.file.close)
        self.starts: list[int] = []
        self.count, rest = 0, iter(reviews)
        while chunk := list(islice(rest, CHUNK)):
            self.starts.append(self.file.tell())
            self.count += len(chunk)
            pickle.dump(chunk, self.file)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Review]:
        for start in self.starts:
            self.file.seek(start)
            yield from pickle.load(self.file)
