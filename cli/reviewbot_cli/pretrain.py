"""`reviewbot pretrain`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.store import Store
from reviewbot_cli.finetune import history_of
from reviewbot_cli.importing import add_files
from reviewbot_cli.inputs import ColumnNames, Encoding, Files, read_files
from reviewbot_cli.terminal import count, progress_bars, say


def pretrain(
    output: Annotated[Path, typer.Option(help="A new folder for the model.")],
    files: Files = None,
    steps: Annotated[int, typer.Option(min=1, help="The most training steps.")] = 2000,
    columns: ColumnNames = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Import the files, then train one model on all apps, for `finetune --base`."""
    if output.exists():
        raise ReviewbotError(f"{output} exists already. Give --output a new folder.")
    with Store(settings.home()) as store:
        add_files(store, read_files(store, files, None, encoding, columns, with_replies=True))
        apps = [tally.app for tally in store.tallies() if tally.replies]
        histories = [history_of(store, app) for app in apps or [store.choose_app(None)]]

        from reviewbot_training.pretraining import Pretraining

        pretraining = Pretraining(store, histories)
        with progress_bars() as progress:
            bundle, result = pretraining.run(steps, progress)
    output.mkdir(parents=True)
    bundle.save(output)
    say(
        f"Trained on {count(len(apps), 'app')} for {count(result.steps, 'step')}, to a validation "
        f"loss of {result.loss:.2f}. The model can repeat their replies, so share it as you would "
        f"those.\nNext: reviewbot finetune --base {output}"
    )
