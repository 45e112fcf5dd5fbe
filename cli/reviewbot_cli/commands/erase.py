"""`reviewbot erase`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.erasure import find_reviews
from reviewbot.errors import ReviewbotError
from reviewbot.userdata.erase import Erasure
from reviewbot_cli.options import App, Yes
from reviewbot_cli.terminal import confirm, count, say

SHOWN = 20


def erase(
    id: Annotated[str, typer.Option(help="The review with this id.")] = "",
    author: Annotated[str, typer.Option(help="The reviews by this name.")] = "",
    text: Annotated[str, typer.Option(help="The reviews that have these words.")] = "",
    whole_app: Annotated[bool, typer.Option("--all", help="The whole app.")] = False,
    app: App = None,
    yes: Yes = False,
) -> None:
    """Erase reviews or an app for privacy, with the snapshots and models that have them."""
    if whole_app == bool(f"{id}{author}{text}".strip()):
        raise ReviewbotError("Name reviews with --id, --author or --text, or the app with --all.")
    with Database() as database:
        app = database.known_app(app)
        reviews = None if whole_app else find_reviews(database.connection, app, id, author, text)
        if reviews == []:
            raise ReviewbotError(f"No review of {app} matches.")
        for review in (reviews or ())[:SHOWN]:
            say(f"{review.rating}/5 {review.author}: {' '.join(review.text.split())[:150]}")
        erasure = Erasure(database, app, reviews)
        what = f"{count(len(reviews), 'review')} of {app}" if reviews else f"all of {app}"
        say(
            f"This erases {what} for good, with {count(len(erasure.models()), 'model version')} "
            f"and {count(len(erasure.snapshots()), 'snapshot')}. A saved answer with no "
            "other example goes too. Backups, bundles and sheets kept elsewhere are yours "
            "to delete."
        )
        confirm("Erase?", yes)
        erasure.run()
    say("Erased." if whole_app else "Erased. `reviewbot finetune` trains a model without them.")
