"""The requests that change the store. They need no model, so they never hold up the worker."""

import sqlite3
from pathlib import Path

from reviewbot.approval import fault_in
from reviewbot.drafting.retiring import retire
from reviewbot.errors import ReviewbotError
from reviewbot.learning import learn_reply, save_draft
from reviewbot.storage.queue import Decision
from reviewbot.store import Store
from reviewbot_server.protocol import AddApp, Chore


def do_chore(home: Path, request: Chore | AddApp) -> str | None:
    """Returns the app whose drafts it may have changed."""
    try:
        with Store(home) as store:
            if isinstance(request, AddApp):
                store.add_app(request.app)
                return None
            _change(store, request)
            return None if request.type == "approve" else store.known_app(request.app)
    except (sqlite3.DatabaseError, OSError) as error:
        raise ReviewbotError(f"The store cannot be written: {error}.") from error


def _change(store: Store, request: Chore) -> None:
    review, text = request.review_in(store), request.text.strip()
    if request.type == "retire":
        retire(store, review.app, text)
    elif request.type == "save":
        save_draft(store, review, text)
    elif review.rating is None:
        raise ReviewbotError("The review's stars are unknown, so its reply cannot be kept.")
    elif request.type == "learn":
        learn_reply(store, review, text, request.offered)
    elif review.key is None:
        raise ReviewbotError("Only a review from the queue can be approved.")
    elif fault := fault_in(text, review.marketplace):
        raise ReviewbotError(f"Not approved: {fault}.")
    else:
        store.queue.decide(Decision(review, text), request.offered or ())
