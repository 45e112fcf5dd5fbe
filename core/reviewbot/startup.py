"""Shortens the start of a process that is about to load the models."""

import gc
import threading

YOUNG_OBJECTS = 50_000  # Python's 700 makes it search torch's objects for cycles again and again


def collect_seldom() -> None:
    gc.set_threshold(YOUNG_OBJECTS)


def load_languages() -> None:
    """Unpack the language model on another core, while this one imports torch."""
    from reviewbot.text.language import identifier

    threading.Thread(target=identifier, daemon=True).start()
