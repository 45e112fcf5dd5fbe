"""What a review rules out: its words count as well as its stars."""

import json
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, reduce
from importlib.resources import files
from operator import or_

import numpy as np

from reviewbot.arrays import Floats
from reviewbot.reviews import Review
from reviewbot.text.phrases import says
from reviewbot.text.traits import NO_TRAITS, Trait, stars_named, traits
from reviewbot.triage.assessment import Flag
from reviewbot.triage.findings import Finding

# The chance of a complaint from which a cheerful draft is ruled out, for one to five stars.
# Lower values cost real praise its thanks.
COMPLAINT_FROM = {1: 0.3, 2: 0.3, 3: 0.5, 4: 0.6, 5: 0.7}
CERTAIN = 0.9  # below this, too many of the five-star reviews are praise to be answered as less
PRAISE_BELOW = {4: 0.1, 5: 0.35}


@cache
def _probe() -> tuple[Floats, float]:
    fitted = json.loads(files("reviewbot.models").joinpath("tone.json").read_bytes())
    return np.array(fitted["weights"], np.float32), fitted["bias"]


def complaint_chance(vector: Floats) -> float:
    weights, bias = _probe()
    return float(1 / (1 + np.exp(-(vector @ weights + bias))))


class Tone(Enum):
    PRAISE = auto()
    MIXED = auto()
    COMPLAINT = auto()


@dataclass(frozen=True)
class Situation:
    review: Review
    stars: int  # the rating to match past reviews by, which follows the words
    tone: Tone
    barred: Trait
    subject: str
    language: str
    flags: tuple[Flag, ...]
    sure_of: tuple[Flag, ...]
    life_at_risk: bool

    @classmethod
    def of(cls, finding: Finding) -> "Situation":
        review, text = finding.review, finding.review.opening
        chance = complaint_chance(finding.vector)
        stars = review.rating or round(5 - 4 * chance)
        fault = says("fault", text)
        complains = chance >= COMPLAINT_FROM[stars] or (fault and chance > 0.2)
        if chance > CERTAIN or (complains and (stars <= 2 or (fault and chance > 0.5))):
            tone = Tone.COMPLAINT
        else:
            tone = Tone.PRAISE if chance < PRAISE_BELOW.get(stars, 0) and not fault else Tone.MIXED
        lost = says("lost_data", text) or finding.subject in ("lost_data", "lost_progress")
        bars = (
            (complains, Trait.DELIGHT),
            (set(finding.flags) - {"edited"}, Trait.DELIGHT | Trait.CHEER),
            (finding.flags and tone is not Tone.PRAISE, Trait.DELIGHT | Trait.CHEER),
            (tone is Tone.PRAISE and not finding.flags, Trait.REGRET),
            (not review.rating or review.rating > 3, Trait.FEW_STARS),
            (chance > 0.5 and says("wrote_already", text), Trait.CONTACT_US),
            (says("reinstalled", text) or lost, Trait.REINSTALL | Trait.ERASES),
        )
        barred = reduce(or_, (trait for applies, trait in bars if applies), NO_TRAITS)
        return cls(
            review,
            2 if tone is Tone.COMPLAINT and stars == 5 else stars,
            tone,
            barred,
            finding.subject,
            finding.language,
            finding.flags,
            finding.sure_of,
            finding.life_at_risk,
        )

    @property
    def text(self) -> str:
        return self.review.opening

    def bars(self, sentence: str) -> bool:
        wrong_stars = stars_named(sentence) not in (None, self.review.rating)
        return wrong_stars or bool(traits(sentence) & self.barred)
