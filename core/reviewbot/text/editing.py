"""Edits a reply so that it still makes sense.

It removes sentences and sign-offs, fills in the reviewer's name, and shortens the reply to fit.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import takewhile
from operator import or_

import regex

from reviewbot.reviews import reply_length
from reviewbot.text.language import foreign
from reviewbot.text.phrases import fold, words
from reviewbot.text.sentences import NAME, Sentence, Sentences, join, split, tokenize
from reviewbot.text.traits import FORBIDDEN, NO_TRAITS, SMILES, Trait, traits

ESSENTIAL = Trait.STEP | Trait.WARNING
LONGEST_SIGN_OFF = 9  # words


def traits_of(reply: Sentences) -> Trait:
    return reduce(or_, (traits(sentence.text) for sentence in reply), NO_TRAITS)


@lru_cache(maxsize=20_000)
def is_formula(sentence: str) -> bool:
    """Tell whether it is a greeting or a sign-off, which is no reply by itself."""
    found = [token for token in tokenize(sentence) if token.is_word]
    formulas = words("greeting", "salutation", "addressee", "team", "valediction", "determiner")
    formulas -= words("thanks")
    signed = any(token.key in words("team") for token in found)
    return all(t.key in formulas or t.key == "good" or (signed and t.capitalised) for t in found)


def is_pleasantry(sentence: str) -> bool:
    courtesy = Trait.PLEASANTRY | Trait.DELIGHT | Trait.CHEER
    return is_formula(sentence) or (
        Trait.PLEASANTRY in traits(sentence) and traits(sentence) in courtesy
    )


def without(
    reply: Sentences,
    unwanted: Callable[[str], object],
    is_fragment: Callable[[str], bool] = lambda _: False,
) -> Sentences:
    """Remove the unwanted sentences, and those that depend on them.

    Return nothing rather than break a list of steps, or keep advice without its warning.
    """
    removed = [bool(unwanted(sentence.text)) for sentence in reply]
    if not any(removed):
        return reply
    for index in range(1, len(reply)):
        text, previous = reply[index].text, reply[index - 1].text
        depends = traits(text, Trait.DEPENDENT) or previous.endswith(":") or _is_bare_contact(text)
        removed[index] |= removed[index - 1] and (bool(depends) or is_fragment(text))
        removed[index - 1] |= removed[index] and previous.endswith(":")
    kept: list[Sentence] = []
    for sentence, dropped in zip(reply, removed, strict=True):
        if not dropped:
            kept.append(sentence)
        elif kept and "\n" in sentence.gap:
            kept[-1] = kept[-1]._replace(gap=sentence.gap)
    lost = (s.text for s, dropped in zip(reply, removed, strict=True) if dropped)
    if any(traits(text, ESSENTIAL) for text in lost) and traits_of(tuple(kept)) & (
        Trait.STEP | Trait.ADVICE | Trait.REINSTALL | Trait.ERASES
    ):
        return ()
    return tidy(tuple(kept))


def until(reply: Sentences, unwanted: Callable[[str], object]) -> Sentences:
    """Return the part before the first unwanted sentence."""
    start = set(takewhile(lambda text: not unwanted(text), (s.text for s in reply)))
    return without(reply, lambda text: text not in start)


def before_follow_up(reply: Sentences) -> Sentences:
    """Cut a reply where it follows up, since the rest belongs to that conversation."""
    return tuple(takewhile(lambda s: Trait.FOLLOW_UP not in traits(s.text, FORBIDDEN), reply))


def tidy(reply: Sentences) -> Sentences:
    """Give equal replies equal endings, and return nothing for a bare greeting."""
    if all(is_formula(sentence.text) for sentence in reply):
        return ()
    return (*reply[:-1], reply[-1]._replace(gap=" "))


def without_sign_off(reply: Sentences, former_sign_offs: Sequence[str]) -> Sentences:
    """Remove the sign-off, but never the first sentence."""
    known = {tuple(_words_of(s.text)) for text in former_sign_offs for s in split(text)}
    end = len(reply)
    while end > 1 and (
        _is_sign_off(reply[end - 1].text) or tuple(_words_of(reply[end - 1].text)) in known
    ):
        end -= 1
    return reply[:end]


def without_smiles(text: str) -> str:
    """Remove emoji. One that stood in place of a full stop or a space leaves that behind."""

    def replacement(found: regex.Match[str]) -> str:
        before, after = text[: found.start()][-1:], text[found.end() :]
        stop = "。" if regex.match(r"[\p{Han}\p{Hiragana}\p{Katakana}]", before) else "."
        # The name's slot ends in a bracket too.
        after_word = regex.search(r"\w[\p{Pe}\p{Pf}]*\Z", text, endpos=found.start())
        ends = after_word and regex.match(r"\s*(?:$|[\p{Lu}\p{Lo}])", after)
        joined = before and after[:1].isalnum() and stop == "."
        return (stop if ends else "") + (" " if joined else "")

    return SMILES.sub(replacement, text)


def sign_off_suits(sign_off: str, language: str) -> bool:
    """Tell whether it suits the language: a name suits any, but "Best regards" only its own."""
    found = _words_of(sign_off)
    wordy = len(found) > 5 or {*found} & words("valediction", "thanks")
    return not (wordy and foreign(sign_off, language))


@lru_cache(maxsize=20_000)
def fill(reply: Sentences, name: str) -> str:
    """Join the sentences, with the name in its slot. With no name, remove the slot."""
    text = join(reply)
    if NAME not in text:
        return text
    before, _, after = text.partition(NAME)
    after = re.sub(rf",? ?{NAME}", "", after)
    leading = tokenize(before)
    # "Liebe" and "Estimado" state a gender, which a name does not show.
    has_salutation = any(token.key in words("salutation") for token in leading[-2:])
    if name and not (has_salutation and leading[-1].key != "dear"):
        return before + name + after
    if leading and not (
        has_salutation and len(leading) <= 3 and leading[-1].key not in words("addressee")
    ):
        return before.rstrip(" ,") + after
    after = after.lstrip(" ,:!.-–—\n")
    return after[:1].upper() + after[1:]


def fit(reply: Sentences, name: str, limit: int) -> str:
    """Fill the reply, dropping the name and then pleasantries to fit. Return "" if none does."""
    if reply_length(text := fill(reply, name)) <= limit:
        return text
    for sentence in (None, *reversed(reply)):
        if sentence and is_pleasantry(sentence.text):
            reply = without(reply, sentence.text.__eq__)
        if reply_length(text := fill(reply, "")) <= limit:
            return text
    return ""


def _is_bare_contact(sentence: str) -> bool:
    return bool(traits(sentence, Trait.CONTACT)) and len(sentence.split()) <= 4


def _words_of(text: str) -> list[str]:
    return regex.findall(r"\w+", fold(text))


def _closing_words() -> frozenset[str]:
    return words("valediction") - words("thanks") - {"you", "love"}


@lru_cache(maxsize=10_000)
def _is_sign_off(sentence: str) -> bool:
    found = _words_of(sentence)
    if NAME in sentence or len(found) > LONGEST_SIGN_OFF or traits(sentence, Trait.CONTACT):
        return False
    if is_formula(sentence):
        return True
    ordinary = words("team", "valediction", "determiner", "binder")
    others = [w for w in regex.findall(r"\w+", sentence) if w.islower() and w not in ordinary]
    closes = {*found[:3]} & _closing_words() or {*found[-2:]} & words("team")
    return bool(closes) and len(others) <= 1 and not {*found} & words("speech")
