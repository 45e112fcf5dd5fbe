"""`reviewbot tailor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from reviewbot import settings
from reviewbot.drafting.draft import Change, Draft
from reviewbot.errors import ReviewbotError
from reviewbot.preferences import Preferences
from reviewbot.reviews import Review
from reviewbot.store import Store
from reviewbot_cli.inputs import App
from reviewbot_cli.terminal import say

if TYPE_CHECKING:
    from reviewbot.drafting.drafters import Case, Drafters


def tailor(
    change: Annotated[Change, typer.Argument(help="What to do to the draft.")],
    review: Annotated[str, typer.Argument(help="The review's text.")],
    rating: Annotated[int | None, typer.Option(min=1, max=5, help="Its stars.")] = None,
    draft: Annotated[str, typer.Option(help="By default, the first draft for it.")] = "",
    app: App = None,
) -> None:
    """Have your own larger model fit a draft to a review, shorten it or translate it."""
    from reviewbot.tailoring.chat import require_server

    with Store(settings.home()) as store:
        require_server(Preferences.of(store.home))
        app = store.known_app(app)

        from reviewbot.drafting.drafters import Drafters
        from reviewbot.models.device import best_device

        drafters = Drafters(store, best_device())
        (case,) = drafters.assess([Review(review, rating, app)])
        draft = draft.strip() or "".join(first.text for first in drafters.draft([case])[0][:1])
        if not draft:
            raise ReviewbotError("There is no draft for that review. Give one with --draft.")
        result = tailored(drafters, case, draft, change)
    print(result.text)
    if result.checks:
        say(f"Check: {', '.join(result.checks)}", "yellow")


def tailored(drafters: "Drafters", case: "Case", draft: str, change: Change) -> Draft:
    import asyncio

    from reviewbot.tailoring import vetting
    from reviewbot.tailoring.brief import Brief

    brief = Brief.of(drafters.drafter(case.review.app), case.finding, draft, change)
    return asyncio.run(vetting.tailor(Preferences.of(drafters.store.home), brief))
