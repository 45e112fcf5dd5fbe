"""Compares the 8-bit encoder with the exact one: the time it saves, and what it changes."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median

from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import Review
from reviewbot.triage.analysis import Analyser
from speed.timing import Row, timed


def rows(analyser: Analyser, reviews: Sequence[Review]) -> Iterator[Row]:
    if not analyser.encoder.rounded:
        return
    encoder = Encoder(ENCODER.folder(), analyser.encoder.device, exact=True)
    both = analyser, Analyser(encoder, analyser.classifier)
    ours, exact = (
        median(timed(partial(each.analyse, [review])) for review in reviews[:150]) for each in both
    )
    pairs = list(zip(*(each.analyse(reviews) for each in both), strict=True))
    note = (
        f"least cosine {min(a.vector @ b.vector for a, b in pairs):.3f}; of {len(pairs)} reviews, "
        f"{sum(a.subject != b.subject for a, b in pairs)} get another subject and "
        f"{sum(a.flags != b.flags for a, b in pairs)} other flags"
    )
    yield Row("Analysing a review in 8 bits, against 32", ours, exact, note)
