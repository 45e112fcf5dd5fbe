"""`reviewbot serve`."""

from reviewbot import settings
from reviewbot.store import Store
from reviewbot_cli.extension import refresh_extensions
from reviewbot_cli.inputs import Port
from reviewbot_cli.terminal import say
from reviewbot_server.listening import listen


def serve(port: Port = settings.DEFAULT_PORT) -> None:
    """Start the model server that the extension talks to."""
    home = settings.home()
    with listen(port) as listener:
        say("Loading the models...")
        refresh_extensions(home)
        with Store(home) as store:
            if not any(map(store.has_replies, store.apps())):
                say("Drafts are starters until you run `reviewbot finetune FILE`.")

        from reviewbot.models.encoder_files import encoder_folder
        from reviewbot_server.serving import serve

        encoder_folder()  # here a download can show its progress, or a failure its message
        serve(
            home,
            listener,
            lambda device: say(f"Ready on 127.0.0.1:{port} ({device}). Stop with Ctrl-C."),
        )
