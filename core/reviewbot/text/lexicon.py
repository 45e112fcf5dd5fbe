"""Dictionaries for the languages that a developer replies in, which tell words from names."""

from collections import Counter
from collections.abc import Mapping, Sequence

from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from reviewbot.text.language import LIKELY, foreign, language_of
from reviewbot.text.phrases import words

# Each dictionary lets more names pass as words, so a rare language's is used only on its sentences.
MAX_LANGUAGES = 3
MIN_SHARE = 0.05
SAMPLE = 150

_dictionaries = StreamDictionaryFactory(cache_max_size=len(LIKELY))


def is_first_name(word: str) -> bool:
    """Tell whether English lists it with a capital, as it does first names."""
    return word.capitalize() in _dictionaries.get_dictionary("en")


class Lexicon:
    def __init__(self, replies: Sequence[str]) -> None:
        sample = replies[:: max(1, len(replies) // SAMPLE)]
        languages = {"en"} | {
            language
            for language, count in Counter(map(language_of, sample)).most_common(MAX_LANGUAGES)
            if count >= MIN_SHARE * len(sample) and language in SUPPORTED_LANGUAGES
        }
        self.languages = sorted(languages)
        self.known: dict[str, bool] = {}

    @property
    def dictionaries(self) -> dict[str, Mapping[str, str]]:
        return {name: _dictionaries.get_dictionary(name) for name in self.languages}

    def is_word(self, word: str) -> bool:
        """Tell whether lower-case `word` is an ordinary word. It may be a name too, like "mark"."""
        if word not in self.known:
            parts = word.replace("'", "-").split("-")
            self.known[word] = (
                word in words()
                or any(self._has_entry(entries, word) for entries in self.dictionaries.values())
                or self._is_german_noun(word.capitalize())
                or (len(parts) > 1 and all(len(part) < 3 or self.is_word(part) for part in parts))
            )
        return self.known[word]

    def is_word_in(self, word: str, sentence: str) -> bool:
        """Tell whether it is an ordinary word in a sentence that is in a rarer language."""
        language = language_of(sentence)
        rare = (
            language in LIKELY
            and language in SUPPORTED_LANGUAGES
            and language not in self.languages
        )
        return (
            rare
            and foreign(sentence, "en")
            and self._has_entry(_dictionaries.get_dictionary(language), word)
        )

    def _has_entry(self, entries: Mapping[str, str], word: str) -> bool:
        lemma = entries.get(word)
        return lemma is not None and (lemma[0].islower() or not is_first_name(word))

    def _is_german_noun(self, word: str) -> bool:
        """Tell a noun from a name. Both have capitals, but only nouns decline or are this long."""
        entries = self.dictionaries.get("de")
        if entries is None:
            return False
        lemma = entries.get(word)
        if lemma is None or is_first_name(word):
            return len(word) > 14
        forms = (entries.get(lemma + ending) for ending in ("e", "en", "n", "es"))
        return len(word) > 10 or lemma in forms or (lemma != word and not word.endswith("s"))
