"""Takes sentences out of a reply, and fills its slot, without leaving nonsense behind."""

import re
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import takewhile
from operator import or_

from reviewbot.reviews import reply_length
from reviewbot.text.phrases import words
from reviewbot.text.tokens import NAME, Sentence, join, tokenize
from reviewbot.text.traits import NO_TRAITS, Trait, traits

Template = tuple[Sentence, ...]
"""A reply with its reviewer's name masked. The empty one stands for "nothing usable"."""

ESSENTIAL = Trait.STEP | Trait.WARNING


def traits_of(template: Template) -> Trait:
    return reduce(or_, (traits(sentence.text) for sentence in template), NO_TRAITS)


@lru_cache(maxsize=20_000)
def is_formula(sentence: str) -> bool:
    """A greeting or a sign-off, which is no reply by itself."""
    spoken = [token for token in tokenize(sentence) if token.is_word]
    formulas = words("greeting", "salutation", "addressee", "team", "valediction", "determiner")
    formulas -= words("thanks")
    signed = any(token.key in words("team") for token in spoken)
    return all(t.key in formulas or t.key == "good" or (signed and t.capitalised) for t in spoken)


def without(template: Template, unwanted: Callable[[str], object]) -> Template:
    """Also drops what leans on a dropped sentence. Gives up rather than break a set of steps
    or lose the warning that goes with advice."""
    gone = [bool(unwanted(sentence.text)) for sentence in template]
    if not any(gone):
        return template
    for place in range(1, len(template)):
        text, previous = template[place].text, template[place - 1].text
        leans = traits(text, Trait.DEPENDENT) or previous.endswith(":") or _is_bare_contact(text)
        gone[place] |= gone[place - 1] and bool(leans)
        gone[place - 1] |= gone[place] and previous.endswith(":")
    kept: list[Sentence] = []
    for sentence, dropped in zip(template, gone, strict=True):
        if not dropped:
            kept.append(sentence)
        elif kept and "\n" in sentence.gap:
            kept[-1] = kept[-1]._replace(gap=sentence.gap)
    lost = (s.text for s, dropped in zip(template, gone, strict=True) if dropped)
    if any(traits(text, ESSENTIAL) for text in lost) and traits_of(tuple(kept)) & (
        Trait.STEP | Trait.ADVICE | Trait.REINSTALL | Trait.ERASES
    ):
        return ()
    return tidy(tuple(kept))


def until(template: Template, unwanted: Callable[[str], object]) -> Template:
    """The part before the first unwanted sentence."""
    opening = set(takewhile(lambda text: not unwanted(text), (s.text for s in template)))
    return without(template, lambda text: text not in opening)


def tidy(template: Template) -> Template:
    """One spelling for one reply, and none for a mere greeting."""
    if all(is_formula(sentence.text) for sentence in template):
        return ()
    return (*template[:-1], template[-1]._replace(gap=" "))


def _is_bare_contact(sentence: str) -> bool:
    return bool(traits(sentence, Trait.CONTACT)) and len(sentence.split()) <= 4


@lru_cache(maxsize=20_000)
def fill(template: Template, name: str) -> str:
    text = join(template)
    if NAME not in text:
        return text
    before, _, after = text.partition(NAME)
    after = re.sub(rf",? ?{NAME}", "", after)
    lead = tokenize(before)
    # "Liebe" and "Estimado" state a gender, which a name does not tell.
    saluted = any(token.key in words("salutation") for token in lead[-2:])
    if name and not (saluted and lead[-1].key != "dear"):
        return before + name + after
    if lead and not (saluted and len(lead) <= 3 and lead[-1].key not in words("addressee")):
        return before.rstrip(" ,") + after
    after = after.lstrip(" ,:!.-–—\n")
    return after[:1].upper() + after[1:]


def fit(template: Template, name: str, limit: int) -> str:
    """The filled reply, without the name and then pleasantries if need be; empty if too long."""
    if reply_length(text := fill(template, name)) <= limit:
        return text
    for sentence in (None, *reversed(template)):
        if sentence and is_pleasantry(sentence.text):
            template = without(template, sentence.text.__eq__)
        if reply_length(text := fill(template, "")) <= limit:
            return text
    return ""


def is_pleasantry(sentence: str) -> bool:
    courtesy = Trait.PLEASANTRY | Trait.DELIGHT | Trait.CHEER
    return is_formula(sentence) or (
        Trait.PLEASANTRY in traits(sentence) and traits(sentence) in courtesy
    )
