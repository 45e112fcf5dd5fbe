"""The LitAPI: `Assistant` in LitServe's worker process. HTTP and the socket both come here."""

import gc
import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard, cast

from litserve import LitAPI
from starlette.responses import JSONResponse

from reviewbot import bulk
from reviewbot.database import Database
from reviewbot.drafting.chat import Messages
from reviewbot.drafting.draft import MAX_DRAFTS, Draft
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.models.arrays import Floats
from reviewbot.models.opener import Opener
from reviewbot.reviews import Review
from reviewbot.triage.analysis import Analysis
from reviewbot_server import protocol, reports, teaching
from reviewbot_server.messages import About
from reviewbot_server.protocol import Done, DraftInput, DraftOutput, Triage

CPU_BATCH, GPU_BATCH = 8, 64
QUEUE = 200  # the most urgent waiting reviews that a client lists
STEP = 12  # reviews that are analysed or read at once, and so how long another request may wait
WARM_SECONDS = 0.03  # of one step
CACHED_ANALYSES = 400  # so that typing a reply does not analyse its review again


@dataclass(frozen=True)
class Reload:
    """Loads a change to an app before its next request would have to."""

    app: str


@dataclass(frozen=True)
class Warm:
    """One step of filling an app's caches. It returns whether there are more."""

    app: str
    first: bool


@dataclass(frozen=True)
class Prepare:
    """The quick first step of a socket's request for drafts."""

    request: protocol.DraftRequest | protocol.ProposeRequest


@dataclass(frozen=True)
class Prepared:
    triage: Triage
    leading: list[Draft]  # whose places are certain
    opening: tuple[Review, str] | None  # what to write one for, and the app's category


@dataclass(frozen=True)
class StoreAnalyses:
    """One step of the work behind a `queue` or a report, short enough to let others in between."""

    reviews: Sequence[Review]


@dataclass(frozen=True)
class Read:
    """The same for a `survey` request."""

    reviews: Sequence[Review]


@dataclass(frozen=True)
class Ranked:
    """What a `queue` request finds first."""

    most_urgent: Sequence[Review]
    waiting: int


@dataclass(frozen=True)
class Describe:
    """One step of making those reviews into its rows."""

    reviews: Sequence[Review]


@dataclass(frozen=True)
class Unread:
    """Asks which reviews the inbox page needs analysed: those that wait, or those for topics."""

    app: str
    waiting: bool


@dataclass(frozen=True)
class Gist:
    """Places the words of a search among the problems that reviews state."""

    text: str


@dataclass(frozen=True)
class FinishTailoring:
    request: protocol.TailorRequest
    answer: str  # the larger model's


Task = (
    DraftInput
    | protocol.CompleteRequest
    | protocol.TailorRequest
    | protocol.QueueRequest
    | FinishTailoring
    | teaching.Question
    | reports.Question
    | StoreAnalyses
    | Read
    | Describe
    | Reload
    | Warm
    | Prepare
    | Unread
    | Gist
)
Step = list[Review] | list[protocol.Queued] | Ranked | Prepared | Messages | Floats | bool | None
Result = DraftOutput | Done | Draft | Step
BESIDE_OPENINGS = (DraftInput, protocol.CompleteRequest, Prepare, Gist)


def _needs_drafts(task: Task) -> TypeGuard[DraftInput]:
    has_text = isinstance(task, protocol.ProposeRequest) and task.text is not None
    return isinstance(task, DraftInput) and not has_text


