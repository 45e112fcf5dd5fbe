"""`reviewbot download`."""

from reviewbot_cli.terminal import say


def download() -> None:
    """Fetch the sentence encoder (480 MB, once). First use does this too."""
    from reviewbot.models.encoder_files import encoder_folder

    say(f"The encoder is in {encoder_folder()}")
