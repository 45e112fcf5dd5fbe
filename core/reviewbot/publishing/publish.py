"""Sends approved replies: each to the review that it was approved for, and only once.

A run first makes a plan to show. Then, for each reply, it reads the review again, checks again,
records the attempt, and only then sends.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from reviewbot.errors import ReviewbotError
from reviewbot.inbox import REPLIED, Conflict, Inbox, reply_fault
from reviewbot.publishing import client as clients
from reviewbot.publishing.approvals import Approved, reply_mark, review_mark
from reviewbot.publishing.client import Refused, StoreClient, Unreadable, Unsure, with_retries
from reviewbot.publishing.sheet_rows import sheet_rows
from reviewbot.publishing.sheets import Sheet
from reviewbot.publishing.sync import connect
from reviewbot.reviews import (
    DAY,
    HTML_TAG,
    Listed,
    Review,
    Send,
    SendState,
    Store,
    normalised,
    same_reply,
)

SPARE_SHARE = 0.1  # of the reads that sending needs, kept for tries that have to be repeated
MAX_UNSURE = 3  # unclear answers in a row, after which the store is taken to be down
DISTINCTIVE = 40  # characters; many people may have written a shorter review word for word


class Verdict(StrEnum):
    SEND = "to send"
    LATER = "left for later"
    SENT = "sent"
    PENDING = "waiting for Apple to publish"
    THERE = "already published"
    UNCONFIRMED = "not confirmed"
    HELD = "held back"
    FAILED = "failed"


NEEDS_ATTENTION = (Verdict.LATER, Verdict.UNCONFIRMED, Verdict.HELD, Verdict.FAILED)


@dataclass(frozen=True)
class Step:
    approved: Approved
    verdict: Verdict
    note: str = ""
    current: Review | None = None  # as the store has it, if it was read
    lasting: bool = True  # False if the next run may find otherwise

    @property
    def html(self) -> str:
        """Return a part of the reply that Google Play may remove as a tag."""
        tag = self.approved.review.store is Store.PLAY and HTML_TAG.search(self.approved.text)
        return tag[0] if tag else ""

    @property
    def replaces(self) -> str | None:
        there = self.current.reply if self.current else None
        return there.text if there and there.text != self.approved.text else None


@dataclass(frozen=True)
class Options:
    overwrite: bool = False  # replace a reply that was not on show at the approval
    resend: bool = False  # do not wait for the store to show an earlier attempt


@dataclass(frozen=True)
class Approvals:
    """The approvals from one place, and a test of whether one of them still stands."""

    origin: str
    found: list[Approved]
    problems: list[str]
    stands: Callable[[Approved], bool] = lambda _: True  # `Inbox` tests its own as it sends

    @classmethod
    def in_inbox(cls, inbox: Inbox, apps: Sequence[str], options: Options) -> "Approvals":
        found = [
            Approved.of(decision)
            for app in apps
            for decision in inbox.decisions(app)
            if decision.text is not None
            if not decision.reported or (options.overwrite and decision.held == REPLIED)
        ]
        return cls("inbox", found, [])

    @classmethod
    def in_sheet(cls, inbox: Inbox, path: Path, encoding: str) -> "Approvals":
        @lru_cache(1)
        def read(_content: bytes) -> tuple[list[Approved], list[str]]:
            found, problems = Sheet(sheet_rows(path, encoding)).approved()
            app_for = cache(inbox.database.app_for)  # the app may have been joined since the draft
            return [
                replace(each, review=replace(each.review, app=app_for(each.review.app)))
                for each in found
            ], problems

        def stands(approved: Approved) -> bool:
            with suppress(ReviewbotError, OSError):
                return approved in read(path.read_bytes())[0]
            return False

        return cls(path.name, *read(path.read_bytes() if path.is_file() else b""), stands)


@contextmanager
def plan(inbox: Inbox, approvals: Approvals, options: Options) -> Iterator[list["Batch"]]:
    """Plan a batch for each app and store, and keep any other run from starting meanwhile."""
    grouped: dict[tuple[str, Store], list[Approved]] = defaultdict(list)
    for approved in approvals.found:
        grouped[approved.review.app, approved.review.store].append(approved)
    try:
        with FileLock(inbox.database.home / "publish.lock", blocking=False):
            yield [
                Batch(inbox, *where, replace(approvals, found=found), options)
                for where, found in grouped.items()
            ]
    except Timeout as error:
        raise ReviewbotError("Another `reviewbot publish` is running.") from error


class Batch:
    """One app's replies in one store. `steps` is the plan, and `send` carries it out."""

    def __init__(
        self, inbox: Inbox, app: str, store: Store, approvals: Approvals, options: Options
    ) -> None:
        self.inbox, self.app, self.store = inbox, app, store
        self.approvals, self.options = approvals, options
        self.stopped = ""  # why the store can be asked no more
        self.advice = ""  # on the store's quota
        self.listed: dict[str, Listed] = {}
        try:
            self.client: StoreClient = connect(inbox.database, app, store)
            self.steps = self._within_quota(self._one_each(self._plan()))
        except ReviewbotError as error:
            self.stopped = str(error)
            self.steps = [Step(each, Verdict.FAILED) for each in approvals.found]

    def send(self) -> Iterator[Step]:
        """Yield the result of each planned send. Approvals that need none are held or closed."""
        for step in self.steps:
            self._record(step)
        unsure = 0
        for step in [step for step in self.steps if step.verdict is Verdict.SEND]:
            result = replace(step, verdict=Verdict.FAILED, note=self.stopped)
            if not self.stopped:
                result = self._record(self._send(step))
            unsure = unsure + 1 if result.verdict is Verdict.UNCONFIRMED else 0
            if unsure == MAX_UNSURE:
                self.stopped = f"{self.store.label} keeps failing. Run this again later."
            yield result

    def _plan(self) -> list[Step]:
        """Read the reviews, but only with requests that the sending will not need."""
        found = self.approvals.found
        unsent = sum(not self._logged(approved) for approved in found)
        reserved = unsent * (2 if self.client.reads is self.client.writes else 1)
        reserved += int(reserved * SPARE_SHARE)

        def spare() -> bool:
            return not self.stopped and self.client.left(self.client.reads) > reserved

        with suppress(Unsure):  # each review can still be read by itself
            self._list(spare)
        steps = []
        # Those with an open attempt first, since only a read can settle them.
        for approved in sorted(found, key=lambda approved: not self._in_doubt(approved)):
            if not approved.id:
                steps.append(self._by_content(approved))
            elif approved.id in self.listed:
                steps.append(self._judge(approved, self.listed[approved.id]))
            elif spare() or (self._in_doubt(approved) and not self.stopped):
                steps.append(self._read(approved, approved.id))
            else:
                steps.append(self._judge_unread(approved))
        order = {id(approved): index for index, approved in enumerate(found)}
        return sorted(steps, key=lambda step: order[id(step.approved)])

    def _list(self, spare: Callable[[], bool]) -> None:
        """Read pages while they are likely to pay: a page costs as much quota as one review."""
        wanted = {approved.id for approved in self.approvals.found}
        searching, pages = "" in wanted, self.client.pages()
        for _ in range(self.client.most_pages if searching else len(wanted) // 2):
            if not (searching or spare()) or (page := next(pages, None)) is None:
                return
            self.listed |= {each.review.id: each for each in page}
            if wanted <= self.listed.keys():
                return

    def _by_content(self, approved: Approved) -> Step:
        alike = [each for each in self.listed.values() if _is_same(approved, each.review)]
        if len(alike) == 1:
            return self._judge(approved, alike[0])
        note = "it has no store id, and no single listed review has its words, author and date"
        return Step(approved, Verdict.HELD, note)

    def _read(self, approved: Approved, review_id: str, shown: Review | None = None) -> Step:
        try:
            listed = self.client.get(review_id)
        except Unreadable as error:
            return Step(approved, Verdict.HELD, str(error), lasting=False)
        except ReviewbotError as error:
            return self._failed(Step(approved, Verdict.FAILED), error)
        if not listed:
            return Step(approved, Verdict.HELD, self.client.not_found(review_id))
        return self._judge(approved, listed, shown)

    def _judge(self, approved: Approved, listed: Listed, shown: Review | None = None) -> Step:
        """Decide on what the store shows now. `shown` is what the plan showed the person."""
        self.inbox.record_listed([listed])
        current = replace(listed.review, key=self.inbox.key_of(listed.review))
        last, there = self.inbox.last_send(current), current.reply

        def step(verdict: Verdict, note: str = "") -> Step:
            return Step(approved, verdict, note, current)

        if not listed.reply_known:
            note = "it has a reply, but the store did not say which"
            return Step(approved, Verdict.HELD, note, current, lasting=False)
        # While the store lags behind our own last attempt, what it shows proves nothing.
        caught_up = last and there and same_reply(last.text, there.text)
        if last and last.minutes_to_wait and not caught_up and not self.options.resend:
            return self._wait_for(last, approved, current)
        if there and same_reply(there.text, approved.text):
            return step(Verdict.PENDING if listed.pending else Verdict.THERE)
        if review_mark(current) != approved.seen:
            return step(Verdict.HELD, "the review has changed since the draft")
        if current.key is None:
            return step(Verdict.HELD, "you erased this review")
        if there and reply_mark(there.text) != approved.replaces:
            unseen = shown and not (shown.reply and same_reply(shown.reply.text, there.text))
            if unseen or not self.options.overwrite:
                return step(Verdict.HELD, REPLIED)
        if objection := self._objection(approved):
            return step(Verdict.HELD, objection)
        again = last and same_reply(last.text, approved.text)
        return step(
            Verdict.SEND, "it was sent before, but the store does not show it" if again else ""
        )

    def _judge_unread(self, approved: Approved) -> Step:
        if self._logged(approved) and not self.options.resend:
            return Step(approved, Verdict.THERE)
        if self.stopped:
            return Step(approved, Verdict.FAILED, self.stopped)
        overtaken = approved.decision.held if approved.decision else ""
        if overtaken and not (overtaken == REPLIED and self.options.overwrite):
            return Step(approved, Verdict.HELD, overtaken)
        if objection := self._objection(approved):
            return Step(approved, Verdict.HELD, objection)
        return Step(approved, Verdict.SEND, "its review is read just before it is sent")

    def _wait_for(self, last: Send, approved: Approved, current: Review) -> Step:
        same = same_reply(last.text, approved.text)
        what = "it" if same else "another reply"
        verb = "may have been sent" if last.state is SendState.SENDING else "was sent"
        note = (
            f"{what} {verb}, but the store does not show it yet. Run this again in "
            f"{_duration(last.minutes_to_wait)}, or now with --resend"
        )
        if same and last.state is not SendState.SENDING:
            pending = last.state is SendState.PENDING
            return Step(approved, Verdict.PENDING if pending else Verdict.THERE, note, current)
        return Step(approved, Verdict.UNCONFIRMED, note, current)

    def _objection(self, approved: Approved) -> str | None:
        accepted = approved.decision.accepted if approved.decision else ()
        outdated = (o for o in self.inbox.outdated(self.app, approved.text) if o not in accepted)
        return reply_fault(approved.text, self.store) or next(outdated, None)

    def _last_send(self, approved: Approved) -> Send | None:
        return self.inbox.last_send(
            replace(approved.review, key=self.inbox.key_of(approved.review))
        )

    def _logged(self, approved: Approved) -> bool:
        last = self._last_send(approved)
        return bool(last and last.accepted and same_reply(last.text, approved.text))

    def _in_doubt(self, approved: Approved) -> bool:
        last = self._last_send(approved)
        return bool(last and last.state is SendState.SENDING)

    def _one_each(self, steps: list[Step]) -> list[Step]:
        """Hold back all approvals of a review that has more than one."""
        targets = Counter(map(_target, steps))
        return [
            replace(step, verdict=Verdict.HELD, note="this review has several approved replies")
            if step.verdict is Verdict.SEND and targets[_target(step)] > 1
            else step
            for step in steps
        ]

    def _within_quota(self, steps: list[Step]) -> list[Step]:
        client = self.client
        cost = 2 if client.reads is client.writes else 1
        quota = min(client.reads, client.writes, key=client.left)
        going = [index for index, step in enumerate(steps) if step.verdict is Verdict.SEND]
        fit = client.left(quota) // cost
        if len(going) > fit:
            # Requests that this run makes are free again after the whole period.
            wanted = min(quota.most, (len(going) - fit) * cost)
            minutes = quota.hours * 60 if fit else client.minutes_until(quota, wanted)
            self.advice = (
                f"{client.name} allows {quota.most:,} {quota.kind} in {quota.hours} h, so {fit} of "
                f"{len(going)} replies fit before they are used up. For the rest, run the same "
                f"command again in {_duration(minutes)}."
            )
        for index in going[fit:]:
            steps[index] = replace(steps[index], verdict=Verdict.LATER, note="")
        return steps

    def _send(self, planned: Step) -> Step:
        try:
            return with_retries(lambda: self._attempt(planned))
        except Refused as error:
            step = self._failed(planned, error)
            if error.status == 404:
                return replace(step, note=f"{error} Perhaps {self.client.not_found(_target(step))}")
            return step

    def _attempt(self, planned: Step) -> Step:
        approved = planned.approved
        step = self._read(approved, _target(planned), planned.current)
        if step.verdict is not Verdict.SEND or not step.current:
            return step
        try:
            if not self.approvals.stands(approved):
                raise Conflict("the sheet no longer approves it")
            origin = approved.decision.origin if approved.decision else self.approvals.origin
            send = self.inbox.start_sending(step.current, approved.text, origin, approved.decision)
        except Conflict as error:
            return replace(step, verdict=Verdict.HELD, note=str(error))
        try:
            reply, pending = self.client.reply(step.current.id, approved.text)
        except Unsure as error:
            self.inbox.sending_unclear(send, str(error))
            return self._confirm(step, error)
        except ReviewbotError as error:
            self.inbox.sending_failed(send, str(error))
            raise
        self.inbox.sending_done(send, step.current, reply, pending)
        return replace(step, verdict=Verdict.PENDING if pending else Verdict.SENT, note="")

    def _confirm(self, step: Step, error: Unsure) -> Step:
        """Look once whether it arrived. It is never sent again on a guess."""
        assert step.current
        time.sleep(clients.PAUSES[1])
        with suppress(ReviewbotError):
            if listed := self.client.get(step.current.id):
                self.inbox.record_listed([listed])
        last = self.inbox.last_send(step.current)
        if last and last.accepted:
            pending = last.state is SendState.PENDING
            return replace(step, verdict=Verdict.PENDING if pending else Verdict.SENT, note="")
        wait = _duration(last.minutes_to_wait if last else 0)
        note = f"{error} It may have arrived all the same. Run this again in {wait}"
        return replace(step, verdict=Verdict.UNCONFIRMED, note=note)

    def _failed(self, step: Step, error: ReviewbotError) -> Step:
        if isinstance(error, Refused) and error.general:
            self.stopped = str(error)
        return replace(step, verdict=Verdict.FAILED, note=str(error))

    def _record(self, step: Step) -> Step:
        if decision := step.approved.decision:
            if step.verdict is Verdict.HELD and step.lasting:
                self.inbox.hold(decision, step.note)
            elif step.verdict in (Verdict.SENT, Verdict.PENDING, Verdict.THERE):
                self.inbox.fulfil(decision)
        return step


def _target(step: Step) -> str:
    return step.current.id if step.current else step.approved.id


def _is_same(approved: Approved, listed: Review) -> bool:
    """Tell whether a listed review is surely the one, with no id, that a reply was approved for."""
    review, author = approved.review, normalised(approved.review.author)
    if review_mark(listed) != approved.seen or author not in ("", normalised(listed.author)):
        return False
    dated = review.at is not None and listed.at is not None
    if review.at is not None and listed.at is not None and abs(review.at - listed.at) > 2 * DAY:
        return False
    anonymous = "google" in author  # "A Google user", in any language
    if author and not anonymous:
        return True
    return len(review.text) > DISTINCTIVE and (dated or not anonymous)


def _duration(minutes: int) -> str:
    return f"{minutes} min" if minutes < 120 else f"{-(-minutes // 60)} h"
