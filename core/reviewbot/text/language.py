"""Detects which language a text is in."""

import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import cast

import regex

from reviewbot.text.contacts import CONTACT

# A prior, in nats, for the commonest languages of reviews. It decides only short texts, for which
# the library finds Somali as likely as English.
LIKELY = {"en": 14, "uk": 9, "nl": 8} | dict.fromkeys(
    ("es", "pt", "de", "fr", "it", "id", "ru", "tr", "ja", "ko"), 10
)
DEVICE_BONUS = 8  # nats, for the device's language
SHORT = 25  # characters, under which the device's setting counts
FOREIGN_MARGIN = 15  # nats by which another language must lead for a sentence to be foreign
OLD_CODES = {"in": "id", "iw": "he", "ji": "yi", "nb": "no"}
NAMES = {
    **{"en": "English", "es": "Spanish", "pt": "Portuguese", "de": "German", "fr": "French"},
    **{"it": "Italian", "id": "Indonesian", "ru": "Russian", "tr": "Turkish", "ja": "Japanese"},
    **{"ko": "Korean", "zh": "Chinese", "ar": "Arabic", "hi": "Hindi", "nl": "Dutch"},
    **{"pl": "Polish", "uk": "Ukrainian", "vi": "Vietnamese", "th": "Thai", "fa": "Persian"},
}


def name_of(language: str) -> str:
    return NAMES.get(language, f"the language whose ISO code is {language}")


def language_code(setting: str) -> str:
    """Return the language of a device's setting, such as "pt_BR" or "zh-Hans"."""
    code = regex.split("[-_]", setting.strip().lower())[0]
    return OLD_CODES.get(code, code)


_loading = threading.Lock()


def identifier() -> Callable[[str], list[tuple[str, float]]]:
    """Return the function that ranks a text's languages. Its model is loaded once."""
    with _loading:
        return _identifier()


@cache
def _identifier() -> Callable[[str], list[tuple[str, float]]]:
    import py3langid  # slow to import, and most commands never need it

    py3langid.rank("")
    return cast(Callable[[str], list[tuple[str, float]]], py3langid.rank)


def _scores(text: str) -> dict[str, float]:
    found = identifier()(CONTACT.sub(" ", text).lower())
    # Subtract the best score, since for an empty text every score is the lowest float.
    return {code: score - found[0][1] + LIKELY.get(code, 0) for code, score in found}


@lru_cache(maxsize=10_000)
def language_of(text: str, device: str = "") -> str:
    scores, hint = _scores(text if regex.search(r"\p{L}", text) else ""), language_code(device)
    if len(text) < SHORT and hint in scores:
        scores[hint] += DEVICE_BONUS + (0 if hint in LIKELY else LIKELY["es"])
    return max(scores, key=scores.__getitem__)


def is_unclear(text: str, device: str = "") -> bool:
    """Tell whether it is too short to show its language, and the device's setting adds nothing."""
    found = regex.findall(r"\p{L}+", text)
    latin = not regex.search(r"[\p{L}--\p{Latin}]", text, regex.VERSION1)
    return len(found) <= 2 and latin and language_of(text, device) != language_code(device)


@lru_cache(maxsize=50_000)
def foreign(sentence: str, language: str) -> bool:
    """Tell whether a sentence is clearly not in this language."""
    scores = _scores(sentence)
    return max(scores.values()) - scores[language] > FOREIGN_MARGIN
