"""`Inbox`, the only way to change a review's state, and to teach reviewbot what to say."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from reviewbot.database import Database
from reviewbot.database.identity import is_distinctive, person
from reviewbot.database.imports import run_import
from reviewbot.database.merging import Outcome
from reviewbot.database.queue import REPLIED, Queue, waiting_among
from reviewbot.errors import ReviewbotError
from reviewbot.issues import Issue, IssueChange, State
from reviewbot.profile import Rules
from reviewbot.reviews import (
    LAG_MINUTES,
    Decision,
    Listed,
    Reply,
    Review,
    Send,
    SendState,
    Store,
    now,
    reply_length,
    same_reply,
)
from reviewbot.text.sentences import NAME

if TYPE_CHECKING:  # each method imports what it needs of these, since they are slow to load
    from reviewbot.drafting.draft import Check
    from reviewbot.drafting.statements import Outdated
    from reviewbot.teaching.answers import SavedAnswers
    from reviewbot.teaching.issues import KnownIssues
    from reviewbot.teaching.knowledge import Knowledge
    from reviewbot.teaching.sentences import PastSentences
    from reviewbot.teaching.topics import TopicNames

EDITED_FROM = 0.4  # the share of a draft that must remain for a reply to count as an edit of it
OWN_SLOT = re.compile(rf"\{{(?:name|contact|support)\}}|{NAME}")

NO_STARS = "The review's stars are unknown, so its reply cannot be kept."

__all__ = ["REPLIED", "Conflict", "Inbox", "reply_fault"]


class Conflict(ReviewbotError):
    """The review is no longer in the state that the change was made from."""


def reply_fault(text: str, store: Store) -> str | None:
    """Say why a person's reply cannot be sent. Their words are their own, but our slots are not."""
    if not text.strip():
        return "the reply is empty"
    if (length := reply_length(text)) > store.limit:
        return f"the reply has {length} characters, and the store allows {store.limit}"
    slot = OWN_SLOT.search(text)
    return f"the reply has {slot[0]}, which is an unfilled slot" if slot else None


def _uses(decision: Decision, texts: Sequence[str], but: Sequence[str] = ()) -> bool:
    from reviewbot.drafting.statements import own_sentences, quoted

    staying = {sentence for text in but for sentence in own_sentences(text)}
    sentences = {sentence for text in texts for sentence in own_sentences(text)} - staying
    return bool(decision.text and quoted(sentences, [decision.text]))


