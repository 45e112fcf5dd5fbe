"""`Inbox`, the only way to change a review's state, and to teach reviewbot what to say."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewbot.database import Database
from reviewbot.database.merging import Outcome
from reviewbot.database.queue import REPLIED, Queue, waiting_among
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer, Contacts, History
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
from reviewbot.text.editing import without_sign_off
from reviewbot.text.sentences import NAME, join, split

if TYPE_CHECKING:  # the methods that teach import what they need, since it is slow to load
    from reviewbot.text.names import Names

EDITED_FROM = 0.4  # the share of a draft that must remain for a reply to count as an edit of it
OWN_SLOT = re.compile(rf"\{{(?:name|contact|support)\}}|{NAME}")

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


class Inbox:
    """A review goes from waiting to approved, sending and sent. `origin` names the client."""

    def __init__(self, database: Database, origin: str = "inbox") -> None:
        self.database, self.origin = database, origin
        self._queue = Queue(database.connection)

    def waiting(self, app: str) -> list[Review]:
        """List the reviews that have no reply and no decision, newest first."""
        return [review for review, decided in self._queue.open(app) if not decided]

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

    def approve(self, review: Review, text: str, offered: Sequence[str] = ()) -> None:
        """Keep a reply to a waiting review for `publish`. `offered` holds the drafts on show."""
        if fault := reply_fault(text, review.store):
            raise ReviewbotError(f"Not approved: {fault}.")
        # Typing a retired phrase is the person's choice. Taking it from an old draft is not.
        accepted = self.outdated(review.app, text)
        for draft in offered if accepted else ():
            accepted = [each for each in accepted if each not in self.outdated(review.app, draft)]
        with self.database.transaction():
            self._decide(review, text, accepted)
            self._record_outcome(review.key, text, offered)

    def needs_no_reply(self, review: Review) -> None:
        with self.database.transaction():
            self._decide(review, None, ())

    def reopen(self, review: Review, text: str | None) -> None:
        """Take back the decision that had this `text`, unless it has been sent or replaced."""
        with self.database.transaction():
            self._require_not_sending(review)
            decision = self.decision(review)
            if not decision or decision.text != text:
                raise Conflict("That reply has been sent or changed, so it cannot be taken back.")
            self._queue.reopen(review.key)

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
        from reviewbot.drafting.retired import outdated

        expired = [answer for answer in self.database.answers.of(app) if answer.expired]
        return outdated(text, self.database.profiles.rules(app), expired)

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
            raise ReviewbotError("The review's stars are unknown, so its reply cannot be kept.")
        if isinstance(reply, str):
            reply = Reply(reply, None if offered is None else now())
        with self.database.transaction():
            if key := self.database.add_one(replace(review, reply=reply)):
                self._queue.mark_reply_present(key, reply.text)
                self._record_outcome(key, reply.text, offered or ())

    def _record_outcome(self, key: int | None, text: str, offered: Sequence[str]) -> None:
        from rapidfuzz.distance import Levenshtein

        if offered and key is not None:
            kept = max(Levenshtein.normalized_similarity(text.split(), d.split()) for d in offered)
            outcome = "as_is" if kept == 1 else "edited" if kept >= EDITED_FROM else "ignored"
            self._queue.set_outcome(key, outcome)

    def save_answers(self, app: str, answers: Sequence[Answer]) -> list[int]:
        """Save all of the answers or none, and return their numbers. A numbered one is replaced."""
        return self._save(app, answers, self._names(self._history(app)))

    def save_as_answer(self, review: Review, text: str) -> None:
        """Save a reply for reviews like this one, without the reviewer's name or the sign-off."""
        history = self._history(review.app)
        if history.profile.sign_off:
            text = join(without_sign_off(tuple(split(text)), history.rules.former_sign_offs))
        names = self._names(history)
        text = names.mask_addressees(text, review.author).replace(NAME, "{name}")
        self._save(review.app, [Answer((review.clipped,), text)], names)
        self.database.revise([review.app])  # it has reviews, though none may be stored

    def remove_answer(self, app: str, number: int) -> Answer:
        answer = self.database.answers.get(app, number)
        self.database.snapshot("removal")
        with self.database.transaction():
            self.database.answers.remove(app, number)
            self._hold_uses_of(app, answer, "removed")
        return answer

    def _hold_uses_of(self, app: str, answer: Answer, fate: str, successor: str = "") -> None:
        from reviewbot.drafting.retired import quotes

        for decision in self.decisions(app):
            if decision.text and not decision.held and quotes(decision.text, answer, successor):
                self.hold(decision, f"it uses saved answer {answer.number}, which was {fate}")

    def retire(self, app: str, text: str) -> int:
        """Stop offering a text. Return how many past replies, answers and starters have it."""
        from reviewbot.drafting.candidates import starters
        from reviewbot.drafting.candidates.composed import is_opening
        from reviewbot.drafting.retired import Retired
        from reviewbot.text.editing import fill

        history = self._history(app)
        names, profile = self._names(history), history.profile.model_copy(update={"never": ()})
        text = names.mask(text)  # a pasted draft greets its reviewer, whose name must not be kept
        rules = history.rules.model_copy(update={"profile": profile, "retired": (text,)})
        retired = Retired(rules, names.mask)
        texts = [*names.masked.values(), *(answer.text for answer in self.database.answers.of(app))]
        replies = [tuple(split(text)) for text in texts]
        replies += starters.all_sentences(retired.contacts)
        count = sum(
            retired.has_reply(reply) or any(retired.has_sentence(s.text) for s in reply)
            for reply in replies
        )
        # A draft may be composed of an opening and parts that no one reply has.
        parts = {fill((sentence,), "") for reply in replies for sentence in reply}
        drafted = (fill((sentence,), "") for sentence in split(text))
        if not (count or any(part in parts or is_opening(part) for part in drafted)):
            raise ReviewbotError(
                "No past reply, saved answer or starter has that text. Check its spelling, or "
                "forbid a phrase with `reviewbot app --never`."
            )
        self.database.answers.retire(app, text)
        return count

    def unretire(self, app: str, text: str) -> None:
        """Offer a text again. It may be as it was given, or as it is listed."""
        history = self._history(app)
        mask = self._names(history).mask
        found = [each for each in history.rules.retired if mask(each) == mask(text)]
        if not found:
            raise ReviewbotError("That text is not retired. See `reviewbot answers list`.")
        for each in found:
            self.database.answers.unretire(app, each)

    def _save(self, app: str, answers: Sequence[Answer], names: "Names") -> list[int]:
        from reviewbot.drafting.candidates.saved import check_answer

        contacts, limit = Contacts(self.database.profiles.rules(app)), self.database.limit(app)
        for answer in answers:
            check_answer(answer, contacts, limit)
            if name := names.addressee(answer.text):
                raise ReviewbotError(
                    f"The answer greets {name}. Write {{name}} for the reviewer's name."
                )
        with self.database.transaction():
            for answer in answers:
                if answer.number:
                    old = self.database.answers.get(app, answer.number)
                    self._hold_uses_of(app, old, "changed", answer.text)
            return [self.database.answers.save(app, answer) for answer in answers]

    def _history(self, app: str) -> History:
        return self.database.history(app).recent()

    @staticmethod
    def _names(history: History) -> "Names":
        from reviewbot.text.names import Names

        return Names(history.pairs, history.own_name)
