"""`reviewbot topics`."""

from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot.database import Database
from reviewbot_cli.notices import catalogue_of
from reviewbot_cli.options import App
from reviewbot_cli.terminal import plain, say, screen

topics = typer.Typer(
    help="List, rename and merge the topics of your reviews.", no_args_is_help=True
)

Topic = Annotated[str, typer.Argument(help="Its name or number.", show_default=False)]


@topics.command("list")
def list_(app: App = None) -> None:
    """List the topics, the largest first, each with a typical review."""
    with Database() as database:
        catalogue = catalogue_of(database, database.known_app(app))
    example = Column("Such as", ratio=1, no_wrap=True)
    table = Table("No.", "Reviews", "Topic", example, box=box.SIMPLE_HEAD, expand=True)
    for topic, reviews in catalogue.by_topic(catalogue.reviews).items():
        merged = [f"+ {t.name}" for t in catalogue.topics.values() if t.merged_into == topic.key]
        cells = (topic.key, len(reviews), "\n".join([topic.name, *merged]))
        table.add_row(*map(plain, cells), plain(" ".join(reviews[0].text.split())))
    screen.print(table if table.rows else "No three reviews share a problem yet.")


@topics.command()
def rename(topic: Topic, name: str, app: App = None) -> None:
    """Give a topic another name."""
    from reviewbot.inbox import Inbox  # slow to import

    with Database() as database:
        Inbox(database).topics.rename(database.known_app(app), topic, name)
    say(f'It is now "{name.strip()}".')


@topics.command()
def merge(
    names: Annotated[list[str], typer.Argument(help="Topics, by name or number.")],
    into: Annotated[str, typer.Option(help="The topic that they become part of.")],
    app: App = None,
) -> None:
    """Count some topics as part of another. `split` undoes it."""
    from reviewbot.inbox import Inbox

    with Database() as database:
        Inbox(database).topics.merge(database.known_app(app), names, into)
    say("Merged.")


@topics.command()
def split(topic: Topic, app: App = None) -> None:
    """Let a topic that was merged into another stand alone again."""
    from reviewbot.inbox import Inbox

    with Database() as database:
        Inbox(database).topics.merge(database.known_app(app), [topic], None)
    say("It stands alone again.")
