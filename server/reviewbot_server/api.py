"""The LitAPI: the drafting pipeline in LitServe's worker process."""

import multiprocessing
import os
import signal
import threading
from pathlib import Path

import torch
from litserve import LitAPI

from reviewbot.drafting.drafters import Drafters
from reviewbot.store import Store
from reviewbot_server.protocol import Job
from reviewbot_server.work import Result, Work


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
        super().__init__(api_path="/draft")
        self.home = home

    def setup(self, device: str) -> None:
        follow_parent()
        drafters = Drafters(Store(self.home), torch.device(device))
        drafters.warm_up()
        self.work = Work(drafters)

    def decode_request(self, request: list[Job]) -> list[Job]:
        return request

    def predict(self, request: list[Job]) -> list[Result]:
        return self.work.do(request)

    def encode_response(self, output: list[Result]) -> list[Result]:
        return output
