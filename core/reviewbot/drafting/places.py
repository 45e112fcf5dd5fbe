"""Learns where in a reply the team puts each sentence, to tell when a cut one is hollow."""

from collections import Counter
from collections.abc import Callable, Sequence

from reviewbot.text.editing import is_formula
from reviewbot.text.sentences import Sentences
from reviewbot.text.traits import Trait, traits

COURTEOUS = Trait.REGRET | Trait.PLEASANTRY | Trait.DELIGHT
SAYS_SOMETHING = COURTEOUS | Trait.QUESTION | Trait.ADVICE | Trait.CHEER
USUALLY = 0.7  # the share of a sentence's uses from which a place is its own
GREETING_USES, LONGEST_GREETING = 5, 30  # uses; characters


class Places:
    """`traits_of` also knows what the classifier found in a sentence."""

    def __init__(self, traits_of: Callable[[str], Trait]) -> None:
        self.traits_of = traits_of
        self.uses: Counter[str] = Counter()
        self.first: Counter[str] = Counter()  # before anything else, but never alone
        self.last: Counter[str] = Counter()  # at the end, after something else
        self.before: dict[str, set[str]] = {}  # each sentence's predecessors, "" for the start

    def add(self, reply: Sequence[str], count: int) -> None:
        """Take in a past reply as it was written, before anything was cut from it."""
        body = [text for text in reply if not is_formula(text)]
        self.uses.update(dict.fromkeys(body, count))
        for previous, text in zip(["", *body], body, strict=False):
            self.before.setdefault(text, set()).add(previous)
        if len(body) > 1:
            self.first[body[0]] += count
            self.last[body[-1]] += count

    def greets(self, sentence: str) -> bool:
        """Tell a greeting, also one that the word lists lack: "Hello, this is Acme support." """
        habitual = self.first[sentence] == self.uses[sentence] >= GREETING_USES
        mere = len(sentence) <= LONGEST_GREETING and not traits(sentence) & SAYS_SOMETHING
        return is_formula(sentence) or (habitual and mere)

    def stands_alone(self, reply: Sentences, praised: bool) -> bool:
        """Tell whether it begins as a reply does, and is more than a greeting and a closing."""
        body = [sentence.text for sentence in reply if not self.greets(sentence.text)]
        if not body:
            return False
        began = any(not text or self.greets(text) for text in self.before.get(body[0], [""]))
        courteous = self.traits_of(body[0]) & COURTEOUS and not self._closes(body[0])
        if not (began or courteous):
            return False
        # "Thanks for your review. Thanks for your patience!" has lost what the patience was for.
        only_thanks = all(self.traits_of(text) == Trait.PLEASANTRY for text in body)
        cut = len(body) > 1 and body[-2] not in self.before.get(body[-1], ())
        return praised or not (only_thanks and cut and self._closes(body[-1]))

    def _closes(self, sentence: str) -> bool:
        return self.last[sentence] > USUALLY * self.uses[sentence]
