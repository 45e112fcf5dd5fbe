"""`reviewbot pair`."""

from reviewbot.settings import home_folder
from reviewbot_cli.terminal import say
from reviewbot_server import auth


def pair() -> None:
    """Print a code for an extension that came from a browser's add-on site."""
    print(auth.new_code(home_folder()))
    say(f"It works once, for {auth.CODE_MINUTES} minutes, while `reviewbot serve` runs.")
