"""The LitAPI: the drafting pipeline in LitServe's worker process."""

import gc
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from litserve import LitAPI

from reviewbot.models.device import best_device, give_up_gpu
from reviewbot.store import Store
from reviewbot_server.processes import follow_parent
from reviewbot_server.protocol import Job
from reviewbot_server.scheduler import Result

if TYPE_CHECKING:
    from reviewbot_server.work import Work

Outcome = TypeVar("Outcome")

warn = logging.getLogger(__name__).warning


class DraftingAPI(LitAPI):  # type: ignore[misc]
    def __init__(self, home: Path) -> None:
        super().__init__(api_path="/draft")
        self.home = home
        self.work: Work | None = None

    def setup(self, device: str) -> None:
        follow_parent()
        self._on_any_device(lambda work: work.drafters.warm_up())
        gc.freeze()  # or each full collection would pause a request to walk the models

    def _on_any_device(self, task: Callable[["Work"], Outcome]) -> Outcome:
        # Here, since the parent process has no use for what they import.
        from reviewbot.drafting.drafters import Drafters
        from reviewbot_server.work import Work

        try:
            self.work = self.work or Work(Drafters(Store(self.home), best_device(), warn))
            return task(self.work)
        except RuntimeError as error:
            if not (message := give_up_gpu(error)):
                raise
            warn(message)
        self.work = None
        return self._on_any_device(task)

    def decode_request(self, request: list[Job]) -> list[Job]:
        return request

    def predict(self, request: list[Job]) -> list[Result]:
        return self._on_any_device(lambda work: work.do(request))

    def encode_response(self, output: list[Result]) -> list[Result]:
        return output
