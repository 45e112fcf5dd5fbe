"""Learns how a developer answers app reviews, and drafts the next answer.

Start with `Assistant`, which runs the models, and `Inbox`, which keeps each review's state.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant
    from reviewbot.database import Database
    from reviewbot.inbox import Inbox
    from reviewbot.reviews import Review

__all__ = ["Assistant", "Database", "Inbox", "Review"]

_MODULES = {"Assistant": "assistant", "Database": "database", "Inbox": "inbox", "Review": "reviews"}


def __getattr__(name: str) -> object:
    """Import each class on first use, since `Assistant` takes seconds to import torch."""
    if name not in _MODULES:
        raise AttributeError(f"module 'reviewbot' has no attribute {name!r}")
    return getattr(import_module(f"reviewbot.{_MODULES[name]}"), name)
