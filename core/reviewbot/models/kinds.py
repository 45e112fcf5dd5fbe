"""The kinds of sentence in a past reply. A sentence's kind decides whether it may be said again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

from reviewbot.text.traits import Trait

if TYPE_CHECKING:  # the guard is also used where NumPy is not loaded
    from reviewbot.models.arrays import Floats

# The encoder's languages. In any other, the classifier's answer is a guess.
READABLE = frozenset(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "  # noqa: SIM905
    "ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh".split()
)

# What a sentence may do, whatever its kind. The shipped weights depend on this order.
ACTS = (
    *(Trait.CONTACT_US, Trait.UPDATE, Trait.REINSTALL, Trait.RESTART, Trait.ASK_DEVICE),
    *(Trait.ASK_ERROR, Trait.ASK_WHAT, Trait.CHEER, Trait.REGRET, Trait.AWAIT),
)
ACT_FROM = 0.4  # lower leaves out more sentences that would have been fine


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
    acts: "Floats"  # the probability of each of `ACTS`
    vector: "Floats"

    @classmethod
    def of(cls, row: "Floats") -> "Classified":
        name, end = len(Kind), len(Kind) + 1 + len(ACTS)
        return cls(row[:name], float(row[name]), row[name + 1 : end], row[end:])

    @cached_property
    def traits(self) -> Trait:
        return Trait(sum(a.value for a, p in zip(ACTS, self.acts, strict=True) if p >= ACT_FROM))

    @property
    def never_reused(self) -> float:
        return float(self.kinds[Kind.STATUS :].sum())

    @property
    def worst_kind(self) -> Kind:
        """Return the likeliest of the kinds that are never reused."""
        return Kind(Kind.STATUS + int(self.kinds[Kind.STATUS :].argmax()))


Classify = Callable[[Sequence[str]], list[Classified]]
