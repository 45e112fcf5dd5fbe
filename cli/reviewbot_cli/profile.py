"""`reviewbot app`."""

from typing import Annotated

import typer
from rich.console import Console

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Profile
from reviewbot.store import Store
from reviewbot_cli.inputs import App
from reviewbot_cli.terminal import plain


def profile(
    app: App = None,
    name: Annotated[str | None, typer.Option(help="The app's name, as replies spell it.")] = None,
    category: Annotated[str | None, typer.Option(help="Its category, such as FINANCE.")] = None,
) -> None:
    """Show or set what exports leave out: the app's name and category."""
    with Store(settings.home()) as store:
        app = store.choose_app(app)
        if app not in store.apps():
            raise ReviewbotError(f"The store has no app {app}. Run `reviewbot import FILE` first.")
        old = store.profile(app)
        new = Profile(
            app,
            old.name if name is None else name.strip(),
            old.category if category is None else category.strip().upper(),
        )
        if new != old:
            store.set_profile(new)
    for field, value in vars(new).items():
        Console().print(plain(f"{field}: {value or '(not set)'}"), soft_wrap=True)
