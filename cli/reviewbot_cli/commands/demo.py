"""`reviewbot demo`."""

import sys
import tempfile
from importlib.resources import as_file, files
from pathlib import Path

from reviewbot.database import Database
from reviewbot_cli.commands.download import try_opener
from reviewbot_cli.commands.draft import Format, write
from reviewbot_cli.commands.finetune import learn
from reviewbot_cli.options import read_files
from reviewbot_cli.terminal import say

APP = "example.fernly"


def demo() -> None:
    """Learn a sample history and draft for new reviews. Your own data is not touched."""
    from reviewbot_cli.drafting import draft_reviews  # slow to import

    say("Fernly is an invented plant-care app. Its reviews and replies are model-written.")
    sample = files("reviewbot_cli") / "sample"
    with (
        as_file(sample / "history.csv") as history_path,
        as_file(sample / "inbox.csv") as inbox_path,
        tempfile.TemporaryDirectory() as home,
        Database(Path(home)) as database,
    ):
        history, inbox = read_files(database, [history_path, inbox_path], APP)
        database.add(history.reviews)
        learn(database, APP)
        try_opener(database.home)
        write(draft_reviews(database, list(inbox.reviews)), Format.TABLE, sys.stdout)
    say("Next, with your own replies: reviewbot finetune FILE")
