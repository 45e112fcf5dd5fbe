"""Asks which past sentences to keep, edit or retire, and shows what retiring one would remove."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from rich import box
from rich.table import Column, Table

from reviewbot.assistant import Assistant
from reviewbot.drafting.audit import Audit, Line
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.profile import Reach
from reviewbot_cli.terminal import ask, count, plain, progress_bars, say, screen

SHOWN = 30
KEYS = "3 7 retire · e 5 edit · k 2 4 keep, with no check from now on · Enter ends"


class SentenceDialogue:
    def __init__(self, assistant: Assistant, app: str) -> None:
        self.assistant, self.inbox, self.app = assistant, Inbox(assistant.database), app

    def reach(self, text: str, yes: bool) -> Reach:
        """Show the other sentences that retiring this text would take, and ask whether it may."""
        with progress_bars() as progress:
            others = self.assistant.would_retire(self.app, text, progress)
        if not others:
            return Reach.ALIKE
        say(f"That would also remove {count(len(others), 'other sentence')}:")
        for sentence in others[:SHOWN]:
            screen.print(plain(f"  {sentence}"))
        if len(others) > SHOWN:
            say(f"And {len(others) - SHOWN:,} more.")
        answer = "y" if yes else ""
        with suppress(EOFError):
            answer = answer or ask("Retire them too? y all, o only this sentence, N nothing:")
        if reach := {"y": Reach.ALIKE, "o": Reach.EXACT}.get(answer.lower()[:1]):
            return reach
        raise ReviewbotError("Nothing was retired. --yes retires them all, and --only this one.")

    def audit(self) -> Audit:
        with progress_bars() as progress:
            return self.assistant.audit(self.app, self.inbox.waiting(self.app), progress)

    def go_through(self, lists: Mapping[str, Sequence[Line]], reviews: int) -> None:
        texts: dict[str, str] = {}
        for title, lines in lists.items():
            sentence = Column(title, ratio=1, overflow="fold")
            table = Table("No.", sentence, "Drafts", "Risk", box=box.SIMPLE_HEAD, expand=True)
            for line in lines:
                texts[number := str(len(texts) + 1)] = line.text
                table.add_row(number, plain(line.text), str(line.offered), ", ".join(line.risks))
            screen.print(table)
        say(f"Counted in the drafts for your newest {count(reviews, 'review')}.")
        with suppress(EOFError, KeyboardInterrupt):
            while answer := ask(f"{KEYS}:").lower():
                try:
                    self._do(answer, texts)
                except ReviewbotError as error:
                    say(str(error), "yellow")

    def _do(self, answer: str, texts: Mapping[str, str]) -> None:
        verb, numbers = re.match("[ekr]?", answer), re.findall(r"[^\s,]+", answer.lstrip("ekr"))
        if not numbers or not texts.keys() >= {*numbers}:
            raise ReviewbotError("Give the numbers of lines in the list. Nothing was changed.")
        sentences = self.inbox.sentences
        for text in map(texts.__getitem__, numbers):
            match verb and verb[0]:
                case "k":
                    sentences.keep(self.app, text)
                    say(f"Kept: {text}")
                case "e":
                    if (wording := ask("In its place:", text)) not in ("", text):
                        sentences.keep(self.app, text, wording)
                        say(f"Drafts now say: {wording}")
                case _:
                    sentences.retire(self.app, text, self.reach(text, yes=False))
                    say(f"Retired: {text}")
