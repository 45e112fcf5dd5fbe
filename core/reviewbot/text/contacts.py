"""Finds links, addresses and numbers."""

import re
from functools import lru_cache

_PATH = r"[!#-&*-;=?-Z_a-z~À-ɏЀ-ӿ]*[A-Za-z0-9À-ɏЀ-ӿ/#=_-]"
_HOST = r"(?:[A-Za-z0-9-]+\.)+"
_ENDINGS = "com|org|net|io|app|dev|gov|edu|info|co|uk|de|fr|eu|ru|br|ly|gg|ai|tv|example"
EMAIL = rf"[A-Za-z0-9][A-Za-z0-9_.+-]*@{_HOST}(?:[a-z]{{2,}}|[A-Za-z]{{2,}}(?<!\.[A-Z][a-z]))"
LINK = (
    rf"(?:[Hh]ttps?://|[Ww]ww\.){_PATH}"
    rf"|{_HOST}[a-z]{{2,}}/(?:{_PATH})?|{_HOST}(?:{_ENDINGS})(?![A-Za-z])"
)
PHONE = r"[+(]?\d[\d ().-]{5,}\d"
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


def contacts_in(text: str) -> list[str]:
    return [found[0] for found in CONTACT.finditer(text)]


@lru_cache(maxsize=20_000)
def particulars(text: str) -> frozenset[str]:
    """Everything in a text that must be exactly right: contacts, amounts and codes."""
    rest = CONTACT.sub(" ", text)
    return frozenset({*contacts_in(text), *AMOUNT.findall(rest), *CODE.findall(rest)})


def contact_key(text: str) -> str:
    """One spelling for all the ways to write a contact."""
    if re.fullmatch(PHONE, text):
        return re.sub(r"\D", "", text)
    return re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", text.lower())