class Inbox:
    """A review goes from waiting to approved, sending and sent. `origin` names the client.

    Teaching is in `answers`, `sentences`, `issues`, `knowledge` and `topics`.
    """

    def __init__(self, database: Database, origin: str = "inbox") -> None:
        self.database, self.origin = database, origin
        self._queue = Queue(database.connection)
        self._outdated: tuple[Rules, Outdated] | None = None

    def waiting(self, app: str) -> list[Review]:
        """List the reviews that have no reply and no decision, newest first."""
        return [review for review, decided in self._queue.open(app) if not decided]

    def stored(self, app: str) -> list[Review]:
        """List all reviews as they are now, each with its reply, newest first."""
        return list(self._queue.stored(app))

    def numbered(self, app: str, key: int) -> Review:
        """Return one of `stored`."""
        for review in self._queue.stored(app, key) if 0 <= key < 2**63 else ():
            return review
        raise ReviewbotError(f"{app} has no review number {key}.")

    @staticmethod
    def waiting_among(rows: Iterable[Review]) -> list[Review]:
        """List the rows of some files that would be waiting if they were imported."""
        return waiting_among(rows)

    def decisions(self, app: str) -> list[Decision]:
        """List the decisions, with the approvals that are held back and so no longer count."""
        return list(self._queue.decisions(app))

    def decision(self, review: Review) -> Decision | None:
        found = self._queue.decisions(review.app, review.key) if review.key else iter(())
        return next(found, None)

    def find(self, app: str, key: int, text: str, rating: int | None = None) -> Review:
        """Return the open review that a client shows with this key and text."""
        for review, _ in self._queue.open(app, key):
            if review.text == text and rating in (None, review.rating):
                return review
        raise Conflict("That review has changed or been answered. Refresh the list.")

    def outcomes(self, app: str) -> dict[str, int]:
        """Count how many replies were a draft as it was, an edit of one, or neither."""
        return dict.fromkeys(("as_is", "edited", "ignored"), 0) | self._queue.outcomes(app)

    def versions(self, review: Review) -> list[Review]:
        """List the wordings that one of `stored` had before, the newest first."""
        by_words = {(each.text, each.rating): each for each in self._queue.versions(review.key)}
        return [each for words, each in by_words.items() if words != (review.text, review.rating)]

    def unfinished(self, app: str) -> dict[int | None, str]:
        """Map a review's key to what was typed for it and not approved."""
        return self._queue.unfinished(app)

    def keep_unfinished(self, app: str, key: int, shown: str, text: str) -> None:
        """Keep what is being typed for the review that has, or had, the `shown` words."""
        with self.database.transaction():
            if not any((v.app, v.text) == (app, shown) for v in self._queue.versions(key)):
                raise Conflict("That review is gone.")
            self._queue.keep_unfinished(key, text)

    def approved_for(self, review: Review) -> str | None:
        """Return the approved reply of a review that a store's page shows, with no id."""
        if not (person(review.author) or is_distinctive(review.text)):
            return None
        stored = replace(review, key=self.database.key_of(review))
        decision = self.decision(stored)
        if not decision or decision.held or decision.review.store is not review.store:
            return None
        # Many people write the same few words.
        known = person(decision.review.author) or is_distinctive(review.text)
        return decision.text if known else None

    def approve(
        self, review: Review, text: str, offered: Sequence[str] = (), replaces: str | None = None
    ) -> None:
        """Keep a reply for `publish`, given the drafts on show and any approval that it changes."""
        if fault := reply_fault(text, review.store):
            raise ReviewbotError(f"Not approved: {fault}.")
        # Typing a retired phrase is the person's choice. Taking it from an old draft is not.
        accepted = self.outdated(review.app, text)
        for draft in offered if accepted else ():
            accepted = [each for each in accepted if each not in self.outdated(review.app, draft)]
        with self.database.transaction():
            if replaces is not None:
                self._take_back(review, replaces)
            self._decide(review, text, accepted)
            self._queue.finish(review.key, text)
            self._record_outcome(review.key, text, offered)

    def needs_no_reply(self, review: Review) -> None:
        with self.database.transaction():
            self._decide(review, None, ())

    def reopen(self, review: Review, text: str | None) -> None:
        """Take back the decision that had this `text`, unless it has been sent or replaced."""
        with self.database.transaction():
            self._take_back(review, text)
            if text and review.key not in self.unfinished(review.app):
                self._queue.keep_unfinished(review.key, text)

    def _take_back(self, review: Review, text: str | None) -> None:
        self._require_not_sending(review)
        decision = self.decision(review)
        if not decision or decision.text != text:
            raise Conflict("That reply has been sent or changed, so it cannot be taken back.")
        self._queue.reopen(review.key)

    def follow_up(self, review: Review, issue: str = "") -> Review:
        """Have an answered review from `stored` wait again, and return it as `waiting` would."""
        with self.database.transaction():
            current = self.numbered(review.app, review.key or 0)
            if not current.reply:
                raise ReviewbotError("That review has no reply yet. Answer it in the inbox.")
            if (current.text, current.reply.text) != (
                review.text,
                review.reply and review.reply.text,
            ):
                raise Conflict("That review or its reply has changed. Refresh the list.")
            self._require_not_sending(current)
            if (decision := self.decision(current)) and decision.text is None:
                self._queue.reopen(review.key)
            self._queue.follow_up(review.key, current.reply.text, issue)
            return self.find(review.app, review.key or 0, review.text)

    def correct(self, review: Review, text: str | None) -> None:
        """Approve a reply in place of the one that a review from `stored` has, or have it wait."""
        if review.reply and text and same_reply(review.reply.text, text):
            raise ReviewbotError("That is the reply which it has already.")
        with self.database.transaction():
            waiting = self.follow_up(review, self.follow_ups(review.app).get(review.key or 0, ""))
            self._queue.reopen(review.key)  # a second correction replaces the first
            if text is not None:
                self.approve(waiting, text)

    def follow_ups(self, app: str) -> dict[int, str]:
        """Map the key of each review whose reply is to be replaced to its issue's name, or ""."""
        return self._queue.follow_ups(app)

    def keep_reply(self, review: Review) -> None:
        """Take back a follow-up or a correction that has not been sent."""
        with self.database.transaction():
            if review.key not in self.follow_ups(review.app):
                raise Conflict("No correction of that reply is waiting. It may have been sent.")
            self._require_not_sending(review)
            self._cancel_follow_up(review.key)

    def _cancel_follow_up(self, key: int | None) -> None:
        self._queue.cancel_follow_up(key)
        self._queue.reopen(key)

    def _decide(self, review: Review, text: str | None, accepted: Sequence[str]) -> None:
        if review.key is None:
            raise ReviewbotError("Only a review from the inbox can be approved.")
        current, decision = self.find(review.app, review.key, review.text), self.decision(review)
        if (current.rating, current.earlier) != (review.rating, review.earlier):
            raise Conflict("That review has changed or been answered. Refresh the list.")
        if decision and not decision.held and decision.text != text:
            raise Conflict(f"That review was already decided in the {decision.origin}.")
        self._queue.decide(current, text, self.origin, accepted)

    def _require_not_sending(self, review: Review) -> None:
        last = self.last_send(review)
        if last and last.state is SendState.SENDING and last.minutes_to_wait:
            raise Conflict("That reply may have been sent. Run `reviewbot publish` to find out.")

    def outdated(self, app: str, text: str) -> list[str]:
        """List what the text says that the developer has since withdrawn."""
        return self._outdated_for(app).reasons(text)

    def _outdated_for(self, app: str) -> "Outdated":
        from reviewbot.drafting.statements import Outdated

        rules = self.database.profiles.rules(app)
        if not self._outdated or self._outdated[0] != rules:  # it is slow to build for each text
            self._outdated = rules, Outdated(rules)
        return self._outdated[1]

    def checks(self, app: str, text: str) -> tuple["Check", ...]:
        """List what to confirm in a reply, but not in the developer's own current words."""
        from reviewbot.drafting.retired import Kept
        from reviewbot.drafting.sentence_filter import checks
        from reviewbot.drafting.statements import statement_key
        from reviewbot.text.sentences import split

        own = [each.text for each in self.database.profiles.statements(app) if not each.fate]
        keys = {statement_key(sentence) for each in own for sentence, _ in split(each)}
        kept = Kept(self.database.profiles.rules(app))
        rest = (s for s in split(text) if statement_key(s.text) not in keys and s.text not in kept)
        return checks(tuple(rest))

    def hold(self, decision: Decision, reason: str) -> None:
        """Send an approval back to the waiting reviews. Its text is kept, with the reason."""
        self._queue.hold(decision.review.key, decision.text or "", reason)

    def fulfil(self, decision: Decision) -> None:
        """Close an approval whose reply the store has."""
        review = decision.review
        with self.database.transaction():
            if self._queue.close(review.key, decision.text or ""):
                # It is still open if the reply was there before, or the store's id is not known.
                for current, _ in self._queue.open(review.app, review.key):
                    if (current.text, current.rating) == (review.text, review.rating):
                        self._queue.decide(current, None, decision.origin, ())

    def key_of(self, review: Review) -> int | None:
        return self._queue.key_of(review.app, review.id)

    def sends(self, app: str) -> list[Send]:
        """Return the log of attempts to send, oldest first."""
        return self._queue.sends(app)

    def last_send(self, review: Review) -> Send | None:
        return self._queue.last_send(review.key)

    def start_sending(
        self, review: Review, text: str, origin: str, decision: Decision | None
    ) -> Send:
        """Record an attempt before its request leaves, if the `decision` behind it still stands."""
        with self.database.transaction():
            if decision:
                standing = self.decision(decision.review)
                words = decision.review.text, decision.review.rating, text
                if (
                    not standing
                    or (standing.review.text, standing.review.rating, standing.text) != words
                ):
                    raise Conflict("the approval was taken back or changed")
                if standing.reported and standing.held != REPLIED:
                    raise Conflict(standing.held)
            self._queue.add_send(review, text, origin)
            send = self.last_send(review)
        assert send
        return send

    def sending_done(self, send: Send, review: Review, reply: Reply, pending: bool) -> None:
        with self.database.transaction():
            self._queue.close_if_new(review.key or 0, send.text)
            self._queue.update_send(send, SendState.PENDING if pending else SendState.SENT)
            # With a clock that is behind, it would look older than what it answers or replaces.
            earlier = (review.at or 0, (review.reply.at or 0) + 1 if review.reply else 0)
            self.record_reply(review, replace(reply, at=max(reply.at or 0, *earlier)))

    def sending_failed(self, send: Send, reason: str) -> None:
        self._queue.update_send(send, SendState.FAILED, reason)

    def sending_unclear(self, send: Send, reason: str) -> None:
        self._queue.update_send(send, SendState.SENDING, reason)

    def record_listed(self, page: Sequence[Listed]) -> Counter[Outcome]:
        """Take in what a store shows. It confirms attempts, and tells of deleted replies."""
        with self.database.transaction():
            outcomes = self.database.add([each.review for each in page if each.review.text])
            for each in page:
                if each.reply_known and (key := self.key_of(each.review)):
                    self._compare(key, each)
        return outcomes

    def _compare(self, key: int, listed: Listed) -> None:
        shown, last, app = listed.review.reply, self._queue.last_send(key), listed.review.app
        if shown:
            if self._queue.mark_reply_present(key, shown.text):
                self.database.revise([app])
            if last and same_reply(last.text, shown.text):
                state = SendState.PENDING if listed.pending else SendState.PUBLISHED
                self._queue.update_send(last, state)
            self._queue.close_if_new(key, shown.text)
        elif (stored := self._queue.latest_reply(key)) and not (last and last.minutes_to_wait):
            confirmed = last and same_reply(last.text, stored.text)
            if confirmed or now() - (stored.at or 0) > LAG_MINUTES * 60_000:
                self._queue.mark_replies_deleted(key)
                self._queue.reopen(key)  # or a decision from before the reply would count again
                self.database.revise([app])

    def record_reply(
        self, review: Review, reply: Reply | str, offered: Sequence[str] | None = None
    ) -> None:
        """Add a published reply to the history.

        A text is dated now if drafts were `offered`. Otherwise it is an old one, of unknown age.
        """
        if review.rating is None:
            raise ReviewbotError(NO_STARS)
        if isinstance(reply, str):
            reply = Reply(reply, None if offered is None else now())
        with self.database.transaction():
            if key := self.database.add_one(self._as_stored(replace(review, reply=reply))):
                self._queue.mark_reply_present(key, reply.text)
                self._queue.close_if_new(key, reply.text)
                self._queue.finish(key, reply.text)
                self._record_outcome(key, reply.text, offered or ())

    def reply_missing(self, review: Review, text: str) -> None:
        """Take a reply out of the history, since the store's page shows its review with none."""
        with self.database.transaction():
            key = self.database.key_of(review)
            if key and (stored := self._queue.latest_reply(key)) and same_reply(stored.text, text):
                self._queue.mark_replies_deleted(key)
                self.database.revise([review.app])

    def record_old_replies(self, reviews: Sequence[Review], source: str) -> int | None:
        """Add reviews with their replies as one import. Return its number, if anything was new."""
        if any(review.rating is None for review in reviews):
            raise ReviewbotError(NO_STARS)
        return run_import(self.database, source, [list(map(self._as_stored, reviews))]).number

    def _as_stored(self, row: Review) -> Review:
        """Give a row the stored copy of its reply, if a page has only changed its white space."""
        key = None if row.id else self.database.key_of(row)
        stored = self._queue.latest_reply(key) if key else None
        same = stored and row.reply and same_reply(stored.text, row.reply.text)
        return replace(row, reply=stored) if same else row

    def _record_outcome(self, key: int | None, text: str, offered: Sequence[str]) -> None:
        from rapidfuzz.distance import Levenshtein

        if offered and key is not None:
            kept = max(Levenshtein.normalized_similarity(text.split(), d.split()) for d in offered)
            outcome = "as_is" if kept == 1 else "edited" if kept >= EDITED_FROM else "ignored"
            self._queue.set_outcome(key, outcome)

    def change_issue(self, app: str, change: IssueChange, due: Sequence[Review] = ()) -> Issue:
        """Declare or change a known issue, and queue a follow-up for the answered ones of `due`."""
        with self.database.transaction():
            issue = self.issues.apply(app, change)
            if due and issue.state is not State.FIXED:
                raise ReviewbotError("Only a fixed issue has follow-ups.")
            for review in due:
                if review.reply:
                    self.follow_up(review, issue.name)
            for key, reports in change.marks.items():
                if reports is False:
                    self._detach(self.numbered(app, key), issue)
        return issue

    def _detach(self, review: Review, issue: Issue) -> None:
        """Keep the issue's reply from a review that turned out to be about something else."""
        if self.follow_ups(review.app).get(review.key or 0) == issue.name:
            self._cancel_follow_up(review.key)
        elif (decision := self.decision(review)) and _uses(decision, issue.current_replies):
            self.hold(decision, f"you detached it from the {issue.label}")

    def approvals_from(self, app: str, issue: Issue) -> set[int | None]:
        """Find the approvals that will be held back once a previewed issue is saved."""
        saved = self.database.issues.find(app, issue.name)
        ending = saved.current_replies if saved else ()
        return {
            each.review.key
            for each in self.decisions(app)
            if _uses(each, ending, but=issue.current_replies)
        }

    @cached_property
    def answers(self) -> "SavedAnswers":
        from reviewbot.teaching.answers import SavedAnswers

        return SavedAnswers(self.database, self._changing)

    @cached_property
    def sentences(self) -> "PastSentences":
        from reviewbot.teaching.sentences import PastSentences

        return PastSentences(self.database, self._changing)

    @cached_property
    def issues(self) -> "KnownIssues":
        from reviewbot.teaching.issues import KnownIssues

        return KnownIssues(self.database, self._changing, self.numbered)

    @cached_property
    def knowledge(self) -> "Knowledge":
        from reviewbot.teaching.knowledge import Knowledge

        return Knowledge(self.database, self._changing)

    @cached_property
    def topics(self) -> "TopicNames":
        from reviewbot.teaching.topics import TopicNames

        return TopicNames(self.database, self._changing)

    @contextmanager
    def _changing(self, app: str) -> Iterator[None]:
        """Hold back the approvals that a change outdates, and end the follow-ups that it ends."""
        with self.database.transaction():
            approvals = [each for each in self.decisions(app) if each.text and not each.held]

            def reasons() -> list[list[str]]:
                if not approvals:
                    return []
                outdated = self._outdated_for(app)
                return [outdated.reasons(each.text or "") for each in approvals]

            before = reasons()
            yield
            for approval, known, found in zip(approvals, before, reasons(), strict=True):
                if new := [reason for reason in found if reason not in known]:
                    self.hold(approval, new[0])
            fixed = {i.name for i in self.database.issues.of(app) if i.state is State.FIXED}
            for key, issue in self._queue.follow_ups(app).items():
                if issue and issue not in fixed:
                    self._cancel_follow_up(key)
