"""`reviewbot finetune`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.store import Store
from reviewbot_cli.importing import add_files
from reviewbot_cli.inputs import App, Encoding, Files, read_files
from reviewbot_cli.reports import scores_table
from reviewbot_cli.terminal import count, messages, progress_bars, say


def finetune(
    files: Files = None,
    app: App = None,
    base: Annotated[
        Path | None, typer.Option(help="Continue from a model that `pretrain` wrote.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Import the files, then learn the app's replies."""
    with Store(settings.home()) as store:
        read = read_files(store, files or [], app, encoding, with_replies=True)
        add_files(store, read)
        named = {review.app for file in read for review in file.reviews}
        answered = {tally.app for tally in store.tallies() if tally.replies}
        if read and not named:
            raise ReviewbotError("No row has a review's text, so there is nothing to learn from.")
        for name in sorted(named & answered or named) or [store.choose_app(app)]:
            learn(store, name, base)
    say("Next: `reviewbot draft FILE`, or `reviewbot extension` and `reviewbot serve`.")


def learn(store: Store, app: str, base: Path | None = None) -> None:
    history = store.history(app).recent()
    say(f"Learning {app} from {count(len(history.pairs), 'reply', 'replies')}.")

    from reviewbot_training.finetuning import MIN_PAIRS, Finetuning

    finetuning = Finetuning(store, history, base)
    if (usable := len(finetuning.voice.usable)) < MIN_PAIRS:
        say(
            f"TRRGen needs {MIN_PAIRS} replies that are safe to reuse, and {app} has "
            f"{usable}. Until then, drafts are recalled from those."
        )
        return
    with progress_bars() as progress:
        version, report = finetuning.run(progress)
    messages.print(scores_table(report))
    say(f"Model version {version} of {app} is in service (trained on {finetuning.device}).")
