"""The socket's requests that list and show stored reviews. They never wait for the models."""

import heapq
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from reviewbot.database import Database
from reviewbot.inbox import Inbox
from reviewbot.listing import Filter, Listed, Listing, State, facets, order, select
from reviewbot.models.arrays import Floats
from reviewbot.publishing.sync import link_to
from reviewbot.reviews import Earlier, Flag, Reply, Review, SendState
from reviewbot.triage.analysis import Priority, priority_of
from reviewbot_server.messages import AppRequest, Key, ReviewToAnswer

PAGE, MOST_LISTED = 100, 2000  # reviews
FACETS = 100  # values of each


class ReviewsRequest(AppRequest, frozen=True):
    """With no app, it lists those of every app."""

    type: Literal["reviews"]
    state: State | None = None
    filter: Filter = Filter()
    search: str = Field(default="", max_length=500)
    limit: int = Field(default=PAGE, ge=0, le=MOST_LISTED)


class ReviewRequest(AppRequest, frozen=True):
    type: Literal["review"]
    key: Key


class Row(BaseModel, frozen=True):
    app: str
    review: ReviewToAnswer
    at: int | None
    state: State
    priority: Priority | None  # None until it is analysed
    flags: tuple[Flag, ...]
    language: str
    topic: str
    reply: Reply | None
    earlier: Earlier | None
    approved: str | None
    held: str  # why the approved text was held back
    unfinished: str
    limit: int
    by_meaning: bool = False  # it lacks the words of the search

    @classmethod
    def of(cls, listed: Listed, unfinished: str) -> "Row":
        (review, brief, topic), state, decision = listed
        return cls(
            app=review.app,
            review=ReviewToAnswer.of(review),
            at=review.at,
            state=state,
            priority=priority_of(brief.flags, brief.helpfulness) if brief else None,
            flags=brief.flags if brief else (),
            language=brief.language if brief else "",
            topic=topic,
            reply=review.reply,
            earlier=review.earlier,
            approved=decision.text if decision else None,
            held=decision.held if decision else "",
            unfinished=unfinished,
            limit=review.store.limit,
        )


class Reviews(BaseModel, frozen=True):
    rows: list[Row]
    total: int  # that pass
    counts: dict[State, int]  # whatever the filter
    facets: dict[str, list[tuple[str, int]]]  # of those in the state, the commonest first
    unread: int  # waiting reviews that have not been analysed yet
    reading: bool = False  # so the order and the topics may still change


class Version(BaseModel, frozen=True):
    text: str
    rating: int | None
    at: int | None


class Detail(BaseModel, frozen=True):
    row: Row
    versions: list[Version]  # the earlier ones
    sent: SendState | None  # the last attempt
    follow_up: bool
    link: str


Question = ReviewsRequest | ReviewRequest
Result = Reviews | Detail


class Browser:
    """Keeps each app's listing between requests. Use it from one thread."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.listings: dict[str, Listing] = {}
        self._last: tuple[object, Reviews] | None = None

    def answer(self, request: Question, gist: Floats | None) -> Result:
        with Database(self.home) as database:
            inbox, apps = Inbox(database), database.apps()
            self.listings = {app: self.listings.get(app) or Listing(app) for app in apps}
            if isinstance(request, ReviewRequest):
                app = request.app_in(inbox)
                return self._detail(inbox, inbox.numbered(app, request.key))
            wanted = [app for app in apps if not request.app or app == request.app_in(inbox)]
            return self._list(inbox, wanted, request, gist)

    def _list(
        self, inbox: Inbox, apps: list[str], request: ReviewsRequest, gist: Floats | None
    ) -> Reviews:
        by_app = [self.listings[app].read(inbox) for app in apps]
        unfinished = {app: inbox.unfinished(app) for app in apps}
        # A page asks for its list again every few seconds.
        state = (
            [self.listings[app].version for app in apps],
            unfinished,
            request.model_dump(exclude={"id"}),
        )
        if not self._last or self._last[0] != state:
            every = [each for own in by_app for each in own]
            self._last = state, self._select(inbox, unfinished, every, request, gist)
        return self._last[1]

    def _select(
        self,
        inbox: Inbox,
        unfinished: dict[str, dict[int | None, str]],
        every: list[Listed],
        request: ReviewsRequest,
        gist: Floats | None,
    ) -> Reviews:
        """`unfinished` has the texts of each app that is listed."""
        listed = [each for each in every if request.state in (None, each.state)]
        scores: dict[int | None, float] = {}
        for app in unfinished if request.search.strip() else ():
            scores |= self.listings[app].scores(inbox, request.search, gist)
        passing = select(listed, request.filter, scores if request.search.strip() else None)
        by_state = order(request.state)
        first = heapq.nsmallest(
            request.limit,
            passing,
            key=lambda each: (-scores.get(each.entry.review.key, 0), by_state(each)),
        )

        def row(each: Listed) -> Row:
            review = each.entry.review
            made = Row.of(each, unfinished[review.app].get(review.key, ""))
            return made.model_copy(update={"by_meaning": scores.get(review.key, 2) < 2})

        counted = facets([each.entry for each in listed])
        return Reviews(
            rows=list(map(row, first)),
            total=len(passing),
            counts=Counter(each.state for each in every),
            facets={
                name: [pair for pair in counts.most_common(FACETS) if pair[0]]
                for name, counts in counted.items()
            },
            unread=sum(not each.entry.brief and each.state == "waiting" for each in every),
        )

    def _detail(self, inbox: Inbox, review: Review) -> Detail:
        listed, send = self.listings[review.app].one(inbox, review), inbox.last_send(review)
        return Detail(
            row=Row.of(listed, inbox.unfinished(review.app).get(review.key, "")),
            versions=[
                Version(text=v.text, rating=v.rating, at=v.at) for v in inbox.versions(review)
            ],
            sent=send.state if send else None,
            follow_up=review.key in inbox.follow_ups(review.app),
            link=link_to(inbox.database, review),
        )
