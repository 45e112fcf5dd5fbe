"""What the models make of past reviews, kept in the store so that it is worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewbot.arrays import Floats
from reviewbot.models.encoder import WIDTH
from reviewbot.models.reader import SUBJECTS
from reviewbot.reviews import Pair, Progress, digest, quietly
from reviewbot.store import Store
from reviewbot.triage.examiner import Examiner
from reviewbot.triage.findings import Finding


@dataclass(frozen=True)
class Meanings:
    vectors: Floats  # (reviews, WIDTH)
    subjects: Floats  # (reviews, subjects), the chance of each

    def __getitem__(self, rows: slice | list[int]) -> "Meanings":
        return Meanings(self.vectors[rows], self.subjects[rows])

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> "Meanings":
        return cls(np.array([f.vector for f in findings]), np.array([f.subjects for f in findings]))


def remembered(
    examiner: Examiner, pairs: Sequence[Pair], store: Store, progress: Progress = quietly
) -> Meanings:
    edition = digest(examiner.reader.out.bias.tolist())
    keys = [digest(edition, pair.review.rating, pair.review.text) for pair in pairs]
    kept = store.vectors(keys)
    if new := {key: pair.review for key, pair in zip(keys, pairs, strict=True) if key not in kept}:
        vectors, subjects, _ = examiner.reader.read(examiner.encoder, [*new.values()], progress)
        rows = np.hstack([vectors, subjects]).astype("<f2")
        fresh = {key: row.tobytes() for key, row in zip(new, rows, strict=True)}
        store.keep_vectors(fresh)
        kept |= fresh
    rows = np.frombuffer(b"".join(map(kept.__getitem__, keys)), "<f2")
    both = rows.reshape(-1, WIDTH + len(SUBJECTS)).astype(np.float32)
    return Meanings(both[:, :WIDTH], both[:, WIDTH:])
