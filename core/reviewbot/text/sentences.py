"""Splits text into words, contacts and marks, and into sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from reviewbot.text.contacts import CONTACT
from reviewbot.text.phrases import fold, words

NAME = "⟨name⟩"

Kind = Literal["word", "contact", "slot", "emoji", "newline", "mark"]

TOKEN = regex.compile(
    rf"(?P<slot>{NAME})"
    r"|(?P<emoji>(?:\p{Extended_Pictographic}[\ufe0f\u200d\p{Emoji_Modifier}]*)+|[:;]-?[)(D](?!\w)|<3)"
    r"|(?P<word>[\p{L}\p{N}_][\w]*(?:['’-]\w+)*)|(?P<newline>\n)|(?P<mark>\S)"
)
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")
STOPS = frozenset(".!?…。！？।؟")
CLOSING = frozenset("\"')”’»」）")


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    kind: Kind
    start: int
    end: int
    key: str  # as the word lists spell it

    @property
    def is_word(self) -> bool:
        return self.kind == "word"

    @property
    def capitalised(self) -> bool:
        return self.kind == "word" and self.text[0].isupper()

    @property
    def unspaced(self) -> bool:
        """Tell whether its script makes it a whole phrase, in which only a title marks a name."""
        return UNSPACED.search(self.text) is not None


EDGE = Token("\n", "newline", 0, 0, "\n")  # what lies before and after a text


class Sentence(NamedTuple):  # replies are keys throughout, and a tuple hashes fastest
    text: str
    gap: str = " "  # the white space after it, which keeps the developer's line breaks


Sentences = tuple[Sentence, ...]
"""A reply with a slot for its reviewer's name. An empty one means that nothing is usable."""


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    done = 0
    for contact in [*CONTACT.finditer(text), None]:
        for found in TOKEN.finditer(text, done, contact.start() if contact else len(text)):
            kind: Kind = found.lastgroup  # type: ignore[assignment]
            tokens.append(Token(found[0], kind, *found.span(), fold(found[0])))
        if contact:
            tokens.append(Token(contact[0], "contact", *contact.span(), contact[0]))
            done = contact.end()
    return tokens


def token_at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE


def sentence_starts(tokens: Sequence[Token]) -> Iterator[int]:
    has_word = False  # a sentence needs a word, so "1." and a leading emoji end none
    for index, token in enumerate(tokens):
        if token.kind != "newline" and (
            index == 0 or (has_word and _starts_sentence(tokens, index))
        ):
            has_word = False
            yield index
        has_word |= token.kind in ("word", "contact", "slot") and not token.text.isdigit()


def _starts_sentence(tokens: Sequence[Token], index: int) -> bool:
    token, before, earlier = (token_at(tokens, index - back) for back in range(3))
    if before.kind == "newline":
        return True
    if token.kind == "emoji" or token.text in STOPS:
        return False
    touches = before.end == token.start
    if touches and token.text in CLOSING:
        return False
    if before.kind == "emoji":
        return not touches and (token.capitalised or earlier.text in STOPS or token.text in "-^~•")
    if before.text in CLOSING and earlier.text in STOPS:
        return not touches and token.capitalised
    if before.text == ".":
        short = earlier.is_word and len(earlier.text) == 1 and earlier.text.isascii()
        if short or earlier.key in words("abbreviation", "title"):
            return False
        return token.capitalised if touches else not token.text[0].islower()
    return before.text in STOPS and token.text != ","


def split(text: str) -> list[Sentence]:
    text = text.strip()
    tokens = tokenize(text)
    cuts = [tokens[index].start for index in sentence_starts(tokens)] + [len(text)]
    sentences = []
    for start, end in pairwise(cuts):
        body = text[start:end].rstrip()
        space = text[start + len(body) : end]
        unspaced = not space and body[-1] in "。！？"
        gap = "\n" * min(2, space.count("\n")) or ("" if unspaced else " ")
        sentences.append(Sentence(" ".join(body.split()), gap))
    return sentences


def join(sentences: Sequence[Sentence]) -> str:
    return "".join(sentence.text + sentence.gap for sentence in sentences).strip()


def adjacent(reply: Sentences) -> list[tuple[str, str]]:
    """Pair each sentence's text with the next one's. "" stands for the start and the end."""
    return list(pairwise(["", *(sentence.text for sentence in reply), ""]))
