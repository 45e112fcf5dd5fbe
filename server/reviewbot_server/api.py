"""The LitAPI: the drafting pipeline in LitServe's worker process."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from litserve import LitAPI

from reviewbot.drafting.drafters import Drafters
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review
from reviewbot.store import Store
from reviewbot_server.protocol import DraftReady, DraftRequest, Failure


def follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends this process however the parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class DraftingAPI(LitAPI):  # type: ignore[misc]
    def __init__(self, home: Path) -> None:
        super().__init__(api_path="/draft", stream=True)
        self.home = home

    def setup(self, device: str) -> None:
        follow_parent()
        self.store = Store(self.home)
        self.drafters = Drafters(self.store, torch.device(device))
        self.drafters.warm_up()

    def decode_request(self, request: DraftRequest) -> DraftRequest:
        return request

    def predict(self, request: DraftRequest) -> Iterator[DraftReady | Failure]:
        try:
            app = self.store.choose_app(request.app)
            review = Review(
                request.review.text, request.review.rating, app, author=request.review.author
            )
            for draft in self.drafters.draft([review])[0]:
                yield DraftReady(id=request.id, draft=draft)
        except ReviewbotError as error:
            yield Failure(id=request.id, message=str(error))

    def encode_response(self, output: Iterator[DraftReady | Failure]) -> Any:
        yield from output
