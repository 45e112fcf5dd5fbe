"""`reviewbot demo`."""

import sys
import tempfile
from importlib.resources import as_file, files
from pathlib import Path

from reviewbot.store import Store
from reviewbot_cli.draft import draft_reviews
from reviewbot_cli.finetune import learn
from reviewbot_cli.formats import Format, write
from reviewbot_cli.inputs import read_files
from reviewbot_cli.terminal import say

APP = "example.fernly"


def demo() -> None:
    """Learn a sample history and draft for new reviews. Your store is left alone."""
    say("Fernly is an invented plant-care app. Its reviews and replies are model-written.")
    sample = files("reviewbot_cli") / "sample"
    with (
        as_file(sample / "history.csv") as history_path,
        as_file(sample / "inbox.csv") as inbox_path,
        tempfile.TemporaryDirectory() as home,
        Store(Path(home)) as store,
    ):
        history, inbox = read_files(store, [history_path, inbox_path], APP)
        store.add(history.reviews)
        learn(store, APP)
        write(draft_reviews(store, list(inbox.reviews)), Format.TABLE, sys.stdout)
    say("Next, with your own replies: reviewbot finetune FILE")
