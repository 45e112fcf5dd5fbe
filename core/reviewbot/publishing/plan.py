"""Holds each approved reply against the store's present state."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice

from reviewbot.approval import fault_in
from reviewbot.errors import ReviewbotError
from reviewbot.markets.market import Market, Unsure
from reviewbot.publishing.approved import Approved, reply_mark, review_mark
from reviewbot.reviews import Review, normalised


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
    def __init__(self, market: Market, overwrite: bool) -> None:
        self.market, self.overwrite = market, overwrite
        self.listed: dict[str, Review] = {}
        self.stopped = ""  # why the store can be asked no more

    def plan(self, approvals: Sequence[Approved]) -> list[Step]:
        self._list(approvals)
        steps = list(map(self._step, approvals))
        self.market.store.add(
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
        for page in islice(self.market.pages(), 20 if "" in wanted else len(wanted) // 2):
            self.listed |= {review.id: review for review in page}
            if wanted <= self.listed.keys():
                break

    def _step(self, approved: Approved) -> Step:
        if fault := fault_in(approved.text, self.market.marketplace):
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
            return self.listed.get(approved.id) or self.market.get(approved.id)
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
        query = "SELECT text FROM replies JOIN review_ids USING (review) WHERE app = ? AND id = ?"
        texts = self.market.store.db.execute(query, (current.app, current.id))
        return any(reply_mark(text) == reply_mark(approved.text) for (text,) in texts)
