"""Puts the developer's usual greeting and sign-off around words that they have declared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reviewbot.drafting.sentence_filter import SentenceFilter
from reviewbot.text.editing import fill, is_formula, without_sign_off
from reviewbot.text.language import language_of
from reviewbot.text.sentences import NAME, Sentence, Sentences
from reviewbot.text.traits import Trait
from reviewbot.text.wording import capitalised, says_nothing, split_greeting

HABIT = 0.5  # the share of replies that must have a part, for it to be added


@dataclass(frozen=True)
class Framing:
    greeting: Sentences = ()
    thanks: Sentences = ()
    sign_off: Sentences = ()

    @classmethod
    def learn(cls, replies: Sequence[Sentences], language: str, known: SentenceFilter) -> "Framing":
        """Find what most replies in one language have. The guard adds the profile's sign-off."""
        replies = [reply for reply in replies if language_of(fill(reply, "")) == language]
        greetings = [_greeting(reply[0], known) for reply in replies]
        # Replies to reviewers with no name hide the habit of using one.
        named = [each for each in greetings if each and NAME in each[0].text]
        greeting = _usual(greetings)
        if greeting and 4 * len(named) >= len(greetings):
            greeting = _usual(named)
        former = known.rules.former_sign_offs
        return cls(
            greeting,
            _usual([_thanks(reply, known) for reply in replies], share=0.1),
            _usual([reply[len(without_sign_off(reply, former)) :] for reply in replies]),
        )

    def around(self, body: Sentences, thank: bool = False) -> Iterable[Sentences]:
        """Yield the body in the whole frame, then in less of it, in case it must be shorter."""
        first = body[0].text
        greets = is_formula(first) or NAME in first or split_greeting(first)[0]
        greeting = () if greets else self.greeting
        thanks = self.thanks if thank and not greets else ()
        if self.sign_off and without_sign_off(body, ()) == body:
            yield (*greeting, *thanks, *body[:-1], body[-1]._replace(gap="\n"), *self.sign_off)
        yield from dict.fromkeys([(*greeting, *thanks, *body), (*greeting, *body), body])


def _usual(parts: Sequence[Sentences], share: float = HABIT) -> Sentences:
    found = Counter(filter(None, parts))
    return found.most_common(1)[0][0] if found and found.total() >= share * len(parts) else ()


def _greeting(first: Sentence, known: SentenceFilter) -> Sentences:
    text = first.text if known.places.greets(first.text) else split_greeting(first.text)[0].strip()
    if not text:
        return ()
    text += "," if text[-1].isalpha() or text.endswith(NAME) else ""
    # The declared words keep their capital, so they begin a line after a comma.
    gap = first.gap if text == first.text else " "
    return (Sentence(text, "\n" if text.endswith(",") and "\n" not in gap else gap),)


def _thanks(reply: Sentences, known: SentenceFilter) -> Sentences:
    """Return the reply's first sentence if it thanks, and would do so under any review."""
    for text, gap in reply:
        if not known.places.greets(text):
            words = capitalised(split_greeting(text)[1])
            plain = known.traits(text) == Trait.PLEASANTRY and NAME not in words
            general = plain and says_nothing(words)
            return (Sentence(words, gap),) if general else ()
    return ()
