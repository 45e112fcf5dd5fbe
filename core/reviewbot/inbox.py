"""`Inbox`, the only way to change a review's state, and to teach reviewbot what to say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from reviewbot.database import Database
from reviewbot.database.queue import Queue, waiting_among
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer, Contacts, History
from reviewbot.reviews import Reply, Review, Store, now, reply_length
from reviewbot.text.contacts import CONTACT
from reviewbot.text.editing import without_sign_off
from reviewbot.text.sentences import NAME, join, split
from reviewbot.text.traits import SHAPES, Trait

if TYPE_CHECKING:  # the methods that teach import what they need, since it is slow to load
    from reviewbot.text.names import Names

EDITED_FROM = 0.4  # the share of a draft that must remain for a reply to count as an edit of it


@dataclass(frozen=True)
class Decision:
    review: Review
    text: str | None  # the approved reply, or None if the review needs none


def reply_fault(text: str, store: Store) -> str | None:
    """Say why a person's reply cannot be sent, if there is a reason."""
    if not text.strip():
        return "the reply is empty"
    if (length := reply_length(text)) > store.limit:
        return f"the reply has {length} characters, and the store allows {store.limit}"
    slot = SHAPES[Trait.PLACEHOLDER].search(CONTACT.sub(" ", text))
    if slot or NAME in text:
        return f"the reply has {slot[0] if slot else NAME!r}, which looks like an unfilled slot"
    return None


class Inbox:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._queue = Queue(database.connection)

    def waiting(self, app: str) -> list[Review]:
        """List the reviews that have no reply and no decision, newest first."""
        return [review for review, decided, _ in self._queue.open(app) if not decided]

    @staticmethod
    def waiting_among(rows: Iterable[Review]) -> list[Review]:
        """List the rows of some files that would be waiting if they were imported."""
        return waiting_among(rows)

    def decisions(self, app: str) -> list[Decision]:
        return [
            Decision(review, text) for review, decided, text in self._queue.open(app) if decided
        ]

    def find(self, app: str, key: int, text: str) -> Review:
        """Return the open review that a client shows with this key and text."""
        for review, _, _ in self._queue.open(app, key):
            if review.text == text:
                return review
        raise ReviewbotError("That review has changed or been answered. Refresh the list.")

    def outcomes(self, app: str) -> dict[str, int]:
        """Count how many replies were a draft as it was, an edit of one, or neither."""
        return dict.fromkeys(("as_is", "edited", "ignored"), 0) | self._queue.outcomes(app)

    def approve(self, review: Review, text: str, offered: Sequence[str] = ()) -> None:
        """Keep a reply for `publish`. `offered` holds the drafts that the person saw."""
        if fault := reply_fault(text, review.store):
            raise ReviewbotError(f"Not approved: {fault}.")
        self._decide(review, text, offered)

    def needs_no_reply(self, review: Review) -> None:
        self._decide(review, None, ())

    def reopen(self, review: Review) -> None:
        """Take back a decision."""
        with self.database.transaction():
            self._queue.reopen(review)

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
            key = self.database.add_one(replace(review, reply=reply))
            self._record_outcome(key, reply.text, offered or ())

    def _decide(self, review: Review, text: str | None, offered: Sequence[str]) -> None:
        if review.key is None:
            raise ReviewbotError("Only a review from the inbox can be approved.")
        with self.database.transaction():
            self._queue.decide(self.find(review.app, review.key, review.text), text)
            if text:
                self._record_outcome(review.key, text, offered)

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
        self.database.answers.remove(app, number)
        return answer

    def retire(self, app: str, text: str) -> int:
        """Stop offering a text. Return how many past replies, answers and starters have it."""
        from reviewbot.drafting.candidates import starters
        from reviewbot.drafting.retired import Retired

        history = self._history(app)
        names, profile = self._names(history), history.profile.model_copy(update={"never": ()})
        text = names.mask(text)  # a pasted draft greets its reviewer, whose name must not be kept
        rules = history.rules.model_copy(update={"profile": profile, "retired": (text,)})
        retired = Retired(rules, names.mask)
        texts = [*names.masked.values(), *(answer.text for answer in self.database.answers.of(app))]
        replies = [tuple(split(text)) for text in texts]
        replies += [candidate.sentences for candidate in starters.all_candidates(retired.contacts)]
        count = sum(
            retired.has_reply(reply) or any(retired.has_sentence(s.text) for s in reply)
            for reply in replies
        )
        if not count:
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
            return [self.database.answers.save(app, answer) for answer in answers]

    def _history(self, app: str) -> History:
        return self.database.history(app).recent()

    @staticmethod
    def _names(history: History) -> "Names":
        from reviewbot.text.names import Names

        return Names(history.pairs, history.own_name)
