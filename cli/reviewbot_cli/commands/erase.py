"""`reviewbot erase`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot_cli.options import Yes
from reviewbot_cli.terminal import confirm, count, say

if TYPE_CHECKING:
    from reviewbot.userdata.erase import Erasure, Home, ReviewErasure
    from reviewbot.userdata.search import Search

SHOWN = 20


def erase(
    id: Annotated[str, typer.Option(help="The review with this id.")] = "",
    author: Annotated[
        str, typer.Option(help="The reviews by this name, or whose reply has it.")
    ] = "",
    text: Annotated[str, typer.Option(help="The reviews or replies with these words.")] = "",
    whole_app: Annotated[bool, typer.Option("--all", help="The whole app.")] = False,
    app: Annotated[
        str | None, typer.Option(help="The app. Without it, every app's reviews are searched.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Erase reviews or an app for privacy, with the snapshots and models that have them."""
    from reviewbot.userdata.erase import AppErasure, Home  # slow to import
    from reviewbot.userdata.search import Search

    if whole_app == bool(f"{id}{author}{text}".strip()):
        raise ReviewbotError("Name reviews with --id, --author or --text, or the app with --all.")
    with Database() as database:
        home = Home(database)
        if whole_app:
            app = home.find_app(app, whole_name=yes)
            _run(AppErasure(home, app), f"all of {app}", yes)
            say("Erased.")
        else:
            _erase_reviews(home, Search(id, author, text), app and home.find_app(app), yes)


def _erase_reviews(home: "Home", search: "Search", app: str | None, yes: bool) -> None:
    from reviewbot.userdata.copies import Kind
    from reviewbot.userdata.erase import ReviewErasure

    erasure = ReviewErasure(home, search, app or None)
    listed = [(each.latest, "") for each in erasure.live]
    listed += [(each.latest, " (only in a copy)") for each in erasure.only_in_copies()]
    answers, issues = erasure.changed_answers(), erasure.changed_issues()
    copies = any(map(erasure.paths, (Kind.SNAPSHOT, Kind.ARCHIVE, Kind.MODEL)))
    if not (listed or answers or issues or copies):
        _finish_earlier_run(erasure, yes)
        raise ReviewbotError(_no_match(home, search, app or None))
    for review, where in listed[:SHOWN]:
        say(f"{review.rating}/5 {review.author}{where}: {' '.join(review.text.split())[:150]}")
    if len(listed) > SHOWN:
        say(f"And {len(listed) - SHOWN:,} more.")
    for _, answer, left in answers:
        change = "loses the review or its author's name" if left else "is removed"
        say(f"Saved answer {answer.number} {change}: {answer.text}")
    for _, issue in issues:
        say(f'The known issue "{issue.name}" loses the review or its author\'s name.')
    what = f"{count(len(listed), 'review')} of {' and '.join(sorted(erasure.apps))}"
    _run(erasure, what if listed else "those words", yes)
    _show_own_texts(erasure)
    say("Erased.")
    if erasure.paths(Kind.MODEL):
        say("`reviewbot finetune` trains a new model without it.")


def _run(erasure: "Erasure", what: str, yes: bool) -> None:
    from reviewbot.userdata.copies import Kind

    models, snapshots = erasure.paths(Kind.MODEL), erasure.paths(Kind.SNAPSHOT)
    say(
        f"This erases {what} for good, with {count(len(models), 'model version')} and "
        f"{count(len(snapshots), 'snapshot')}. Backups, bundles and sheets outside "
        f"{erasure.database.home} are yours to delete."
    )
    for path in erasure.paths(Kind.ARCHIVE):
        say(f"It also deletes {path}, which has a copy.")
    if unfinished := erasure.paths(Kind.UNFINISHED):
        say(f"It also deletes the working files of {count(len(unfinished), 'unfinished command')}.")
    confirm("Erase?", yes)
    erasure.run()
    for path in erasure.paths(Kind.OTHER):
        say(f"{path} has a copy too. It may be your own file, so delete it yourself.", "yellow")


def _finish_earlier_run(erasure: "ReviewErasure", yes: bool) -> None:
    """Clear what no search can read: a killed command's files, and the database's free space."""
    from reviewbot.userdata.copies import Kind

    if unfinished := erasure.paths(Kind.UNFINISHED):
        commands = count(len(unfinished), "unfinished command")
        confirm(f"No review matches. Delete the working files of {commands} all the same?", yes)
    erasure.run()
    _show_own_texts(erasure)


def _show_own_texts(erasure: "ReviewErasure") -> None:
    for text in erasure.own_texts_left():
        say(f"Your own text has those words too. Change it by hand: {text}", "yellow")


def _no_match(home: "Home", search: "Search", app: str | None) -> str:
    from reviewbot.userdata.erase import Home, ReviewErasure

    message = f"No review of {app} matches." if app else "No review matches."
    first, *rest = search.author.split() or [""]
    if rest and ReviewErasure(Home(home.database), replace(search, author=first), app).found:
        return f"{message} Some have the name {first} alone. To see them, give --author {first}."
    return message
