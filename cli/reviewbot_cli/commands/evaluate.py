"""`reviewbot evaluate`."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot_cli.options import App
from reviewbot_cli.terminal import plain, progress_bars, screen

if TYPE_CHECKING:
    from reviewbot_training.evaluate import Report

SCORES = {
    "saved": "Words saved",
    "relevance": "Relevance",
    "chrf": "Same letters",
    "bleu": "Same phrases",
}
LEGEND = (
    "Words saved: how much of your real reply the best of three drafts had written. Relevance: how "
    "often the first draft is nearer your reply to that review than to another; a canned reply "
    "gets 50%. Same letters and phrases: its overlap with your reply (chrF and BLEU)."
)
SYSTEMS = {"reviewbot without TRRGen": "reviewbot without training"}


def evaluate(
    app: App = None,
    examples: Annotated[int, typer.Option(min=0, help="How many to show side by side.")] = 4,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score drafts against your newest replies, with a model that has not seen them."""
    with Database() as database:
        history = database.history_to_learn(database.known_app(app))

        from reviewbot.assistant import Assistant
        from reviewbot_training.finetune import trial_run

        with progress_bars() as progress:
            report = trial_run(Assistant(database), history, progress)
    if as_json:
        scores = {system: asdict(scores) for system, scores in report.scores.items()}
        print(json.dumps({"held_back": len(report.comparisons), "scores": scores}))
        return
    show_scores(report, screen)
    if examples:
        screen.print(_examples_table(report, examples))


def show_scores(report: "Report", console: Console) -> None:
    table = Table(
        f"Tested on your newest {len(report.comparisons)} replies",
        *(Column(name, justify="right") for name in SCORES.values()),
        box=box.SIMPLE_HEAD,
    )
    for system, scores in report.scores.items():
        table.add_row(SYSTEMS.get(system, system), *score_cells(vars(scores)))
    console.print(table, LEGEND)


def score_cells(scores: Mapping[str, float | None]) -> list[str]:
    return ["-" if (score := scores.get(name)) is None else f"{score:.0f}%" for name in SCORES]


def _examples_table(report: "Report", count: int) -> Table:
    names = ("Review", "Your reply", "reviewbot", "Nearest past reply")
    columns = (Column(name, ratio=1, overflow="fold") for name in names)
    table = Table(*columns, box=box.SQUARE, show_lines=True, expand=True)
    for each in report.comparisons[:: max(1, len(report.comparisons) // count)][:count]:
        review = f"{each.review.rating}/5 {each.review.text}"
        table.add_row(*map(plain, (review, each.real, each.draft, each.nearest)))
    return table
