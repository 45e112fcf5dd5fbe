"""Finds where one reply addresses its reviewer, and where someone signs it.

It reports only names that can be removed without breaking the sentence. `Names.stranger_in` finds
the others, and their whole sentence is left out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from reviewbot.text.phrases import words
from reviewbot.text.sentences import STOPS, Token, sentence_starts, token_at

MAX_NAME_TOKENS = 6
SIGNATURE_MARKS = frozenset("^~-–—•*")
MARKS_IN_NAMES = frozenset("&()[]{}<>@'\"_%$*#")
PAUSES = STOPS | frozenset(",;:-–—،，、")


@dataclass(frozen=True)
class Span:
    """The tokens of someone's name, from `start` up to `end`."""

    start: int
    end: int
    signature: bool = False


class Usage(Protocol):
    """How a history uses words. Each method takes a word in lower case."""

    def is_word(self, word: str) -> bool:
        """Tell whether it is an ordinary word, though it may be a name too."""

    def is_familiar(self, word: str) -> bool:
        """Tell whether it is an ordinary word, and reviewers use it as one."""

    def is_term(self, word: str) -> bool:
        """Tell whether it is another thing that reviewers talk about, such as the app."""


class Addressing:
    def __init__(self, tokens: Sequence[Token], usage: Usage) -> None:
        self.tokens, self.usage = tokens, usage
        self.starts = list(sentence_starts(tokens))

    def at(self, index: int) -> Token:
        return token_at(self.tokens, index)

    def spans(self) -> list[Span]:
        """Return every name, in order and without overlaps."""
        found: list[Span] = []
        for span in (
            *self.greeted_names(),
            *self._signatures(),
            *self._leading_name(),
            *self._inline_names(),
        ):
            if all(span.end <= other.start or span.start >= other.end for other in found):
                found.append(span)
        return sorted(found, key=lambda span: span.start)

    def is_pause(self, index: int) -> bool:
        return self.at(index).kind in ("newline", "emoji") or self.at(index).text in PAUSES

    def could_address(self, index: int) -> bool:
        """Tell whether a name could be here: "that is annoying Sam!", "thanks sam we agree"."""
        before, after = self.at(index - 1), self.at(index + 1)
        if before.key in words("determiner", "binder") or before.text in ">→\"'“„(/":
            return False
        cued = before.key in words("before_name", "greeting") or before.text == ","
        continues = after.key in words("starter", "thanks", "binder")
        opens = index in self.starts and after.key in words("speech", "thanks")
        return self.is_pause(index + 1) or (cued and continues) or opens

    def closing_start(self) -> int:
        """Return where a closing such as "Sam, Acme Support Team" starts, or else the end."""
        start = len(self.tokens)
        known = words("team", "valediction", "determiner", "binder")
        for index in reversed(self.starts[1:]):
            found = [token for token in self.tokens[index:start] if token.is_word]
            if len(found) > 7 or sum(not t.capitalised and t.key not in known for t in found) > 1:
                break
            start = index
        return start

    def _may_be_name(self, token: Token) -> bool:
        stem = token.key.rstrip("0123456789")  # "Edit2" is no more a name than "Edit"
        if not token.is_word or not stem or stem in words() or token.unspaced:
            return False
        unusual = token.capitalised or not self.usage.is_word(token.key)
        return unusual and not self.usage.is_term(token.key)

    def _end_of_words(self, start: int) -> int:
        """Return the end of the name-like words that start here."""
        end = start
        while end < start + 4 and self._may_be_name(self.at(end)):
            end += 1
            if self.at(end).text == "." and len(self.at(end - 1).text) == 1:
                end += self._may_be_name(self.at(end + 1))  # past an initial
        return end

    def _all_words(self, start: int, end: int) -> bool:
        """Tell "Great, ..." from "Sam, ..."."""
        return all(self.usage.is_familiar(token.key) for token in self.tokens[start:end])

    def greeted_names(self) -> Iterator[Span]:
        """Find "Hi Sam Lee," and "Hi, Sam!". All that follows a bare greeting is a name."""
        for index, token in enumerate(self.tokens):
            opens = index in self.starts or sum(t.is_word for t in self.tokens[:index]) < 3
            if not opens or token.key not in words("greeting", "salutation"):
                continue
            start = index + 1
            while self.at(start).key in words("addressee", "greeting", "salutation"):
                start += 2 if self.at(start + 1).text == "/" else 1
            if self.at(start).text in ",!" or self.at(start).kind == "emoji":
                start += 1
                while self.at(start).key in words("addressee"):
                    start += 1
                end = self._end_of_words(start)
                if end > start and self.is_pause(end):
                    yield Span(start, end)
                continue
            # "Hi there" may be a whole greeting, but "Hi" seldom is.
            end = self._name_end(start) if start == index + 1 else self._end_of_words(start)
            if end > start:
                yield Span(start, end)

    def _name_end(self, start: int) -> int:
        for index in range(start, start + MAX_NAME_TOKENS + 1):
            token, before = self.at(index), self.at(index - 1)
            if token.text == "." and index > start:
                initial = len(before.text) == 1 or before.key in words("title")
                joined = token.end == self.at(index + 1).start
                if (initial or joined) and self._may_be_name(self.at(index + 1)):
                    continue
            if self.is_pause(index):
                return index
            is_binder = token.key in words("binder") and not token.capitalised
            if token.key in words("starter", "thanks") or is_binder:
                return index
            if token.unspaced or (token.kind == "mark" and token.text not in MARKS_IN_NAMES):
                break
        return self._end_of_words(start)

    def _leading_name(self) -> Iterator[Span]:
        """Find a name that starts the reply, as in "Sam, thanks for this."."""
        end = self._end_of_words(0)
        addressed = self.at(end).text in ",!:-–" or self.at(end).key in words("greeting", "thanks")
        if end and addressed and not self._all_words(0, end):
            yield Span(0, end)

    def _inline_names(self) -> Iterator[Span]:
        """Find "Oh no, Sam!", "Sorry about that Sam." and "Thank you Sam for the review."."""
        for start in range(1, len(self.tokens)):
            before, first = self.at(start - 1), self.at(start)
            if before.text != "," and before.key not in words("before_name"):
                continue
            end = self._end_of_words(start)
            if end == start or (first.text.isupper() and 1 < len(first.text) < 5):
                continue
            cue = self.at(start - 2) if before.text == "," else before
            thanked = {cue.key, self.at(start - 2).key} & words("thanks")
            unknown = not self._all_words(start, end)
            if first.capitalised and self.is_pause(end):
                in_list = cue.capitalised and not self.usage.is_term(cue.key)  # "Maps, Waze."
                listed = self.at(end).text == "," or in_list
                found = cue.key in words("before_name", "thanks") or (unknown and not listed)
            else:
                continues = self.is_pause(end) or self.at(end).key in words("binder", "starter")
                found = bool(thanked) and continues and unknown
            if found:
                yield Span(start, end)

    def _signatures(self) -> Iterator[Span]:
        """Find signatures, as in "^Sam", "Thanks 😊 Sam" and "Regards, Sam, Acme Support"."""
        closing_start = self.closing_start()
        for start in range(max(2, len(self.tokens) - 14), len(self.tokens)):
            before = self.at(start - 1)
            cue = self.at(start - 2) if before.text == "," else before
            marked = before.text in SIGNATURE_MARKS and (
                self.at(start - 2).end < before.start
                or before.end < self.at(start).start
                or not self.at(start - 2).is_word
            )
            opens = start in self.starts or before.kind == "emoji"
            end = self._end_of_words(start)
            if end == start or not (marked or opens or cue.key in words("valediction")):
                continue
            if any(token.kind in ("word", "contact") for token in self.tokens[end:]):
                found = (start >= closing_start or marked) and self._team_follows(end)
            elif self.at(end).text in STOPS:  # "Thanks, Sam!" is to the reviewer
                short = all(token.capitalised for token in self.tokens[start:end])
                found = (marked or opens) and short and not self._all_words(start, end)
            else:
                found = self.at(start).capitalised or end == start + 1
            if found:
                yield Span(start, end, signature=True)

    def _team_follows(self, index: int) -> bool:
        rest = self.tokens[index:]
        apart = rest[0].key in (*"\n,@|(-–—", "from", "at")
        team = rest[0].key in ("@", "from") or any(
            token.key in words("team") or self.usage.is_term(token.key) for token in rest
        )
        return apart and team and len(rest) < 10
