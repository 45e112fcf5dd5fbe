"""What a review rules out: its words count as well as its stars."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from reviewbot.models.encoder import Floats
from reviewbot.reviews import Review
from reviewbot.text.phrases import says
from reviewbot.text.traits import NO_TRAITS, Trait, stars_named, traits

# The chance of a complaint from which a cheerful draft is ruled out, for one to five stars.
# Lower values cost real praise its thanks.
COMPLAINT_FROM = {1: 0.1, 2: 0.1, 3: 0.4, 4: 0.6, 5: 0.7}
PRAISE_BELOW = 0.1
MAX_CHARACTERS = 4096  # Play's limit on a review


@cache
def _probe() -> tuple[Floats, float]:
    fitted = json.loads(files("reviewbot.models").joinpath("tone.json").read_bytes())
    return np.array(fitted["weights"], np.float32), fitted["bias"]


def complaint_chance(vector: Floats) -> float:
    weights, bias = _probe()
    return float(1 / (1 + np.exp(-(vector @ weights + bias))))


@dataclass(frozen=True)
class Situation:
    review: Review
    stars: int  # the rating to match past reviews by, which follows the words
    barred: Trait

    @classmethod
    def of(cls, review: Review, vector: Floats) -> "Situation":
        chance, text = complaint_chance(vector), review.text[:MAX_CHARACTERS]
        stars = review.rating or round(5 - 4 * chance)
        complains = chance >= COMPLAINT_FROM[stars]
        bars = (
            (complains, Trait.DELIGHT),
            (stars == 5 and chance < PRAISE_BELOW, Trait.REGRET),
            (not review.rating or review.rating > 3, Trait.FEW_STARS),
            (chance > 0.5 and says("wrote_already", text), Trait.CONTACT_US),
            (says("reinstalled", text) or says("lost_data", text), Trait.REINSTALL | Trait.ERASES),
        )
        barred = NO_TRAITS
        for applies, trait in bars:
            barred |= trait if applies else NO_TRAITS
        return cls(review, min(stars, 3) if complains and stars == 5 else stars, barred)

    def bars(self, sentence: str) -> bool:
        wrong_stars = stars_named(sentence) not in (None, self.review.rating)
        return wrong_stars or bool(traits(sentence) & self.barred)
