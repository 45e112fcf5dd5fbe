"""`reviewbot tailor`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.drafting.draft import Change
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review
from reviewbot.settings import Settings
from reviewbot_cli.cards import describe_checks
from reviewbot_cli.options import App
from reviewbot_cli.terminal import say


def tailor(
    change: Annotated[Change, typer.Argument(help="What to do to the draft.")],
    review: Annotated[str, typer.Argument(help="The review's text.")],
    rating: Annotated[int | None, typer.Option(min=1, max=5, help="Its stars.")] = None,
    draft: Annotated[str, typer.Option(help="By default, the first draft for it.")] = "",
    app: App = None,
) -> None:
    """Have your own larger model fit a draft to a review, shorten it or translate it."""
    from reviewbot.drafting.chat import require_server

    with Database() as database:
        require_server(Settings.of(database.home))
        app = database.known_app(app)

        from reviewbot.assistant import Assistant

        assistant = Assistant(database)
        (analysis,) = assistant.analyse([Review(review, rating, app)])
        draft = draft.strip() or "".join(each.text for each in assistant.draft([analysis])[0][:1])
        if not draft:
            raise ReviewbotError("There is no draft for that review. Give one with --draft.")
        result = assistant.tailor(analysis, draft, change)
    print(result.text)
    if result.checks:
        say(f"Check: it {describe_checks(result.checks)}.", "yellow")
