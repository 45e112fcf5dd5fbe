"""Renders a report as one HTML file that loads nothing and runs nothing."""

import io
import textwrap
import warnings
from datetime import date
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reviewbot.reporting import wording
from reviewbot.reporting.figures import Report
from reviewbot.reviews import Store
from reviewbot.spreadsheets import CONTROLS
from reviewbot.text.language import NAMES

NOW, BEFORE, LIGHT = "#1f5fa8", "#9aa5b1", "#c5d9f0"
TOPICS, PARTS = 15, 12  # rows
STYLE: dict[Any, object] = {
    "svg.fonttype": "none",  # the reader's own fonts then draw any script
    "svg.hashsalt": "reviewbot",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def render(report: Report) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        timeline = _timeline(report) if report.timeline else ""
        topics = _topics(report) if report.topics else ""
    page = template.render(
        report=report,
        timeline=timeline,
        topics=topics,
        say=wording,
        most_topics=TOPICS,
        most_parts=PARTS,
        labels={store.value: store.label for store in Store} | NAMES,
    )
    return CONTROLS.sub(" ", page)


def _timeline(report: Report) -> Markup:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    volume, stars = figure.subplots(2, sharex=True)
    steps, since = report.timeline, report.since or date.min
    edges = date2num([*(step.since for step in steps), report.until])
    edges[-1] += 1
    middles, widths = (edges[:-1] + edges[1:]) / 2, 0.85 * (edges[1:] - edges[:-1])
    colours = [NOW if step.since >= since else BEFORE for step in steps]
    if any(step.ratings > step.reviews for step in steps):
        volume.bar(middles, [s.ratings for s in steps], widths, color=LIGHT, label="With no text")
        volume.legend(frameon=False)
    volume.bar(middles, [step.reviews for step in steps], widths, color=colours)
    volume.set_ylabel(f"Ratings a {report.step}")
    volume.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    for middle, step, colour in zip(middles, steps, colours, strict=True):
        if step.mean_rating is not None:
            stars.plot(middle, step.mean_rating, "o", color=colour, markersize=4)
        if step.mean_rating_interval:
            stars.vlines(middle, *step.mean_rating_interval, color=colour, alpha=0.5)
    stars.set(ylim=(0.8, 5.2), yticks=range(1, 6), ylabel="Mean stars")
    stars.xaxis.set_major_locator(locator := AutoDateLocator())
    stars.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    for alert in report.alerts:
        volume.axvline(date2num(alert.since), color="#b3261e", linewidth=1, linestyle=":")
    return _svg(figure, volume, stars)


def _topics(report: Report) -> Markup:
    shown = report.topics[:TOPICS]
    figure = Figure(figsize=(9, 0.6 + 0.3 * len(shown)), layout="constrained")
    axes, rows = figure.subplots(), range(len(shown))
    axes.barh([n - 0.2 for n in rows], [t.reviews for t in shown], 0.4, color=NOW, label="Now")
    if report.previous and report.previous.reviews:
        before = [topic.previous for topic in shown]
        axes.barh([n + 0.2 for n in rows], before, 0.4, color=BEFORE, label="The period before")
        axes.legend(frameon=False)
    axes.set_yticks(rows, [textwrap.fill(topic.name, 40, max_lines=2) for topic in shown])
    axes.set(xlabel="Reviews", ylim=(len(shown) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _svg(figure)


def _svg(figure: Figure, *gridded: Axes) -> Markup:
    for axes in gridded:
        axes.grid(axis="y", alpha=0.25)
        axes.set_axisbelow(True)
    blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(out := io.StringIO(), format="svg", metadata=blank)
    return Markup(out.getvalue()[out.getvalue().index("<svg") :])  # matplotlib escapes its text
