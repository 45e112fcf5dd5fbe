"""The messages on the socket. docs/protocol.md describes them, and client.js mirrors them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, SerializerFunctionWrapHandler, TypeAdapter, model_serializer

from reviewbot.drafting.draft import Change, Draft
from reviewbot.reviews import Earlier, Review
from reviewbot.store import Store
from reviewbot.triage.assessment import Assessment

VERSION = 1
PATH = "/socket"
MAX_MESSAGE_BYTES = 65_536
MAX_OPEN_REQUESTS = 200
MAX_CLIENTS = 100
HELLO_SECONDS = 1.5

UNPAIRED = 4401
OTHER_VERSION = 4426

RequestId = Annotated[str, Field(min_length=1, max_length=64)]
Words = Annotated[str, Field(pattern=r"\S", max_length=10_000)]
Texts = Annotated[tuple[Words, ...], Field(max_length=60)]


class Hello(BaseModel, frozen=True):
    type: Literal["hello"]
    protocol: int
    token: str = ""
    code: str = ""


class ReviewToAnswer(BaseModel, frozen=True):
    text: Words
    rating: int | None = Field(default=None, ge=1, le=5)
    author: str = Field(default="", max_length=500)
    version: str = Field(default="", max_length=100)
    language: str = Field(default="", max_length=35)
    written_in: str = Field(default="", pattern="^[a-z]{0,3}$")
    key: int | None = Field(default=None, ge=0, lt=2**63)


class Asked(BaseModel, frozen=True):
    id: RequestId
    app: str | None = Field(default=None, max_length=500)


class About(Asked, frozen=True):
    review: ReviewToAnswer

    def review_in(self, store: Store) -> Review:
        app, key = store.known_app(self.app), self.review.key
        if key is None:
            return Review(app=app, **self.review.model_dump())
        return store.queue.find(app, key, self.review.text)


class DraftRequest(About, frozen=True):
    type: Literal["draft"]
    declined: Texts = ()


class CompleteRequest(About, frozen=True):
    type: Literal["complete"]
    text: str = Field(max_length=10_000)


class TailorRequest(About, frozen=True):
    type: Literal["tailor"]
    text: Words
    change: Change


class QueueRequest(Asked, frozen=True):
    type: Literal["queue"]


class Chore(About, frozen=True):
    """A change to the store."""

    type: Literal["learn", "approve", "save", "retire"]
    text: Words
    offered: Texts | None = None


class AddApp(BaseModel, frozen=True):
    type: Literal["add_app"]
    id: RequestId
    app: str = Field(pattern=r"^[\w.-]{1,200}$")


class Cancel(BaseModel, frozen=True):
    type: Literal["cancel"]
    id: RequestId


class StatusRequest(BaseModel, frozen=True):
    type: Literal["status"]


Job = DraftRequest | CompleteRequest | TailorRequest | QueueRequest  # for the worker
Request = Job | Chore | AddApp | Cancel | StatusRequest
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class App(BaseModel, frozen=True):
    app: str
    name: str
    replies: int
    model: int | None
    trained: int | None


class Paired(BaseModel, frozen=True):
    type: Literal["paired"] = "paired"
    token: str


class Status(BaseModel, frozen=True):
    type: Literal["status"] = "status"
    protocol: int = VERSION
    apps: list[App]
    tailoring: bool


class DraftReady(BaseModel, frozen=True):
    type: Literal["draft"] = "draft"
    id: str
    draft: Draft


class Queued(BaseModel, frozen=True):
    review: ReviewToAnswer
    triage: Assessment
    earlier: Earlier | None
    limit: int


class Done(BaseModel, frozen=True):
    """It has only the parts that its kind of request asks for."""

    type: Literal["done"] = "done"
    id: str
    cancelled: bool = False
    triage: Assessment | None = None
    limit: int | None = None
    completion: str | None = None
    queue: list[Queued] | None = None
    waiting: int | None = None

    @model_serializer(mode="wrap")
    def _asked_for(self, whole: SerializerFunctionWrapHandler) -> dict[str, object]:
        return {name: value for name, value in whole(self).items() if value is not None}


class Failure(BaseModel, frozen=True):
    type: Literal["error"] = "error"
    id: str | None
    message: str


Response = Paired | Status | DraftReady | Done | Failure
