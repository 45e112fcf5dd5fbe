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
from reviewbot_cli.cards import draft_card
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
    "gets 50%. Same letters and phrases: its overlap with your reply (chrF and BLEU). "
    "None of these can tell whether a draft is right, so read the examples."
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
        print(json.dumps({"held_back": report.held_back, "scores": scores}))
        return
    show_report(report, screen, examples)


def show_report(report: "Report", console: Console, examples: int) -> None:
    if examples:
        console.print(_examples_table(report, examples))
    if report.set_aside:
        console.print(_set_aside_table(report))
    table = Table(
        f"Tested on your newest {report.held_back} replies",
        *(Column(name, justify="right") for name in SCORES.values()),
        box=box.SIMPLE_HEAD,
    )
    for system, scores in report.scores.items():
        table.add_row(SYSTEMS.get(system, system), *score_cells(vars(scores)))
    console.print(table, LEGEND)


def score_cells(scores: Mapping[str, float | None]) -> list[str]:
    return ["-" if (score := scores.get(name)) is None else f"{score:.0f}%" for name in SCORES]


def _examples_table(report: "Report", count: int) -> Table:
    names = ("Review", "Your reply", "reviewbot, which had not seen it")
    columns = (Column(name, ratio=1, overflow="fold") for name in names)
    table = Table(*columns, box=box.SQUARE, show_lines=True, expand=True)
    # Complaints are where drafts differ most.
    rows = [each for each in report.comparisons if each.review.rating != 5] or report.comparisons
    for each in rows[:: max(1, len(rows) // count)][:count]:
        review = f"{each.review.rating}/5 {each.review.text}"
        table.add_row(plain(review), plain(each.real), draft_card(each.draft))
    return table


def _set_aside_table(report: "Report") -> Table:
    columns = (Column(name, overflow="fold") for name in ("Never offered, since it", "Such as"))
    table = Table(Column("Sentences", justify="right"), *columns, box=box.SIMPLE_HEAD)
    for row in report.set_aside:
        table.add_row(str(row.sentences), row.reason, plain(row.example))
    return table
