"""The kinds of sentence in a past reply. A sentence's kind decides whether it may be said again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the guard is also used where NumPy is not loaded
    from reviewbot.models.arrays import Floats

# The encoder's languages. In any other, the classifier's answer is a guess.
READABLE = frozenset(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "  # noqa: SIM905
    "ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh".split()
)


class Kind(IntEnum):
    """benchmarks/labels/README.md defines each. The shipped weights depend on this order."""

    COURTESY = 0
    NEXT_STEP = 1
    ANSWER = 2
    ASSUMPTION = 3
    FRAGMENT = 4
    STATUS = 5  # this and the rest are never reused
    ONE_CUSTOMER = 6
    PROMOTION = 7
    PLEA = 8
    SIGNATURE = 9


@dataclass(frozen=True, eq=False)
class Classified:
    """What the models found in one sentence."""

    kinds: "Floats"  # the probability of each `Kind`
    has_name: float  # the probability that it names a reviewer
    vector: "Floats"

    @classmethod
    def of(cls, row: "Floats") -> "Classified":
        return cls(row[: len(Kind)], float(row[len(Kind)]), row[len(Kind) + 1 :])

    @property
    def never_reused(self) -> float:
        return float(self.kinds[Kind.STATUS :].sum())

    @property
    def worst_kind(self) -> Kind:
        """Return the likeliest of the kinds that are never reused."""
        return Kind(Kind.STATUS + int(self.kinds[Kind.STATUS :].argmax()))


Classify = Callable[[Sequence[str]], list[Classified]]
