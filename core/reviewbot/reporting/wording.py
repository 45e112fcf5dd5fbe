"""Puts a report's figures into words, for the terminal and the page alike."""

from collections.abc import Iterator

from reviewbot.reporting.figures import Changes, Period, Ratings, Report, Trend

UNKNOWN = "–"


def days(period: Period) -> str:
    return f"{period.since} to {period.until}" if period.since else "all reviews"


def stars(figures: Ratings) -> str:
    if figures.mean_rating is None:
        return UNKNOWN
    interval = figures.mean_rating_interval
    spread = " ({:.2f} to {:.2f})".format(*interval) if interval else ""
    return f"{figures.mean_rating:.2f}{spread}"


def share(count: int, total: int, interval: tuple[float, float] | None) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(count / total, *interval) if interval else UNKNOWN


def reply_time(period: Period) -> str:
    if (hours := period.median_reply_hours) is None:
        return UNKNOWN
    time = f"{hours:.1f} hours" if hours < 72 else f"{hours / 24:.1f} days"
    return f"{time}, of {period.timed_replies:,} replies"


def overview(report: Report) -> Iterator[list[str]]:
    """Yield a table's rows: a label, the period's figure and that of the period before."""
    periods = [report, *filter(None, [report.previous])]
    yield ["", *map(days, periods)]
    yield ["Reviews", *(f"{each.reviews:,}" for each in periods)]
    yield ["Ratings with no text", *(f"{each.ratings - each.reviews:,}" for each in periods)]
    yield ["Mean stars", *map(stars, periods)]
    yield ["Answered", *(share(p.replied, p.reviews, p.reply_rate_interval) for p in periods)]
    yield ["Median time to reply", *map(reply_time, periods)]


def trend(found: Trend) -> str:
    return "no clear change" if found == "steady" else found


def cost(star_cost: float | None) -> str:
    return UNKNOWN if star_cost is None else f"{star_cost:z.2f}"


def drafts(report: Report) -> str:
    if not (total := sum(report.drafts.values())):
        return "No reply of this period was written with drafts on show."
    return (
        f"Of {total:,} replies written with drafts on show, {report.drafts['as_is']:,} were posted "
        f"unedited and {report.drafts['edited']:,} edited."
    )


def changes(found: Changes) -> list[str]:
    """Return a row: how many, the share that rose, how many fell, and the mean change."""
    mean = UNKNOWN if found.mean_change is None else f"{found.mean_change:+.2f}"
    if found.mean_change_interval:
        mean += " ({:+.2f} to {:+.2f})".format(*found.mean_change_interval)
    raised = share(found.raised, found.reviews, found.raised_rate_interval)
    return [f"{found.reviews:,}", f"{found.raised:,}, {raised}", f"{found.lowered:,}", mean]


NO_CAUSE = "This shows no cause: you choose whom to answer, and fixes change ratings too."
INTERVALS = "Brackets hold 95% intervals. Days are in UTC."
