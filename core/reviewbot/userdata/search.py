"""Finds the reviews that `erase` is asked for, in the database or in a copy of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from reviewbot.database import erasure
from reviewbot.database.erasure import Connection
from reviewbot.reviews import normalised

# What comes before a signature: a dash, a new line, a sentence's end, or a word like "Regards,".
BEFORE_SIGNATURE = regex.compile(
    r"(?:[-–—~^\n.!?]|\b(?:regards|best|cheers|sincerely|wishes|yours),?)[ \t]*$", regex.IGNORECASE
)
# What may follow one: nothing, or a role such as ", Acme support".
AFTER_SIGNATURE = regex.compile(r"\s*(?:(?:[,(|@\n-]|from\b|at\b)[^.!?]{0,40})?[.)]?\s*")
SENTENCE_START = regex.compile(r"(?:^|[.!?\n])\s*$")
GREETING_WORDS = 3  # a name in lower case counts only after as few words as a greeting has


@dataclass(frozen=True)
class Search:
    """A review must match all that is given."""

    id: str = ""
    author: str = ""
    text: str = ""

    def keys_in(self, connection: Connection) -> set[int]:
        author, text = normalised(self.author), normalised(self.text)

        def names_author(reply: str, stored_author: str) -> bool:
            # "Ana" does not mean Ana Roy, although the reply to her says "Hi Ana".
            if author in normalised(stored_author).split():
                return False
            return any(mentions(self.author, reply))

        def has_text(found: str, _author: str = "") -> bool:
            return text in normalised(found)

        matches = []
        if self.id.strip():
            matches.append(erasure.keys_by_id(connection, {self.id.strip()}))
        if author:
            named = erasure.keys_by_reply(connection, names_author)
            matches.append(erasure.keys_by_author(connection, author) | named)
        if text:
            replied = erasure.keys_by_reply(connection, has_text)
            matches.append(erasure.keys_by_text(connection, has_text) | replied)
        return set.intersection(*matches)


def mentions(name: str, reply: str) -> Iterator[tuple[int, int]]:
    """Yield each span where a reply names this person, but for its signature and plain words."""
    words = name.split()
    if not words or words[0].casefold() not in reply.casefold():
        return
    # Only cased letters continue a name, since Japanese and Chinese put no space after one.
    pattern = r"(?<![\p{LC}\d])" + r"\s+".join(map(regex.escape, words)) + r"(?![\p{LC}\d])"
    for found in regex.finditer(pattern, reply, regex.IGNORECASE):
        before, after = reply[: found.start()], reply[found.end() :]
        if BEFORE_SIGNATURE.search(before) and AFTER_SIGNATURE.fullmatch(after):
            continue
        if len(words) > 1 or _is_name(found[0], before, after):
            yield found.span()


def _is_name(word: str, before: str, after: str) -> bool:
    """Tell "Hi Will," from "we will" and "Will you write to us?"."""
    runs_on = regex.match(r" \p{Ll}", after)
    if word.isalpha() and word.islower():
        return len(before.split()) <= GREETING_WORDS and not runs_on
    return not (runs_on and SENTENCE_START.search(before))
