"""Holds each approved reply against the store's present state."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice

from filelock import FileLock, Timeout

from reviewbot.database.merging import store_id
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox, reply_fault
from reviewbot.publishing import client as clients
from reviewbot.publishing.client import Refused, StoreClient, Unsure
from reviewbot.publishing.sync import connect
from reviewbot.reviews import Reply, Review, Store, digest, normalised
from reviewbot.spreadsheets import CONTROLS

FRESH_SECONDS = 60  # after a longer wait for the answer, the store is read again
MARK = 10  # hexadecimal digits


def review_mark(review: Review) -> str:
    """The same after a sheet has dropped the control characters."""
    return digest(review.rating, normalised(CONTROLS.sub(" ", review.text)))[:MARK]


def reply_mark(text: str) -> str:
    """The same after Play has stripped any HTML, and a spreadsheet changed the line breaks."""
    return digest(normalised(re.sub(r"<[^<>]*>", "", text)))[:MARK]


def earlier_mark(review: Review) -> str:
    return reply_mark(review.earlier.reply) if review.earlier else ""


@dataclass(frozen=True)
class Approved:
    review: Review
    text: str
    seen: str  # the review's mark
    replaces: str = ""  # the mark of the earlier reply that was on show

    @property
    def id(self) -> str:
        return store_id(self.review)


def from_inbox(inbox: Inbox, app: str) -> list[Approved]:
    return [
        Approved(
            review,
            decision.text,
            review_mark(review),
            earlier_mark(review),
        )
        for decision in inbox.decisions(app)
        if decision.text is not None and (review := decision.review)
    ]


class Verdict(StrEnum):
    SEND = "to send"
    SENT = "sent"
    THERE = "already published"
    HELD = "held back"
    FAILED = "failed"


@dataclass(frozen=True)
class Step:
    approved: Approved
    verdict: Verdict
    note: str = ""
    current: Review | None = None  # as the store has it

    def as_shown(self) -> Approved:
        """The approval, once the person has agreed to replace the reply that this step showed."""
        there = self.current and self.current.reply
        return replace(self.approved, replaces=reply_mark(there.text) if there else "")


class Planner:
    def __init__(self, client: StoreClient, overwrite: bool) -> None:
        self.client, self.overwrite = client, overwrite
        self.listed: dict[str, Review] = {}
        self.stopped = ""  # why the store can be asked no more

    def plan(self, approvals: Sequence[Approved]) -> list[Step]:
        self._list(approvals)
        steps = list(map(self._step, approvals))
        self.client.database.add(
            [step.current for step in steps if step.current and step.current.text]
        )
        targets = Counter(s.current.id for s in steps if s.verdict is Verdict.SEND and s.current)
        return [
            Step(s.approved, Verdict.HELD, "this review has several approved replies", s.current)
            if s.current and targets[s.current.id] > 1
            else s
            for s in steps
        ]

    def _list(self, approvals: Sequence[Approved]) -> None:
        """A page costs as much of the quota as one review."""
        wanted = {approved.id for approved in approvals}
        for page in islice(self.client.pages(), 20 if "" in wanted else len(wanted) // 2):
            self.listed |= {review.id: review for review in page}
            if wanted <= self.listed.keys():
                break

    def _step(self, approved: Approved) -> Step:
        if fault := reply_fault(approved.text, self.client.store):
            return Step(approved, Verdict.HELD, fault)
        try:
            current = self._current(approved)
        except Unsure as error:
            return Step(approved, Verdict.FAILED, f"it could not be read: {error}")
        except ReviewbotError as error:
            self.stopped = str(error)
            return Step(approved, Verdict.FAILED, self.stopped)
        if not current:
            unknown = "it has no id, and matches no single review that the store lists"
            return Step(
                approved, Verdict.HELD, "the store no longer has it" if approved.id else unknown
            )
        there = reply_mark(current.reply.text) if current.reply else ""
        if there == reply_mark(approved.text) or (not there and self._sent(current, approved)):
            return Step(approved, Verdict.THERE, "", current)
        if review_mark(current) != approved.seen:
            return Step(approved, Verdict.HELD, "the review has changed since the draft", current)
        if there not in ("", approved.replaces) and not self.overwrite:
            return Step(
                approved, Verdict.HELD, "it has a reply, which --overwrite replaces", current
            )
        return Step(approved, Verdict.SEND, "", current)

    def _current(self, approved: Approved) -> Review | None:
        if approved.id:
            if approved.id not in self.listed and self.stopped:
                raise ReviewbotError(self.stopped)
            return self.listed.get(approved.id) or self.client.get(approved.id)
        author = normalised(approved.review.author)
        alike = [
            review
            for review in self.listed.values()
            if review_mark(review) == approved.seen and author in ("", normalised(review.author))
        ]
        # With no author, many people may have written the same few words.
        telling = author or len(approved.review.text) > 40
        return alike[0] if len(alike) == 1 and telling else None

    def _sent(self, current: Review, approved: Approved) -> bool:
        """A store can take a while to show a reply that it has accepted."""
        texts = self.client.database.replies_to(current.app, current.id)
        return any(reply_mark(text) == reply_mark(approved.text) for text in texts)


def _send(inbox: Inbox, client: StoreClient, step: Step) -> Step:
    """Raises ReviewbotError if no other reply could go either."""
    assert step.current
    try:
        reply = _once(client, step.current, step.approved.text)
    except (Refused, Unsure) as error:
        if isinstance(error, Refused) and error.status == 429:
            raise
        return replace(step, verdict=Verdict.FAILED, note=str(error))
    # A clock that is behind would make it look older than the review.
    reply = replace(reply, at=max(reply.at or 0, step.current.at or 0))
    inbox.record_reply(step.current, reply)
    return replace(step, verdict=Verdict.SENT)


def _once(client: StoreClient, before: Review, text: str) -> Reply:
    for pause in clients.PAUSES:
        try:
            return client.reply(before.id, text)
        except Unsure as error:
            doubt = error
        time.sleep(pause)
        after = client.get(before.id)
        if after and after.reply and reply_mark(after.reply.text) == reply_mark(text):
            return after.reply
        if not after or (after.text, after.rating, after.reply) != (
            before.text,
            before.rating,
            before.reply,
        ):
            raise Unsure("the review or its reply changed meanwhile")
    raise doubt


class Publication:
    """One run: `plans` says what would happen in each store, and `send` does it."""

    def __init__(self, inbox: Inbox, approvals: Sequence[Approved], overwrite: bool) -> None:
        grouped: dict[tuple[str, Store], list[Approved]] = defaultdict(list)
        for approved in approvals:
            grouped[approved.review.app, approved.review.store].append(approved)
        connected = {connect(inbox.database, *where): found for where, found in grouped.items()}
        self.plans = {c: Planner(c, overwrite).plan(found) for c, found in connected.items()}
        self.inbox, self.read_at = inbox, time.monotonic()

    def send(self) -> Iterator[Step]:
        stale = time.monotonic() - self.read_at > FRESH_SECONDS
        for client, steps in self.plans.items():
            going = [step for step in steps if step.verdict is Verdict.SEND]
            if stale and going:
                going = Planner(client, overwrite=False).plan([step.as_shown() for step in going])
            for step in going:
                yield _send(self.inbox, client, step) if step.verdict is Verdict.SEND else step


@contextmanager
def publication(
    inbox: Inbox, approvals: Sequence[Approved], overwrite: bool
) -> Iterator[Publication]:
    """Plan a run, and keep any other from starting until it ends."""
    try:
        with FileLock(inbox.database.home / "publish.lock", blocking=False):
            yield Publication(inbox, approvals, overwrite)
    except Timeout as error:
        raise ReviewbotError("Another `reviewbot publish` is running.") from error
