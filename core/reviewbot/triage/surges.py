"""Finds bursts of like reviews that are beyond chance, whatever topic they fall into.

Each review's neighbours in the next days are counted against its neighbours before. So a new fault
is found even inside a large topic, or split between two.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from reviewbot.alerts import FEWEST
from reviewbot.models.arrays import Floats
from reviewbot.triage.topics import centre_of

WINDOWS = (1, 2, 4, 7)  # days
NEAR = (0.45, 0.55, 0.65, 0.75)  # cosines, from a loose to a tight neighbourhood
BASELINE_DAYS, BASELINE_REVIEWS = 90, 3000  # at most
SHORTEST_BASELINE = 3  # days
TIMES_USUAL = 2.5  # the least ratio of a surge's reviews to the usual number
CHANCE = 0.005  # for one day; higher finds smaller outages, and raises more alerts that are noise
PROMISING = 0.05  # from here a review's neighbours are tried again, around their centre
SEEDS = 200  # reviews of one day
SAME_SURGE = 0.75  # a cosine

Ints = NDArray[np.int64]


@dataclass
class Surge:
    rows: list[int]
    usual: float  # how many such reviews its days would have had
    before: int  # how many the baseline had
    chance: float


@dataclass(frozen=True)
class Stream:
    """The reviews that state a problem, oldest first."""

    gists: Floats
    days: Ints
    all_days: Ints  # of every review, praise too: they show how busy the app was

    def surges(self, first_day: int, last_day: int) -> list[Surge]:
        """List those that begin on these days, or in the week before and still go on."""
        days = np.unique(self.days[(self.days > first_day - WINDOWS[-1]) & (self.days <= last_day)])
        found = [surge for day in days.tolist() for surge in self._beginning(day, last_day)]
        distinct: list[Surge] = []
        for surge in sorted(found, key=lambda each: each.chance):
            if same := next((each for each in distinct if self._same(each, surge)), None):
                same.rows = sorted({*same.rows, *self._later(same, surge)})
            else:
                distinct.append(surge)
        return [each for each in distinct if self.days[each.rows[-1]] >= first_day]

    def _beginning(self, day: int, last_day: int) -> Iterator[Surge]:
        start, end = np.searchsorted(self.days, [day, day + 1]).tolist()
        oldest = max(day - BASELINE_DAYS, int(self.all_days[0]))
        if start > BASELINE_REVIEWS:
            oldest = max(oldest, min(int(self.days[start - BASELINE_REVIEWS]), day - 3))
        if day - oldest < SHORTEST_BASELINE:
            return
        seeds = [[row] for row in range(start, end, 1 + (end - start) // SEEDS)]
        if promising := [s.rows for s in self._best(seeds, day, oldest, last_day, PROMISING, 3)]:
            limit = CHANCE / len(seeds)  # each was a try
            yield from self._best(promising, day, oldest, last_day, limit, FEWEST)

    def _cosines(self, seeds: list[list[int]], first: int, end: int) -> Floats:
        """Compare each seed's centre with some rows. A seed's own row is compared with the rest."""
        sums = np.array([self.gists[rows].sum(0) for rows in seeds])
        products, squares = sums @ self.gists[first:end].T, (sums**2).sum(1, keepdims=True)
        cosines = products / np.sqrt(squares)
        for seed, rows in enumerate(seeds):
            if len(rows) > 1:
                own = products[seed, (places := np.array(rows) - first)]
                cosines[seed, places] = (own - 1) / np.sqrt(squares[seed] - 2 * own + 1)
        return np.asarray(cosines, np.float32)

    def _best(
        self,
        seeds: list[list[int]],
        day: int,
        oldest: int,
        last_day: int,
        limit: float,
        fewest: int,
    ) -> Iterator[Surge]:
        """Yield each seed's least likely neighbourhood, if its chance is under the `limit`."""
        ends = np.minimum(day + np.array(WINDOWS), last_day + 1)
        first, start, *stops = np.searchsorted(self.days, [oldest, day, *ends]).tolist()
        all_first, all_start, *all_stops = np.searchsorted(self.all_days, [oldest, day, *ends])
        near = self._cosines(seeds, first, stops[-1])[:, None] >= np.array(NEAR)[:, None]
        before = near[..., : start - first].sum(-1, keepdims=True)  # (seeds, NEAR, 1)
        since = near[..., start - first :]
        counts = np.stack([since[..., : stop - start].sum(-1) for stop in stops], -1)
        # On busy days every topic has more reviews, so compare by the other reviews too.
        others = (np.array(all_stops) - all_start - counts) / (all_start - all_first - before + 1)
        exposure = np.maximum((ends - day) / (day - oldest), others)
        usual = (before + 0.5) * exposure
        chances = np.ones(counts.shape)
        enough = (counts >= fewest) & (counts >= TIMES_USUAL * usual)
        share = (exposure / (1 + exposure))[enough]
        chances[enough] = binom.sf(counts[enough] - 1, (counts + before)[enough], share)
        for seed in np.flatnonzero(chances.min((1, 2)) < limit).tolist():
            radius, window = np.unravel_index(chances[seed].argmin(), chances[seed].shape)
            rows = start + np.flatnonzero(since[seed, radius, : stops[window] - start])
            place = seed, radius, window
            yield Surge(
                rows.tolist(), float(usual[place]), int(before[seed, radius, 0]), chances[place]
            )

    def _same(self, a: Surge, b: Surge) -> bool:
        (a_first, a_last), (b_first, b_last) = (self.days[[x.rows[0], x.rows[-1]]] for x in (a, b))
        if max(a_first - b_last, b_first - a_last) > WINDOWS[-1]:
            return False
        overlaps = len({*a.rows} & {*b.rows}) >= min(len(a.rows), len(b.rows)) / 2
        cosine = float(centre_of(self.gists[a.rows]) @ centre_of(self.gists[b.rows]))
        return overlaps or cosine >= SAME_SURGE

    def _later(self, surge: Surge, other: Surge) -> list[int]:
        """Return the other's reviews that continue the surge."""
        later = [row for row in other.rows if row > surge.rows[-1]]
        cosines = self.gists[later] @ centre_of(self.gists[surge.rows])
        return [row for row, cosine in zip(later, cosines, strict=True) if cosine >= NEAR[2]]
