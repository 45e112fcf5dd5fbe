"""`reviewbot correct`."""

from collections.abc import Sequence
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table
from rich.text import Text

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review, normalised
from reviewbot_cli.cards import review_heading
from reviewbot_cli.options import App, Yes, review_numbers
from reviewbot_cli.terminal import confirm, plain, say, screen

LISTED = 20


def correct(
    number: Annotated[
        int | None, typer.Argument(help="The review. Without it, they are listed.")
    ] = None,
    id: Annotated[str | None, typer.Option(help="The review with this id.")] = None,
    text: Annotated[
        str | None, typer.Option("--say", help="The new reply. Without it, the review waits again.")
    ] = None,
    find: Annotated[str, typer.Option(help="List the reviews or replies with these words.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Keep the reply as it is.")] = False,
    yes: Yes = False,
    app: App = None,
) -> None:
    """Replace a reply that was sent. The new one is approved, and `publish` sends it."""
    from reviewbot.inbox import Inbox  # slow to import

    with Database() as database:
        inbox, app = Inbox(database), database.known_app(app)
        keys = review_numbers(
            inbox, app, None if number is None else [number], [id] if id else None
        )
        if len(keys) > 1 or (not keys and (undo or text is not None)):
            raise ReviewbotError("Name one review. `reviewbot correct --find WORDS` lists them.")
        if not keys:
            _list(inbox.stored(app), find)
            return
        review = inbox.numbered(app, keys[0])
        if not review.reply:
            raise ReviewbotError("That review has no reply yet. Answer it in `reviewbot inbox`.")
        if undo:
            inbox.keep_reply(review)
            say("Its reply stays as it is.")
        elif text is None:
            inbox.correct(review, None)
            say("It waits in `reviewbot inbox` again, for a reply to replace this one.")
        else:
            screen.print(_table([review]), plain(f"This replaces it: {text}", "cyan"))
            confirm("Approve that?", yes)
            inbox.correct(review, text.strip())
            say("Approved. `reviewbot publish` sends it.")


def _list(reviews: Sequence[Review], find: str) -> None:
    words = normalised(find)
    found = [
        (review.reply.at or 0, review)
        for review in reviews
        if review.reply
        and words in normalised(f"{review.author} {review.text} {review.reply.text}")
    ]
    newest = [review for _, review in sorted(found, key=lambda each: -each[0])[:LISTED]]
    screen.print(_table(newest) if newest else "No such reply is stored.")
    if len(found) > LISTED:
        say(f"These are the newest {LISTED} of {len(found):,}. --find narrows them.")


def _table(reviews: Sequence[Review]) -> Table:
    columns = (Column(name, ratio=1, overflow="fold") for name in ("Review", "Its reply"))
    table = Table("No.", *columns, box=box.SQUARE, show_lines=True, expand=True)
    for review in reviews:
        shown = Text.assemble(review_heading(review), "\n", plain(review.text))
        table.add_row(str(review.key), shown, plain(review.reply.text if review.reply else ""))
    return table
