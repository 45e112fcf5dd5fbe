"""What the parts of teaching share: checking a person's text, and keeping a record of it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from reviewbot.database import Database, statements
from reviewbot.drafting.candidates.saved import check_text
from reviewbot.drafting.draft import Source
from reviewbot.drafting.retired import Retired
from reviewbot.drafting.statements import own_sentences, quoted
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Contacts
from reviewbot.sources import limits
from reviewbot.text.names import Names
from reviewbot.text.sentences import split

LONGEST_NAME = 80  # characters

Changing = Callable[[str], AbstractContextManager[None]]
"""A transaction for one app, after which the approvals that it has outdated are held back."""


class Teacher:
    def __init__(self, database: Database, changing: Changing) -> None:
        self.database, self.changing = database, changing

    def _names(self, app: str) -> Names:
        history = self.database.history(app).recent()
        return Names(history.pairs, history.own_name)

    def _check(self, app: str, texts: Sequence[str], source: Source, limit: int = 0) -> None:
        """Refuse a text that could not be offered as it stands."""
        rules, names = self.database.profiles.rules(app), self._names(app)
        retired = Retired(rules, names.mask)
        for text in texts:
            check_text(text, source, Contacts(rules), limit or self.database.limit(app))
            if name := names.addressee(text):
                raise ReviewbotError(
                    f"The answer greets {name}. Write {{name}} for the reviewer's name."
                )
            if barred := next((s for s, _ in split(text) if retired.has_sentence(s)), None):
                raise ReviewbotError(
                    f'"{barred}" says something that you retired or forbade. Reword it, or see '
                    "`reviewbot answers list`."
                )

    def _record(self, app: str, texts: Sequence[tuple[str, str]]) -> None:
        """Note which sentences of each source's new text the team was using already."""
        past = {pair.reply.text for pair in self.database.history(app).recent().pairs}
        had = set(quoted((s for _, text in texts for s in own_sentences(text)), past))
        connection = self.database.connection
        # A sentence that an earlier source put into the history is not the team's own.
        for earlier in statements.recorded(connection, app):
            own = [s for s in own_sentences(earlier.text) if s not in earlier.inherited]
            had -= {*quoted(had, own)}
        for source, text in texts:
            inherited = [sentence for sentence in own_sentences(text) if sentence in had]
            statements.record(connection, app, source, text, inherited)


def check_name(name: str, of: str) -> str:
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise ReviewbotError(f"{of}'s name is one line of 1 to {LONGEST_NAME} characters.")
    return name


def check_examples(like: Sequence[str]) -> None:
    if not like or not all(map(str.strip, like)):
        raise ReviewbotError("An example is empty. Give --like a review's words.")
    if any(len(text) > limits.CELL for text in like):
        raise ReviewbotError(f"An example has over {limits.CELL:,} characters. Give one review.")
