"""`reviewbot knowledge`: help articles."""

from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot_cli.options import App, Encoding
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

knowledge = typer.Typer(help="Let drafts quote your help articles.", no_args_is_help=True)

READ_AHEAD = 50  # with more new articles, the first draft would have a wait


@knowledge.command()
def add(
    paths: Annotated[
        list[Path],
        typer.Argument(help="Folders, or files of Markdown, HTML, text, or title, body and url."),
    ],
    app: App = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Read help articles. Adding them again updates them."""
    from reviewbot.inbox import Inbox  # slow to import

    with Database() as database:
        app = database.known_app(app)
        outcomes, problems = Inbox(database).knowledge.add(app, paths, encoding)
        for problem in problems:
            say(f"Skipped: {problem}", "yellow")
        if not outcomes.total():
            say("Error: No article was read.", "red")
            raise typer.Exit(1)
        parts = (
            f"{outcomes[each]:,} {each}" for each in ("added", "changed", "unchanged", "removed")
        )
        say(f"Articles: {', '.join(parts)}.")
        if outcomes["added"] + outcomes["changed"] > READ_AHEAD:
            from reviewbot.assistant import Assistant

            with progress_bars() as progress:
                Assistant(database).matches(app, [], progress)


@knowledge.command("list")
def list_(app: App = None) -> None:
    """List the articles, by file."""
    from reviewbot.inbox import Inbox

    with Database() as database:
        files = Inbox(database).knowledge.files(database.known_app(app))
    columns = (Column(name, overflow="fold") for name in ("File", "Article", "Link"))
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for path, articles in files.items():
        for number, article in enumerate(articles):
            table.add_row(plain("" if number else path), plain(article.title), plain(article.url))
    screen.print(table if files else "There is no article. Add some with `knowledge add`.")


@knowledge.command()
def remove(
    source: Annotated[str, typer.Argument(help="A file or a folder, as `knowledge list` has it.")],
    app: App = None,
) -> None:
    """Remove every article of a file or a folder. The files themselves stay."""
    from reviewbot.inbox import Inbox

    with Database() as database:
        removed = Inbox(database).knowledge.remove(database.known_app(app), source)
    say(f"Removed {count(removed, 'article')}. `reviewbot knowledge add` brings them back.")
