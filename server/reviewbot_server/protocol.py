"""The messages of the socket and of `POST /draft`. docs/protocol.md describes them."""

from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
)

from reviewbot.bulk import Proposal
from reviewbot.drafting.draft import Change, Draft
from reviewbot.reviews import Earlier, Flag, Store
from reviewbot.triage.analysis import Analysis, Priority, Span
from reviewbot_server import browsing, edits, jobs, reports, teaching
from reviewbot_server.messages import About, AppRequest, RequestId, ReviewToAnswer, Texts, Words
from reviewbot_server.status import Status

MAX_MESSAGE_BYTES = 65_536
MAX_OPEN_REQUESTS = 200
MAX_CLIENTS = 100
HELLO_SECONDS = 1.5

UNPAIRED = 4401
OTHER_VERSION = 4426


class Hello(BaseModel, frozen=True):
    type: Literal["hello"]
    protocol: int
    token: str = ""
    code: str = ""


class DraftInput(About, frozen=True):
    """The body of `POST /draft`."""

    declined: Texts = ()


class DraftRequest(DraftInput, frozen=True):
    type: Literal["draft"]
    id: RequestId
    stream: bool = False


class CompleteRequest(About, frozen=True):
    type: Literal["complete"]
    id: RequestId
    text: str = Field(max_length=10_000)


class TailorRequest(About, frozen=True):
    type: Literal["tailor"]
    id: RequestId
    text: Words
    change: Change


class QueueRequest(AppRequest, frozen=True):
    type: Literal["queue"]
    store: Store | None = None


class ProposeRequest(DraftInput, frozen=True):
    """Asks what one review would get on a screen that approves many: this text, or its draft."""

    type: Literal["propose"]
    id: RequestId
    text: Words | None = None
    choice: int = Field(default=0, ge=0, le=2)


class TranslateRequest(AppRequest, frozen=True):
    type: Literal["translate"]
    text: Words
    language: str = Field(pattern="^[a-z]{2,3}$")
    model: bool = False  # the larger model may be asked


class ServerRequest(BaseModel, frozen=True):
    type: Literal["code", "stop"]
    id: RequestId


class Cancel(BaseModel, frozen=True):
    type: Literal["cancel"]
    id: RequestId


class StatusRequest(BaseModel, frozen=True):
    type: Literal["status"]


Job = (
    DraftRequest
    | CompleteRequest
    | TailorRequest
    | QueueRequest
    | teaching.Question
    | reports.Question
    | ProposeRequest
    | TranslateRequest
    | ServerRequest
    | browsing.Question
    | jobs.Request
    | jobs.AddUploads
    | edits.Write
)
Request = Job | Cancel | StatusRequest
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class Paired(BaseModel, frozen=True):
    type: Literal["paired"] = "paired"
    token: str


class Triage(BaseModel, frozen=True):
    """The part of an `Analysis` that clients show."""

    helpfulness: float
    flags: tuple[Flag, ...]
    priority: Priority
    subject: str
    language: str
    why: tuple[Span, ...]

    @classmethod
    def of(cls, analysis: Analysis) -> "Triage":
        return cls.model_validate(analysis, from_attributes=True)


class DraftOutput(BaseModel, frozen=True):
    """The answer to `POST /draft`. The socket makes it a message for each draft, then `done`."""

    drafts: list[Draft]
    triage: Triage
    limit: int


class DraftReady(BaseModel, frozen=True):
    type: Literal["draft"] = "draft"
    id: str
    draft: Draft


class TriageReady(BaseModel, frozen=True):
    type: Literal["triage"] = "triage"
    id: str
    triage: Triage
    limit: int


class Queued(BaseModel, frozen=True):
    review: ReviewToAnswer
    triage: Triage
    earlier: Earlier | None
    limit: int

    @classmethod
    def of(cls, analysis: Analysis) -> "Queued":
        review = analysis.review
        return cls(
            review=ReviewToAnswer.of(review),
            triage=Triage.of(analysis).model_copy(update={"why": ()}),
            earlier=review.earlier,
            limit=review.store.limit,
        )


class Translation(BaseModel, frozen=True):
    text: str | None
    language: str  # of the original


class Code(BaseModel, frozen=True):
    code: str


class Done(BaseModel, frozen=True):
    """It has only the parts that its kind of request asks for."""

    type: Literal["done"] = "done"
    id: str
    cancelled: bool = False
    triage: Triage | None = None
    limit: int | None = None
    completion: str | None = None
    queue: list[Queued] | None = None
    waiting: int | None = None
    result: SerializeAsAny[BaseModel] | Proposal | None = None

    @model_serializer(mode="wrap")
    def _asked_for(self, whole: SerializerFunctionWrapHandler) -> dict[str, object]:
        return {name: value for name, value in whole(self).items() if value is not None}


class Failure(BaseModel, frozen=True):
    type: Literal["error"] = "error"
    id: str | None
    message: str


Response = Paired | Status | TriageReady | DraftReady | Done | Failure
