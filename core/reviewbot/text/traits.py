"""Finds what a sentence of a reply says or does."""

import re
from enum import Flag, auto
from functools import cache, lru_cache

import regex

from reviewbot.text.contacts import AMOUNT, CONTACT
from reviewbot.text.phrases import fold, number_words, pattern, says, words


class Trait(Flag):
    """Each has a pattern of the same name in languages/*.toml, a shape in SHAPES, or neither.

    In a past sentence, the classifier finds those in `models.kinds.ACTS` too.
    """

    # Never offered.
    PLEA = auto()
    CLAIM = auto()
    FOLLOW_UP = auto()
    PROMOTION = auto()
    REFERENCE = auto()
    PLACEHOLDER = auto()
    # Offered if the developer agrees.
    PROMISE = auto()
    FIXED = auto()
    PRICE = auto()
    VERSION = auto()
    DATE = auto()
    REINSTALL = auto()
    ERASES = auto()
    # Right for some reviews only.
    DELIGHT = auto()
    CHEER = auto()
    REGRET = auto()
    FEW_STARS = auto()
    CONTACT_US = auto()
    UPDATE = auto()
    RESTART = auto()
    ASK_DEVICE = auto()
    ASK_ERROR = auto()
    ASK_WHAT = auto()
    # Its part in the reply.
    ADVICE = auto()
    QUESTION = auto()
    CONTACT = auto()
    DEPENDENT = auto()
    AWAIT = auto()  # "We look forward to hearing from you"
    WARNING = auto()
    STEP = auto()
    PLEASANTRY = auto()


NO_TRAITS = Trait(0)
FORBIDDEN = (
    Trait.PLEA
    | Trait.CLAIM
    | Trait.FOLLOW_UP
    | Trait.PROMOTION
    | Trait.REFERENCE
    | Trait.PLACEHOLDER
)

SMILES = regex.compile(
    r"(?: ?(?:(?![™©®⚠➡→▶►])\p{Extended_Pictographic}[\ufe0e\ufe0f\u200d\p{Emoji_Modifier}]*"
    r"|[:;]-?[)D](?!\w)|<3))+"
)
SHAPES = {
    Trait.PLACEHOLDER: re.compile(
        r"</?[^\W\d][^<>]{0,30}>|[{}]|__\w+__|%\w+%|%s\b|\$[A-Z_]{3,}|\bX{3,}\b"
        r"|⟨(?!name⟩)|(?<!⟨name)⟩|[\ufffd⁇\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    ),
    Trait.PRICE: AMOUNT,
    Trait.VERSION: re.compile(
        r"\b(?<!\.)[vV]?\d+(?:\.(?!20\d\d\b)\d+)+\b(?!\.\d)|(?i:versi[oó]n|верси\w) \d"
    ),
    Trait.DATE: re.compile(r"\b20\d\d\b|\b\d\d?[./]\d\d[./]|\b\d\d?/\d\d?/\d"),
    Trait.QUESTION: re.compile(r"[?？؟]"),
}


@lru_cache(maxsize=100_000)
def traits(sentence: str, among: Trait = ~NO_TRAITS) -> Trait:
    prose, contacts = CONTACT.subn("⋯", sentence)
    folded = fold(prose)
    found = Trait.CONTACT & among if contacts else NO_TRAITS
    for trait in among:
        shape = SHAPES.get(trait)
        if (shape and shape.search(prose)) or pattern(str(trait.name).lower()).search(folded):
            found |= trait
    if Trait.PLEA in among and stars_named(sentence) == 5 and not _acknowledges(sentence):
        found |= Trait.PLEA  # thanks are easier to recognise than pleas
    if Trait.CONTACT_US in among and "@" in sentence:
        found |= Trait.CONTACT_US
    return found


def _acknowledges(sentence: str) -> bool:
    thanks = any(says(kind, sentence) for kind in ("pleasantry", "delight", "stars_given"))
    return thanks and not says("wish", sentence)


@cache
def _stars() -> re.Pattern[str]:
    number = "|".join(["[1-5]", *number_words()])
    star = "|".join(sorted(words("star")))
    return re.compile(
        rf"(?<![a-z\d.])({number})\W{{0,3}}(?:(?:(?:out of|of) 5|shining|golden|big) )?(?:{star})"
        rf"(?![a-z])|(?:bintang|星) ?({number})|\b([1-5]) ?(?:/ ?5\b|[★⭐🌟*])"
    )


@lru_cache(maxsize=100_000)
def stars_named(sentence: str) -> int | None:
    """Return the rating that a sentence says the reviewer gave."""
    if found := _stars().search(fold(sentence)):
        number = next(filter(None, found.groups()))
        return int(number) if number.isdigit() else number_words()[number]
    if says("top_rating", sentence):
        return 5
    drawn = len(re.findall("[★⭐🌟]", sentence))
    return drawn if 3 <= drawn <= 5 else None