class ErrorResponse(JSONResponse):
    """One request's error. An exception would fail the others in its batch too."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__({"detail": message}, status)
        self.message = message


class ReviewAPI(LitAPI):  # type: ignore[misc]
    """`report` tells the server's process the batch size and device, or why loading failed."""

    def __init__(
        self, home: Path, report: Callable[[dict[str, object]], object], opener: Opener
    ) -> None:
        super().__init__(api_path="/draft", max_batch_size=CPU_BATCH)
        self.home, self.report, self.opener = home, report, opener

    def setup(self, device: str) -> None:
        """Load the models. LitServe's `device` is not used: asking it would load torch twice."""
        from reviewbot.assistant import Assistant  # only the worker needs torch

        try:
            self.inbox = Inbox(Database(self.home))
            self.assistant = Assistant(
                self.inbox.database, warn=logging.getLogger(__name__).warning, opener=self.opener
            )
        except ReviewbotError as error:
            self.report({"error": str(error)})
            raise SystemExit from error
        self.analyses: OrderedDict[Review, Analysis] = OrderedDict()
        self.warming: dict[str, Iterator[None]] = {}
        gc.freeze()
        on_cpu = self.assistant.device.type == "cpu"
        self.max_batch_size = CPU_BATCH if on_cpu else GPU_BATCH
        # The socket's openings are batched elsewhere, and on a CPU the rest gains little.
        self.report({"device": self.assistant.device.type, "batch": 1 if on_cpu else GPU_BATCH})

    def decode_request(self, request: DraftInput) -> Task:
        """The annotation is the contract of `POST /draft`. The socket sends other tasks too."""
        return request

    def predict(self, tasks: list[Task]) -> list[Result | ReviewbotError]:
        """Do a batch. Its reviews are drafted together, and anything else by itself."""
        self.assistant.share_cpu(all(isinstance(task, BESIDE_OPENINGS) for task in tasks))
        drafted = iter(self._draft(list(filter(_needs_drafts, tasks))))
        return [next(drafted) if _needs_drafts(task) else self._do(task) for task in tasks]

    def encode_response(self, output: Any) -> DraftOutput:
        """The annotation is the contract of `POST /draft`. The socket gets any `Result`."""
        failed = isinstance(output, ReviewbotError)
        return cast(DraftOutput, ErrorResponse(str(output)) if failed else output)

    def _draft(self, requests: Sequence[DraftInput]) -> Sequence[Result | ReviewbotError]:
        try:
            reviews = [request.review_in(self.inbox) for request in requests]
            # `Prepare` has just analysed those of the socket.
            prepared = not any(type(request) is DraftInput for request in requests)
            analyses = list(map(self._known, reviews)) if prepared else self._analyse(reviews)
            drafts = self.assistant.draft(analyses, declined=[each.declined for each in requests])
        except ReviewbotError as error:
            if len(requests) == 1:
                return [error]
            return [self._draft([request])[0] for request in requests]  # find whose it is
        return list(map(self._output, requests, analyses, drafts))

    def _output(self, request: DraftInput, analysis: Analysis, drafts: list[Draft]) -> Result:
        review = analysis.review
        if isinstance(request, protocol.ProposeRequest):
            return Done(id=request.id, result=bulk.from_drafts(analysis, drafts, request.choice))
        drafts = self._with_approved(request, review, drafts)
        return DraftOutput(drafts=drafts, triage=Triage.of(analysis), limit=review.store.limit)

    def _with_approved(
        self, request: DraftInput, review: Review, drafts: list[Draft]
    ) -> list[Draft]:
        in_a_page = isinstance(request, protocol.DraftRequest) and not review.key
        approved = self.inbox.approved_for(review) if in_a_page else None
        if approved and approved not in request.declined:
            own = Draft(
                text=approved, source="approved", confidence=1, checks=(), readiness="ready"
            )
            drafts = [own, *(each for each in drafts if each.text != approved)][:MAX_DRAFTS]
        return drafts

    def _prepare(self, request: protocol.DraftRequest | protocol.ProposeRequest) -> Prepared:
        from reviewbot.drafting.openings import has_a_point, model_input  # these import torch

        (analysis,) = self._analyse([review := request.review_in(self.inbox)])
        leading = []
        if isinstance(request, protocol.DraftRequest) and request.stream:
            declared = self.assistant.leading(analysis, request.declined)
            leading = self._with_approved(request, review, declared)
        category = self.inbox.database.profiles.get(review.app).category
        opening = (model_input(analysis), category) if has_a_point(analysis) else None
        return Prepared(Triage.of(analysis), leading, opening)

    def _warm(self, task: Warm) -> bool:
        if task.first or task.app not in self.warming:
            self.warming[task.app] = self.assistant.warming(task.app)
        end = time.monotonic() + WARM_SECONDS
        if any(time.monotonic() > end for _ in self.warming[task.app]):
            return True
        del self.warming[task.app]
        gc.collect()  # an old pipeline has cycles, and 100 MB for a long history
        return False

    def _do(self, task: Task) -> Result | ReviewbotError:
        assistant = self.assistant
        try:
            match task:
                case protocol.CompleteRequest():
                    return Done(
                        id=task.id, completion=assistant.complete(self._of(task), task.text)
                    )
                case protocol.TailorRequest():
                    return assistant.tailoring(self._of(task), task.text, task.change).prompt()
                case FinishTailoring(request, answer):
                    tailoring = assistant.tailoring(self._of(request), request.text, request.change)
                    return tailoring.finish(answer)
                case protocol.QueueRequest():
                    return self._queue(task)
                case StoreAnalyses(reviews):
                    assistant.store_analyses(reviews)
                case Describe(reviews):
                    return list(map(protocol.Queued.of, assistant.analyse(reviews)))
                case Read(reviews):
                    assistant.read(reviews)
                case _ if isinstance(task, teaching.Question):
                    found = teaching.answer(assistant, self.inbox, task)
                    return found if isinstance(found, list) else Done(id=task.id, result=found)
                case _ if isinstance(task, reports.Question):
                    made = reports.answer(assistant, self.inbox, task)
                    return made if isinstance(made, list) else Done(id=task.id, result=made)
                case protocol.ProposeRequest(text=str(text)):
                    return Done(id=task.id, result=bulk.from_text(assistant, self._of(task), text))
                case Unread(app, waiting):
                    return reports.unread(assistant, self.inbox, app, waiting)
                case Gist(text):
                    return assistant.gists([text])
                case Reload(app):
                    assistant.pipeline(app)
                case Warm():
                    return self._warm(task)
                case Prepare(request):
                    return self._prepare(request)
        except ReviewbotError as error:
            return error
        return None

    def _queue(self, request: protocol.QueueRequest) -> Ranked | list[Review]:
        """Return the ranking or, if many reviews have not been analysed yet, those reviews."""
        waiting = self.inbox.waiting(request.app_in(self.inbox))
        waiting = [review for review in waiting if request.store in (None, review.store)]
        if len(missing := self.assistant.not_analysed(waiting)) > STEP:
            return missing
        return Ranked(self.assistant.by_urgency(waiting)[:QUEUE], len(waiting))

    def _of(self, request: About) -> Analysis:
        return self._known(request.review_in(self.inbox))

    def _known(self, review: Review) -> Analysis:
        found = self.analyses.get(review)
        return found if found and found.review.key == review.key else self._analyse([review])[0]

    def _analyse(self, reviews: Sequence[Review]) -> list[Analysis]:
        analyses = self.assistant.analyse(reviews) if reviews else []
        self.analyses.update(zip(reviews, analyses, strict=True))
        while len(self.analyses) > CACHED_ANALYSES:
            self.analyses.popitem(last=False)
        return analyses
