"""`reviewbot finetune`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import History, start_of
from reviewbot.store import Store
from reviewbot_cli.importing import add_files
from reviewbot_cli.inputs import App, ColumnNames, Encoding, Files, read_files
from reviewbot_cli.reports import scores_table
from reviewbot_cli.terminal import count, messages, progress_bars, say, show_fields


def finetune(
    files: Files = None,
    app: App = None,
    base: Annotated[
        Path | None, typer.Option(help="Continue from a model that `pretrain` wrote.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="From now on, ignore older replies. `all` ends that."),
    ] = None,
    columns: ColumnNames = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Import the files, then learn the app's replies."""
    finetune_files(files, app, base, since, columns, encoding)
    say("Next: `reviewbot draft FILE`, or `reviewbot extension` and `reviewbot serve`.")


def finetune_files(
    files: list[Path] | None,
    app: str | None,
    base: Path | None = None,
    since: str | None = None,
    columns: list[str] | None = None,
    encoding: str = "utf-8",
) -> None:
    with Store(settings.home()) as store:
        read = read_files(store, files, app, encoding, columns, with_replies=True)
        add_files(store, read)
        named = {name for file in read for name in file.apps}
        answered = {tally.app for tally in store.tallies() if tally.replies}
        if read and not named:
            raise ReviewbotError("No row has a review's text, so there is nothing to learn from.")
        for name in sorted(named & answered or named) or [store.choose_app(app)]:
            if since:
                _forget_before(store, name, since)
            learn(store, name, base)


def history_of(store: Store, app: str) -> History:
    history = store.history(app).recent()
    if not history.pairs:
        since = f" since {history.profile.since}" if history.profile.since else ""
        raise ReviewbotError(
            f"There are no replies to learn from for {app}{since}. Import a file that has some. "
            "`reviewbot draft` works without."
        )
    return history


def _forget_before(store: Store, app: str, since: str) -> None:
    try:
        day = None if since.lower() == "all" else date.fromisoformat(since)
    except ValueError as error:
        raise ReviewbotError("--since takes a date such as 2025-12-31, or `all`.") from error
    if day and not any((pair.at or 0) >= start_of(day) for pair in store.pairs(app)):
        raise ReviewbotError(f"{app} has no reply dated {day} or later, so nothing was forgotten.")
    store.profiles.set(app, store.profiles.get(app).model_copy(update={"since": day}))


def learn(store: Store, app: str, base: Path | None = None) -> None:
    history = history_of(store, app)
    since = f" since {history.profile.since}" if history.profile.since else ""
    say(f"Learning {app} from {count(len(history.pairs), 'reply', 'replies')}{since}.")

    from reviewbot.drafting.habits import filled_profile
    from reviewbot_training.finetuning import MIN_PAIRS, Finetuning
    from reviewbot_training.helpfulness.adaptation import adapt

    finetuning = Finetuning(store, history, base)
    if (profile := filled_profile(finetuning.voice)) != history.profile:
        store.profiles.set(app, profile)
        say("From your replies, for the profile. `reviewbot app` changes it:")
        old = history.profile.model_dump()
        show_fields({k: v for k, v in profile.model_dump().items() if v != old[k]}, messages)
    with progress_bars() as progress:
        if ranking := adapt(store, app, finetuning.encoder, progress):
            say(
                f"HSAPA on your votes: AUC {ranking.before:.3f} before and {ranking.after:.3f} "
                f"adapted, so the {'adapted' if ranking.kept else 'earlier'} one is in service."
            )
    if (usable := len(finetuning.voice.usable)) < MIN_PAIRS:
        say(
            f"TRRGen needs {MIN_PAIRS} replies that are safe to reuse, and {app} has "
            f"{usable}. Until then, drafts are recalled from those, with starters for the rest."
        )
        return
    with progress_bars() as progress:
        version, report = finetuning.run(progress)
    messages.print(scores_table(report))
    say(f"Model version {version} of {app} is in service (trained on {finetuning.device}).")
