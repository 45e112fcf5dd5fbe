"""The messages on the socket. docs/protocol.md describes them, and client.js mirrors them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from reviewbot.drafting.draft import Change, Draft
from reviewbot.triage.assessment import Assessment

VERSION = 1
PATH = "/socket"
MAX_MESSAGE_BYTES = 65_536
MAX_OPEN_REQUESTS = 200
HELLO_SECONDS = 1.5

UNPAIRED = 4401
OTHER_VERSION = 4426

RequestId = Annotated[str, Field(min_length=1, max_length=64)]


class Hello(BaseModel, frozen=True):
    type: Literal["hello"]
    protocol: int
    token: str


class ReviewToAnswer(BaseModel, frozen=True):
    text: str = Field(pattern=r"\S", max_length=10_000)
    rating: int | None = Field(default=None, ge=1, le=5)
    author: str = Field(default="", max_length=500)
    version: str = Field(default="", max_length=100)
    language: str = Field(default="", max_length=35)


class DraftRequest(BaseModel, frozen=True):
    type: Literal["draft"]
    id: RequestId
    app: str | None = None
    review: ReviewToAnswer


class TailorRequest(BaseModel, frozen=True):
    type: Literal["tailor"]
    id: RequestId
    app: str | None = None
    review: ReviewToAnswer
    text: str = Field(pattern=r"\S", max_length=10_000)
    change: Change


class Cancel(BaseModel, frozen=True):
    type: Literal["cancel"]
    id: RequestId


class StatusRequest(BaseModel, frozen=True):
    type: Literal["status"]


Request = DraftRequest | TailorRequest | Cancel | StatusRequest
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class App(BaseModel, frozen=True):
    app: str
    name: str
    replies: int
    model: int | None


class Status(BaseModel, frozen=True):
    type: Literal["status"] = "status"
    protocol: int = VERSION
    apps: list[App]
    tailoring: bool


class DraftReady(BaseModel, frozen=True):
    type: Literal["draft"] = "draft"
    id: str
    draft: Draft


class Done(BaseModel, frozen=True):
    type: Literal["done"] = "done"
    id: str
    cancelled: bool = False
    triage: Assessment | None = None


class Failure(BaseModel, frozen=True):
    type: Literal["error"] = "error"
    id: str | None
    message: str


Response = Status | DraftReady | Done | Failure
