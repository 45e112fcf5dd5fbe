"""The parts that several of the socket's messages share."""

from typing import Annotated

from pydantic import BaseModel, Field

from reviewbot.inbox import Inbox
from reviewbot.reviews import Review, Store

RequestId = Annotated[str, Field(min_length=1, max_length=64)]
AppName = Annotated[str | None, Field(max_length=500)]
Key = Annotated[int, Field(ge=0, lt=2**63)]
Words = Annotated[str, Field(pattern=r"\S", max_length=10_000)]
Texts = Annotated[tuple[Words, ...], Field(max_length=60)]


class ReviewToAnswer(BaseModel, frozen=True):
    text: Words
    rating: int | None = Field(default=None, ge=1, le=5)
    author: str = Field(default="", max_length=500)
    version: str = Field(default="", max_length=100)
    language: str = Field(default="", max_length=35)
    written_in: str = Field(default="", pattern="^[a-z]{0,3}$")
    store: Store = Store.PLAY
    key: Key | None = None

    @classmethod
    def of(cls, review: Review) -> "ReviewToAnswer":
        shown = ("text", "rating", "author", "version", "store", "key")
        return cls.model_construct(**{name: getattr(review, name) for name in shown})


class AppRequest(BaseModel, frozen=True):
    id: RequestId
    app: AppName = None

    def app_in(self, inbox: Inbox) -> str:
        return inbox.database.known_app(self.app, exact=True)


class About(BaseModel, frozen=True):
    app: AppName = None
    review: ReviewToAnswer

    def review_in(self, inbox: Inbox) -> Review:
        app, key = inbox.database.known_app(self.app, exact=True), self.review.key
        if key is None:
            return Review(app=app, **self.review.model_dump())
        return inbox.find(app, key, self.review.text, self.review.rating)
