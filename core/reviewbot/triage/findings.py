"""What a review was found to say."""

from dataclasses import dataclass

from reviewbot.arrays import Floats
from reviewbot.reviews import Review
from reviewbot.triage.assessment import Flag


@dataclass(frozen=True)
class Finding:
    review: Review
    vector: Floats
    subjects: Floats  # the chance of each
    subject: str  # empty if none is likely enough
    language: str
    flags: tuple[Flag, ...]
    sure_of: tuple[Flag, ...]
    life_at_risk: bool
