"""The socket's requests that change the database. None needs a model."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from reviewbot.database import Database, DatabaseError
from reviewbot.database.imports import find_import, undo
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.profile import Answer, Reach
from reviewbot.reviews import Reply, Review
from reviewbot.settings import Settings
from reviewbot_server import teaching
from reviewbot_server.messages import (
    About,
    AppRequest,
    Key,
    RequestId,
    ReviewToAnswer,
    Texts,
    Words,
)

STORE_SETTINGS = Literal[
    "play_key", "app_store_key", "app_store_key_id", "app_store_issuer", "sync_hours"
]


class Edit(About, frozen=True):
    type: Literal["learn", "unlearn", "approve", "save", "retire"]
    id: RequestId
    text: Words
    offered: Texts | None = None
    reach: Reach = Reach.EXACT  # of `retire`
    replaces: Words | None = None  # the approved text that `approve` changes


class Decide(About, frozen=True):
    """`reopen` takes back the decision that had this text."""

    type: Literal["no_reply", "reopen"]
    id: RequestId
    text: Words | None = None


class Typed(AppRequest, frozen=True):
    type: Literal["typed"]
    review: ReviewToAnswer
    text: str = Field(max_length=10_000)


class OldReply(BaseModel, frozen=True):
    review: ReviewToAnswer
    text: Words


class LearnAll(AppRequest, frozen=True):
    type: Literal["learn_all"]
    replies: Annotated[list[OldReply], Field(max_length=200)]


class TakeBack(AppRequest, frozen=True):
    """Undoes an import, such as that of `learn_all`, or a `save`."""

    type: Literal["unimport", "unsave"]
    number: Key


class AddApp(BaseModel, frozen=True):
    type: Literal["add_app"]
    id: RequestId
    app: str = Field(pattern=r"^[\w.-]{1,200}$")


class SettingsRequest(BaseModel, frozen=True):
    type: Literal["settings"]
    id: RequestId
    changes: dict[STORE_SETTINGS, str | float] = {}


class Saved(BaseModel, frozen=True):
    answer: Answer


class Imported(BaseModel, frozen=True):
    number: int | None


class Shown(BaseModel, frozen=True):
    settings: dict[str, object]


Write = Edit | Decide | Typed | LearnAll | TakeBack | AddApp | SettingsRequest | teaching.Lesson
Written = tuple[str | None, BaseModel | None]
"""The app whose drafts may now differ, and the result."""


def write(home: Path, request: Write) -> Written:
    try:
        with Database(home) as database:
            return _write(Inbox(database, origin="inbox page"), request)
    except (DatabaseError, OSError) as error:
        raise ReviewbotError(f"The database cannot be written: {error}.") from error


def _write(inbox: Inbox, request: Write) -> Written:
    database = inbox.database
    match request:
        case Edit():
            return _edit(inbox, request)
        case Decide(type="no_reply"):
            inbox.needs_no_reply(request.review_in(inbox))
        case Decide():  # its review may have been edited since
            app = database.known_app(request.app, exact=True)
            inbox.reopen(inbox.numbered(app, request.review.key or 0), request.text)
        case Typed(review=review):
            inbox.keep_unfinished(request.app_in(inbox), review.key or 0, review.text, request.text)
        case LearnAll():
            app = request.app_in(inbox)
            reviews = [
                replace(Review(app=app, **each.review.model_dump()), reply=Reply(each.text.strip()))
                for each in request.replies
            ]
            return app, Imported(number=inbox.record_old_replies(reviews, "a Console page"))
        case TakeBack(type="unsave"):
            inbox.answers.unsave(app := request.app_in(inbox), request.number)
            return app, None
        case TakeBack():
            undo(database, find_import(database, request.number))
        case AddApp():
            database.add_app(request.app)
        case SettingsRequest():
            settings = Settings.of(database.home).changed(
                {str(k): v for k, v in request.changes.items()}
            )
            if request.changes:
                settings.save(database.home)
            return None, Shown(settings=settings.shown())
        case teaching.ChangeProfile() if not request.changes:
            return None, database.profiles.get(request.app_in(inbox))
        case _:
            return (app := request.app_in(inbox)), teaching.teach(inbox, app, request)
    return None, None


def _edit(inbox: Inbox, request: Edit) -> Written:
    review, text = request.review_in(inbox), request.text.strip()
    match request.type:
        case "approve":
            inbox.approve(review, text, request.offered or (), request.replaces)
            return None, None
        case "learn":
            inbox.record_reply(review, text, request.offered)
        case "unlearn":
            inbox.reply_missing(review, text)
        case "save":
            return review.app, Saved(answer=inbox.answers.save_reply(review, text))
        case "retire":
            inbox.sentences.retire(review.app, text, request.reach)
    return review.app, None
