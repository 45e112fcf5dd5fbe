"""`reviewbot pretrain`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot_cli.commands.import_ import add_files
from reviewbot_cli.options import ColumnNames, Encoding, Files, read_files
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
    with Database() as database:
        add_files(database, read_files(database, files, None, encoding, columns, with_replies=True))
        apps = list(filter(database.has_replies, database.apps()))
        histories = [database.history_to_learn(app) for app in apps or [database.choose_app()]]

        from reviewbot.assistant import Assistant
        from reviewbot_training.pretrain import pretrain

        with progress_bars() as progress:
            bundle, result = pretrain(Assistant(database), histories, steps, progress)
    output.mkdir(parents=True)
    bundle.save(output)
    say(
        f"Trained on {count(len(apps), 'app')} for {count(result.steps, 'step')}, to a validation "
        f"loss of {result.loss:.2f}. The model can repeat their replies, so share it as you would "
        f"those.\nNext: reviewbot finetune --base {output}"
    )
