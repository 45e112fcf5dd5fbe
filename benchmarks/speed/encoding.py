"""The 8-bit encoder beside the exact one: what it saves, and what it changes."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median

from reviewbot.triage.examiner import Examiner

from reviewbot.models.download import encoder_folder
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import Review
from speed.timing import Row, timed


def rows(examiner: Examiner, reviews: Sequence[Review]) -> Iterator[Row]:
    if not examiner.encoder.rounded:
        return
    both = examiner, Examiner(Encoder(encoder_folder(), examiner.encoder.device, exact=True))
    ours, exact = (
        median(timed(partial(each.examine, [review])) for review in reviews[:150]) for each in both
    )
    pairs = list(zip(*(each.examine(reviews) for each in both), strict=True))
    note = (
        f"least cosine {min(a.vector @ b.vector for a, b in pairs):.3f}; of {len(pairs)} reviews, "
        f"{sum(a.subject != b.subject for a, b in pairs)} get another subject and "
        f"{sum(a.flags != b.flags for a, b in pairs)} other flags"
    )
    yield Row("Reading a review in 8 bits, against 32", ours, exact, 1, note)
