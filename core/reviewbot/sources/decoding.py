"""Turns a file's bytes into lines of text."""

import io
from collections.abc import Iterator

import webencodings

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits
from reviewbot.sources.places import Source


def lines_of(source: Source, encoding: str, longest: int = limits.LINE) -> Iterator[str]:
    """A byte order mark overrules `encoding`."""
    with source.open() as file:
        try:
            codec = webencodings.decode(file.read(4), encoding)[1].codec_info.name
        except LookupError as error:
            raise ReviewbotError(
                f"{encoding} is not a known encoding. Try windows-1252."
            ) from error
        file.seek(0)
        text = io.TextIOWrapper(file, codec, newline="")
        try:
            while line := text.readline(longest + 1):
                if "\0" in line:
                    raise UnicodeError
                if len(line) > longest:
                    raise ReviewbotError(
                        f"{source.name} has a line of over {longest:,} characters."
                    )
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise ReviewbotError(
                f"{source.name} is not {encoding} text. Save it as CSV UTF-8, "
                "or name its encoding, as in --encoding windows-1252."
            ) from error
