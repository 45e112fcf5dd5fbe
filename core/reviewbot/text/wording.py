"""Compares sentences by their words, however they are greeted, spelled or punctuated."""

from collections.abc import Collection

import regex
from rapidfuzz import fuzz, process

from reviewbot.reviews import normalised
from reviewbot.text.phrases import words
from reviewbot.text.sentences import NAME, UNSPACED, tokenize

UNIT = regex.compile(rf"{UNSPACED.pattern}|[\w--{UNSPACED.pattern}]+|\p{{So}}", regex.VERSION1)
NEARLY = 85  # the percentage of letters in common from which one sentence is an edit of another


def word_key(text: str) -> str:
    """Return the text's words, spaced so that `in` finds only whole ones."""
    return f" {' '.join(UNIT.findall(normalised(text.replace(NAME, ' '))))} "


def sentence_key(sentence: str) -> str:
    """Return its `word_key` without a greeting."""
    units = word_key(sentence).split()
    while len(units) > 1 and units[0] in words("greeting", "salutation", "addressee"):
        del units[0]
    return f" {' '.join(units)} "


def nearest_key(key: str, keys: Collection[str]) -> str | None:
    """Find the key of which this one is a slight edit."""
    found = process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=NEARLY)
    return found[0] if found else None


def says_nothing(sentence: str) -> bool:
    """Tell whether it has only the words of greetings, thanks and apologies."""
    return {*word_key(sentence).split()} <= words() | words("courtesy")


def split_greeting(sentence: str) -> tuple[str, str]:
    """Split "Hi there, sorry" into its greeting, which may be empty, and the rest."""
    tokens = tokenize(sentence)
    greets = words("greeting", "salutation")
    if tokens and (tokens[0].key in greets or tokens[0].text == NAME):
        for token in tokens[1:]:
            if token.is_word and token.key not in greets | words("addressee", "title"):
                return sentence[: token.start], sentence[token.start :]
    return "", sentence


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
