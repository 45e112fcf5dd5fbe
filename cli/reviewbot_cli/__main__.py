"""Starts `reviewbot`. The server's child processes import this too, so it imports little."""

import gc
import os


def run() -> None:
    from reviewbot.startup import collect_seldom

    collect_seldom()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from reviewbot_cli.main import main

    try:
        main()
    finally:
        gc.freeze()  # or Python searches all of torch's objects for cycles as it exits


if __name__ == "__main__":
    run()
