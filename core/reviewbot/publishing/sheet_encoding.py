"""Finds the replies in a sheet that an encoding may have damaged."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum, auto
from functools import cached_property
from itertools import combinations

import regex
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from reviewbot.publishing.approvals import review_mark
from reviewbot.publishing.sheet_rows import (
    ACCENTED_NAME,
    PROBE,
    SavedAs,
    SheetRow,
    outline,
    row_outline,
)

ONE_BYTE_ENCODINGS = ("cp1252", "latin-1", "cp1250", "cp1251", "mac-roman", "cp437", "cp850")
FEW_ACCENTS = ("en", "id", "ms", "nl", "it", "tl", "sw")  # languages often written in plain ASCII

WORD = regex.compile(r"[\p{L}\p{M}]+")
SYMBOL = regex.compile(r"(?V1)[[\p{So}\p{No}\p{Sk}]--\p{Emoji}]")  # common in garbled punctuation
ADDRESS = re.compile(r"[!-~]+(?:@|\.(?=[A-Za-z]{2}))[!-~]+")  # a link or an email address
# Question marks in places where people do not put them, and where they seldom do.
STRAY_MARK = regex.compile(r"(?<![\w?!])\?\?|\p{Latin}\?+\p{Ll}|(?<!\.)[.,] ?\?|! \?")
ODD_MARK = re.compile(r"\?\?|[A-Za-z]\?\w|(?<!\.)[.,] ?\?")
# A clause that is plainly a question, so that its ? stands for no lost character.
QUESTION = regex.compile(
    r"""(?:(?:^|(?<=[.!?,:;]\s)|(?<=\n))
        (?:which|what|when|where|why|how|who|could|can|would|will|do|does|did|is|are|has|have\ you
          |welche\w*|wie|was|wann|wo|warum|könn\w+|kannst|hast|haben|ist|qual|quale|czy|jak\w*)\b
        |¿)[^.!?]*\w\?(?=\s|$)
      |(?:\b(?:quel(?:le)?s?|comment|pourquoi|est-ce)|-vous|-tu)\b[^.!?]*?\w\s?\?(?=\s|$)""",
    regex.IGNORECASE | regex.VERBOSE,
)
# What garbled text decodes to. Real words can decode to one letter of another script.
UNGARBLED = regex.compile(
    r"[\xa0-\u017f\u01a0-\u01b0\u0218-\u021b\u1e00-\u27bf\ufe0f\U0001f000-\U0001faff]|\P{C}{2}"
)

_dictionaries = StreamDictionaryFactory()


class Loss(IntEnum):
    """What an encoding did to a file, from the least harm to the most."""

    NONE = 0
    REPLACED = auto()  # what a code page lacks became ? or a similar letter
    MISREAD = auto()  # its bytes were read in another encoding
    DROPPED = auto()  # characters vanished without a trace


class EncodingCheck:
    """Decides whether a reply is still the text that a person saw or typed.

    A checksum proves that for an unedited draft. An edited one is trusted if the file lost
    nothing. Otherwise each of its words and question marks must be shown to be real.
    """

    def __init__(self, rows: Sequence[SheetRow]) -> None:
        self.rows = rows
        self.loss = max(map(_loss_in, rows), default=Loss.NONE)
        self.all_ascii = all(
            text.isascii() for row in rows for text in (row.probe, row.review.text, *row.drafts)
        )

    def damage(self, row: SheetRow, text: str) -> str:
        """Describe the damage that the reply has or may have. Return "" if it has none."""
        if garbled := _garbled_part(text):
            return f'an encoding garbled the reply, as in "{garbled}"'
        if row.is_unedited(text):
            return ""
        if self.loss is Loss.DROPPED:
            return "an encoding dropped characters from this file, perhaps also from the reply"
        prose = ADDRESS.sub(" ", text)
        if (
            STRAY_MARK.search(prose)
            or (not row.probe and ODD_MARK.search(prose))
            or (self.loss and "?" in QUESTION.sub(" ", prose))
        ):
            return "emoji or letters seem to have turned into ?"
        if (self.loss or self._may_be_stripped(row, text)) and (
            word := self._doubtful_word(row, prose)
        ):
            return f'an encoding may have changed letters in this file, such as in "{word}"'
        return ""

    def _may_be_stripped(self, row: SheetRow, text: str) -> bool:
        """Tell whether a reply lacks its language's accents, in a file that cannot show a loss.

        Unmarked UTF-8 goes through a code page unchanged, all but what was typed into it.
        """
        unproven = row.saved_as is SavedAs.UNMARKED or (self.all_ascii and not row.probe)
        return unproven and text.isascii() and _language(text) not in FEW_ACCENTS

    def _doubtful_word(self, row: SheetRow, text: str) -> str:
        """Return the first word that neither an unedited draft nor a dictionary has."""
        languages = {"en", _language(text)} & {*SUPPORTED_LANGUAGES}
        if self.loss and self.all_ascii:  # every accent is gone, and "schön" is now "schon"
            languages &= {*FEW_ACCENTS}
        dictionaries = [_dictionaries.get_dictionary(language) for language in languages]
        name = WORD.findall(row.review.author.lower())
        whole_name = not row.probe.endswith(ACCENTED_NAME) if row.probe else not self.loss

        def is_real(word: str) -> bool:
            lower = word.lower()
            if lower in self._proven_words:
                return True
            if lower in name:  # no dictionary tells Jose from José
                return whole_name or (self.loss < Loss.MISREAD and not word.isascii())
            if self.loss < Loss.MISREAD and not regex.search(r"\p{Latin}", word):
                return True  # a code page keeps another script, or turns it into ?
            if len(word) == 1 and word.isascii():  # as in "l'app"
                return True
            forms = (word, lower, lower.capitalize())
            return any(form in entries for entries in dictionaries for form in forms)

        doubtful = [word for word in WORD.findall(text) if not is_real(word)]
        if self.loss is Loss.MISREAD:
            doubtful += SYMBOL.findall(text)
        return str(doubtful[0]) if doubtful else ""

    @cached_property
    def _proven_words(self) -> set[str]:
        texts = (text for row in self.rows for text in row.drafts if row.is_unedited(text))
        return {word for text in texts for word in WORD.findall(text.lower())}


def _loss_in(row: SheetRow) -> Loss:
    """Find what one row shows about the encodings that its file went through."""
    if not row.checksums:
        return Loss.NONE
    text, probe = row.review.text, row.probe
    changed = review_mark(row.review) != row.checksums.review
    same_letters = row_outline(row.review) == row.checksums.row
    if probe and probe.removesuffix(ACCENTED_NAME) != PROBE:
        if any(not (sign.isascii() or sign in PROBE) for sign in probe):
            return Loss.MISREAD
        return Loss.REPLACED if "?" in probe else Loss.DROPPED
    if changed and same_letters and "?" in text:
        return Loss.REPLACED
    if probe:
        return Loss.NONE
    # A sheet from an older version has no probe, so its other cells are the only evidence.
    if any(map(_garbled_part, (text, *row.drafts))):
        return Loss.MISREAD
    if changed and same_letters:
        return Loss.DROPPED
    stripped = any(_seems_stripped(row, draft) for draft in row.drafts)
    in_code_page = row.saved_as is SavedAs.CODE_PAGE
    return Loss.REPLACED if changed or stripped or in_code_page else Loss.NONE


def _seems_stripped(row: SheetRow, text: str) -> bool:
    """Tell whether a draft differs from its checksums only as a code page would make it."""
    if not row.checksums or not text or row.is_unedited(text):
        return False
    outlines = {found for _, found in row.checksums.drafts}
    if outline(text) in outlines:
        return text.isascii() or bool(re.search(r"\s\?", text))
    # An outline has Micha for Michał, so it matches again once the right letters are taken out.
    name = next(iter(row.review.author.split()), "")[:20]
    places = range(len(name))
    return any(
        outline(text.replace(name, "".join(name[i] for i in places if i not in lost))) in outlines
        for count in (1, 2, 3)
        for lost in combinations(places, count)
    )


def _garbled_part(text: str) -> str:
    """Return the first run of characters that is UTF-8 read in another encoding, or ""."""
    for run in re.findall(r"[^\x00-\x7f]+", text):
        if re.search(r"[\x80-\x9f\ufffd]", run) or "ðŸ" in run or "â€" in run:
            return str(run)
        for encoding in ONE_BYTE_ENCODINGS:
            with suppress(UnicodeError):
                decoded = run.encode(encoding).decode()
                # The Russian word "Её" decodes to Ÿ by chance.
                if UNGARBLED.search(decoded) and decoded != "Ÿ":
                    return str(run)
    return ""


def _language(text: str) -> str:
    from reviewbot.text.language import language_of  # slow to import

    return language_of(text)
