"""`reviewbot finetune`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.profile import Profile
from reviewbot.reviews import Store
from reviewbot_cli.commands.app import join_apps
from reviewbot_cli.commands.download import encoder_folder, try_opener
from reviewbot_cli.commands.evaluate import show_report
from reviewbot_cli.commands.import_ import add_files
from reviewbot_cli.options import App, ColumnNames, Encoding, Files, FileStore, read_files
from reviewbot_cli.terminal import count, is_interactive, messages, progress_bars, say, show_fields

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

EXAMPLES = 3
OFFERED_SENTENCES = 20


def finetune(
    files: Files = None,
    app: App = None,
    store: FileStore = None,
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
    finetune_files(files, app, base, since, columns, encoding, store)
    say("Next: `reviewbot draft FILE`, or `reviewbot extension` and `reviewbot serve`.")


def finetune_files(
    files: list[Path] | None,
    app: str | None,
    base: Path | None = None,
    since: str | None = None,
    columns: list[str] | None = None,
    encoding: str = "utf-8",
    store: Store | None = None,
) -> None:
    with Database() as database:
        join_apps(database)
        read = read_files(database, files, app, encoding, columns, with_replies=True, store=store)
        add_files(database, read)
        named = {name for file in read for name in file.apps}
        answered = set(filter(database.has_replies, named))
        if read and not named:
            raise ReviewbotError("No row has a review's text, so there is nothing to learn from.")
        for name in sorted(answered or named) or [database.known_app(app)]:
            if since:
                database.ignore_before(name, _day(since))
            learn(database, name, base)
        try_opener(database.home)  # last, since drafting works without it


def learn(database: Database, app: str, base: Path | None = None) -> None:
    history = database.history_to_learn(app)
    since = f" since {history.profile.since}" if history.profile.since else ""
    say(f"Learning {app} from {count(len(history.pairs), 'reply', 'replies')}{since}.")

    from reviewbot.assistant import Assistant
    from reviewbot_training import finetune as training

    def show_changes(profile: Profile) -> None:
        say("From your replies, for the profile. `reviewbot app` changes it:")
        old = history.profile.model_dump()
        show_fields({k: v for k, v in profile.model_dump().items() if v != old[k]}, messages)

    encoder_folder()
    assistant, first = Assistant(database), not versions.latest(database.home, app)
    with progress_bars() as progress:
        result = training.finetune(assistant, history, base, progress, show_changes)
        assistant.pipeline(app, progress)  # which is kept on disk for the first draft
    if ranking := result.ranking:
        say(
            f"Ranking by your readers' votes: it puts the more helpful of two reviews first "
            f"{ranking.after:.1%} of the time when adapted to them, and {ranking.before:.1%} "
            f"before. The {'adapted' if ranking.kept else 'earlier'} model is active."
        )
    if result.report:
        show_report(result.report, messages, EXAMPLES)
        say(f"Model {result.version} of {app} is now active (trained on {assistant.device}).")
        if first:
            _offer_sentences(assistant, app)
    else:
        say(
            f"Training needs {training.MIN_PAIRS} replies that are safe to reuse, and {app} "
            f"has {result.usable}. Until then, drafts come from those, with starters for the rest."
        )


def _offer_sentences(assistant: "Assistant", app: str) -> None:
    from reviewbot_cli.sentence_dialogue import SentenceDialogue

    if not is_interactive():
        say("`reviewbot answers audit` lists the sentences that drafts lean on, to edit or retire.")
        return
    dialogue = SentenceDialogue(assistant, app)
    found = dialogue.audit()
    lines = {"Drafts will lean on these most": found.most_offered(OFFERED_SENTENCES)}
    dialogue.go_through(lines, found.reviews)


def _day(since: str) -> date | None:
    try:
        return None if since.lower() == "all" else date.fromisoformat(since)
    except ValueError as error:
        raise ReviewbotError("--since takes a date such as 2025-12-31, or `all`.") from error
