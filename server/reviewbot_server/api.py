"""The LitAPI: the drafting pipeline in LitServe's worker process."""

import gc
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from litserve import LitAPI

from reviewbot.store import Store
from reviewbot_server.processes import follow_parent
from reviewbot_server.scheduler import Result, Task

if TYPE_CHECKING:
    from reviewbot_server.work import Work

Outcome = TypeVar("Outcome")

warn = logging.getLogger(__name__).warning


class DraftingAPI(LitAPI):  # type: ignore[misc]
    def __init__(self, home: Path, tell_device: Callable[[str], object]) -> None:
        super().__init__(api_path="/draft")
        self.home, self.tell_device = home, tell_device
        self.work: Work | None = None

    def setup(self, device: str) -> None:
        follow_parent()
        self._on_any_device(lambda work: work.drafters.warm_up())
        gc.collect()

    def _on_any_device(self, task: Callable[["Work"], Outcome]) -> Outcome:
        # Here, since the parent process has no use for what they import.
        from reviewbot.drafting.drafters import Drafters
        from reviewbot.models.device import best_device, give_up_gpu
        from reviewbot_server.work import Work

        try:
            if not self.work:
                self.work = Work(Drafters(Store(self.home), best_device(), warn))
                self.tell_device(best_device().type)
                gc.freeze()  # or each full collection would pause a request to walk torch itself
            return task(self.work)
        except RuntimeError as error:
            if not (message := give_up_gpu(error)):
                raise
            warn(message)
        self.work = None
        return self._on_any_device(task)

    def predict(self, request: list[Task]) -> list[Result]:
        return self._on_any_device(lambda work: work.do(request))
