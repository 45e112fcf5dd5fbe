"""`reviewbot evaluate`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.store import Store
from reviewbot_cli.finetune import history_of
from reviewbot_cli.inputs import App
from reviewbot_cli.reports import LEGEND, examples_table, scores_table
from reviewbot_cli.terminal import progress_bars, screen


def evaluate(
    app: App = None,
    examples: Annotated[int, typer.Option(min=0, help="How many to show side by side.")] = 4,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score drafts against your newest replies, with a model that has not seen them."""
    with Store(settings.home()) as store:
        history = history_of(store, store.choose_app(app))

        from reviewbot_training.finetuning import Finetuning

        finetuning = Finetuning(store, history)
        with progress_bars() as progress:
            report = finetuning.rehearse(progress)
    if as_json:
        scores = {system: asdict(scores) for system, scores in report.scores.items()}
        print(json.dumps({"held_back": len(report.cases), "scores": scores}))
        return
    screen.print(scores_table(report), LEGEND)
    if examples:
        screen.print(examples_table(report, examples))
