"""Shows an evaluation."""

from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table

from reviewbot_cli.terminal import plain

if TYPE_CHECKING:
    from reviewbot_training.evaluation import Report

LEGEND = (
    "chrF and BLEU: overlap of the first draft with your real reply. Relevance: how often it is "
    "nearer that reply than one to another review; a canned reply scores 50. Saved: the share of "
    "your words that the best of three drafts spares you."
)


def scores_table(report: "Report") -> Table:
    table = Table(
        f"On your newest {len(report.cases)} replies, held back",
        *(Column(name, justify="right") for name in ("chrF", "BLEU", "Relevance", "Saved")),
        box=box.SIMPLE_HEAD,
    )
    for system, scores in report.scores.items():
        table.add_row(system, *("-" if v is None else f"{v:.1f}" for v in vars(scores).values()))
    return table


def examples_table(report: "Report", count: int) -> Table:
    names = ("Review", "Your reply", "reviewbot", "Nearest past reply")
    columns = (Column(name, ratio=1, overflow="fold") for name in names)
    table = Table(*columns, box=box.SQUARE, show_lines=True, expand=True)
    for case in report.cases[:: max(1, len(report.cases) // max(1, count))][:count]:
        review = f"{case.review.rating}/5 {case.review.text}"
        table.add_row(*map(plain, (review, case.real, case.draft, case.nearest)))
    return table
