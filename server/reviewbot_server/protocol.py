"""The messages of the socket and of `POST /draft`. docs/protocol.md describes them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, SerializerFunctionWrapHandler, TypeAdapter, model_serializer

from reviewbot.alerts import Alert
from reviewbot.drafting.draft import Change, Draft
from reviewbot.inbox import Inbox
from reviewbot.profile import Reach
from reviewbot.reviews import Earlier, Flag, Review, Store
from reviewbot.triage.analysis import Analysis, Priority, Span
from reviewbot_server import reports, teaching
from reviewbot_server.messages import AppName, AppRequest, RequestId, ReviewToAnswer, Words

VERSION = 1
PATH = "/socket"
MAX_MESSAGE_BYTES = 65_536
MAX_OPEN_REQUESTS = 200
MAX_CLIENTS = 100
HELLO_SECONDS = 1.5

UNPAIRED = 4401
OTHER_VERSION = 4426

Texts = Annotated[tuple[Words, ...], Field(max_length=60)]


class Hello(BaseModel, frozen=True):
    type: Literal["hello"]
    protocol: int
    token: str = ""
    code: str = ""


class About(BaseModel, frozen=True):
    app: AppName = None
    review: ReviewToAnswer

    def review_in(self, inbox: Inbox) -> Review:
        app, key = inbox.database.known_app(self.app, exact=True), self.review.key
        if key is None:
            return Review(app=app, **self.review.model_dump())
        return inbox.find(app, key, self.review.text, self.review.rating)


class DraftInput(About, frozen=True):
    """The body of `POST /draft`."""

    declined: Texts = ()


class DraftRequest(DraftInput, frozen=True):
    type: Literal["draft"]
    id: RequestId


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


class Edit(About, frozen=True):
    """A change to the database."""

    type: Literal["learn", "approve", "save", "retire"]
    id: RequestId
    text: Words
    offered: Texts | None = None
    reach: Reach = Reach.EXACT  # of `retire`


class AddApp(BaseModel, frozen=True):
    type: Literal["add_app"]
    id: RequestId
    app: str = Field(pattern=r"^[\w.-]{1,200}$")


class Cancel(BaseModel, frozen=True):
    type: Literal["cancel"]
    id: RequestId


class StatusRequest(BaseModel, frozen=True):
    type: Literal["status"]


Write = Edit | AddApp | teaching.Lesson
Job = (
    DraftRequest
    | CompleteRequest
    | TailorRequest
    | QueueRequest
    | teaching.Question
    | reports.Question
    | Write
)
Request = Job | Cancel | StatusRequest
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class App(BaseModel, frozen=True):
    app: str
    name: str
    replies: int
    model: int | None
    trained: int | None
    alerts: list[Alert]
    sync_by: int | None  # when Google Play begins to drop reviews that were never synced
    to_review: list[str]  # known issues that nobody has looked at for long


class Paired(BaseModel, frozen=True):
    type: Literal["paired"] = "paired"
    token: str


class Status(BaseModel, frozen=True):
    type: Literal["status"] = "status"
    protocol: int = VERSION
    apps: list[App]
    tailoring: bool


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
    result: teaching.Result | reports.Result | None = None

    @model_serializer(mode="wrap")
    def _asked_for(self, whole: SerializerFunctionWrapHandler) -> dict[str, object]:
        return {name: value for name, value in whole(self).items() if value is not None}


class Failure(BaseModel, frozen=True):
    type: Literal["error"] = "error"
    id: str | None
    message: str


Response = Paired | Status | DraftReady | Done | Failure
