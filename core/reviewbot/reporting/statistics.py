"""Means, shares and trends, each with its uncertainty."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from reviewbot.reporting.figures import Interval, Trend

LEVEL = 0.95
TREND_CHANCE = 0.01  # stricter than LEVEL, since a report tests many topics
FEWEST = 5  # values; fewer give no interval for their mean


def mean(values: Sequence[float]) -> float | None:
    return round(float(np.mean(values)), 3) if values else None


def mean_interval(values: Sequence[float], lowest: float, highest: float) -> Interval | None:
    """Return Student's interval, held to the values that are possible."""
    if len(values) < FEWEST:
        return None
    half = (
        stats.t.ppf((1 + LEVEL) / 2, len(values) - 1) * np.std(values, ddof=1) / len(values) ** 0.5
    )
    low, high = np.clip(np.mean(values) + np.array([-half, half]), lowest, highest).round(3)
    return float(low), float(high)


def share_interval(count: int, total: int) -> Interval | None:
    if not total:
        return None
    low, high = stats.binomtest(count, total).proportion_ci(LEVEL, "wilson")
    return round(float(low), 3), round(float(high), 3)


def trend(count: int, total: int, before: int, total_before: int) -> Trend:
    """Compare a topic's share of the reviews with its share before, by Fisher's exact test."""
    if not total_before:
        return "unknown"
    table = [[count, total - count], [before, total_before - before]]
    if stats.fisher_exact(table).pvalue >= TREND_CHANCE:
        return "steady"
    if count * total_before < before * total:
        return "falling"
    return "rising" if before else "new"
