"""Finds links, addresses and numbers in a text, and tells which are the developer's own."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from reviewbot.reviews import Pair
from reviewbot.text.phrases import words

_PATH = r"[!#-&*-;=?-Z_a-z~À-ɏЀ-ӿ]*[A-Za-z0-9À-ɏЀ-ӿ/#=_-]"
_HOST = r"(?:[A-Za-z0-9-]+\.)+"
_ENDINGS = "com|org|net|io|app|dev|gov|edu|info|co|uk|de|fr|eu|ru|br|ly|gg|ai|tv|example"
EMAIL = rf"[A-Za-z0-9][A-Za-z0-9_.+-]*@{_HOST}(?:[a-z]{{2,}}|[A-Za-z]{{2,}}(?<!\.[A-Z][a-z]))"
LINK = (
    rf"(?:[Hh]ttps?://|[Ww]ww\.){_PATH}"
    rf"|{_HOST}[a-z]{{2,}}/(?:{_PATH})?|{_HOST}(?:{_ENDINGS})(?![A-Za-z])"
)
_VERSION_OR_DATE = r"\d{4}-\d\d-\d\d(?![\d-])|\d+\.\d\d?(?:\.\d+){1,2}(?!\.?\d)"
PHONE = rf"(?<!\d[.-])(?!\(?(?:{_VERSION_OR_DATE}))[+(]?\d[\d ().-]{{5,}}\d"
CONTACT = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?P<email>{EMAIL})|(?P<link>{LINK})|(?P<phone>{PHONE})"
    r"|(?P<handle>@[A-Za-z]\w{2,}))"
)
AMOUNT = re.compile(
    r"(?:[$€£₹¥₽₩₺]|\b(?:rs\.?|rp|usd|eur|inr|gbp)) ?\d(?:[\d.,]*\d)?"
    r"|\b\d(?:[\d.,]*\d)? ?(?:[$€£₹₽円원]|(?:usd|eur|euros?|dollars?|pounds?|rupees|руб\w*)\b)",
    re.IGNORECASE,
)
CODE = re.compile(r"[#№] ?\d+|\b(?=[A-Z-]*\d)(?=[\d-]*[A-Z])[A-Z\d-]{6,}\b|\d{4,}")

# A contact this many times rarer than a similar one is taken for a typo. Lower values also
# discard real links that differ by a letter or two.
TYPO_RATIO = 4
# What a price or a code counts for if the reply repeats it from the review. A contact counts 0.
REPEATED_WEIGHT = 0.4


def contacts_in(text: str) -> list[str]:
    return [found[0] for found in CONTACT.finditer(text)]


@lru_cache(maxsize=20_000)
def contacts_and_numbers(text: str) -> frozenset[str]:
    """Return everything in a text that must be exactly right: contacts, amounts and codes."""
    rest = CONTACT.sub(" ", text)
    return frozenset({*contacts_in(text), *AMOUNT.findall(rest), *CODE.findall(rest)})


def contact_key(text: str) -> str:
    """Normalise a contact, so that all its spellings are equal."""
    if re.fullmatch(PHONE, text):
        return re.sub(r"\D", "", text)
    return re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", text.lower())


def supplied(pairs: Sequence[Pair]) -> frozenset[str]:
    """Return the contacts and numbers in replies that are the developer's, not one customer's."""
    from rapidfuzz import process  # slow to import
    from rapidfuzz.distance import DamerauLevenshtein

    spellings: set[str] = set()
    uses: dict[str, float] = defaultdict(float)
    for pair in pairs:
        found = contacts_and_numbers(pair.reply.text)
        spellings |= found
        if not found:
            continue
        in_review = set(map(contact_key, contacts_and_numbers(pair.review.text)))
        for key, text in {contact_key(text): text for text in found}.items():
            if key not in in_review:
                uses[key] += 1
            else:
                uses[key] += 0 if CONTACT.fullmatch(text) else REPEATED_WEIGHT
    sites = {key.split("/")[0] for key in uses if "@" not in key}
    common = [key for key, count in uses.items() if count >= TYPO_RATIO]

    def is_typo(key: str) -> bool:
        similar = process.extract(key, common, scorer=DamerauLevenshtein.distance, score_cutoff=2)
        outnumbered = any(uses[other] >= TYPO_RATIO * uses[key] for other, _, _ in similar)
        return len(key) > 6 and outnumbered

    def is_own(text: str) -> bool:
        key, found = contact_key(text), CONTACT.fullmatch(text)
        kind = found and found.lastgroup
        mailbox, _, host = key.partition("@")
        official = kind == "email" and (host in sites or mailbox in words("mailbox"))
        public = kind == "link" and not re.search(r"\d{4}|@|%40|token", key)
        enough = 1 if public or official else 2  # used once, it may be a customer's
        return uses[key] >= enough and not is_typo(key)

    return frozenset(filter(is_own, spellings))
