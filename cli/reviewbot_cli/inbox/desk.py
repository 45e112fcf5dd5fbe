"""One review at a time."""

import re
from collections.abc import Sequence

from rich.padding import Padding
from rich.rule import Rule

from reviewbot.approval import fault_in
from reviewbot.drafting.draft import Change, Draft
from reviewbot.drafting.drafters import Case, Drafters
from reviewbot.errors import ReviewbotError
from reviewbot.preferences import Preferences
from reviewbot.storage.queue import Decision
from reviewbot_cli.cards import drafts_card, review_card
from reviewbot_cli.prompts import ask
from reviewbot_cli.tailor import tailored
from reviewbot_cli.terminal import say, screen

KEYS = "1 2 3 approve · e2 edit · w write · s skip · n needs no reply · u undo · q quit"
CHANGES: dict[str, Change] = {"fit": "fit", "shorten": "shorten", "translate": "translate"}


class Desk:
    def __init__(self, drafters: Drafters) -> None:
        self.drafters, self.store = drafters, drafters.store

    def go_through(self, cases: Sequence[Case]) -> None:
        place = 0
        while place < len(cases):
            screen.print(Rule(f"{place + 1} of {len(cases)}"))
            if self._decide(cases[place]):
                place += 1
            elif place:
                place -= 1
                self.store.queue.reopen(cases[place].review)

    def _decide(self, case: Case) -> bool:
        """False to go back to the review before."""
        drafts = self.drafters.draft([case])[0]
        screen.print(review_card(case.review, case.assessment))
        screen.print(Padding(drafts_card(drafts), (1, 2), expand=False))
        tailoring = Preferences.of(self.store.home).llm_url
        while True:
            screen.print(KEYS + " · fit 1, shorten 1, translate 1" * bool(tailoring), style="dim")
            key = re.fullmatch(r"([a-z]*) ?([1-9]?)", ask(">").lower())
            verb, number = (key[1], int(key[2] or 0)) if key else ("?", 0)
            draft = drafts[max(0, number - 1)].text if max(1, number) <= len(drafts) else ""
            if verb == "q":
                raise EOFError
            if verb in ("s", "u") or not (verb or number):
                return verb != "u"
            if verb == "n":
                self.store.queue.decide(Decision(case.review, None))
                return True
            if verb in CHANGES and draft:
                drafts = self._tailor(case, drafts, draft, CHANGES[verb])
            elif verb == "w" or (verb == "e" and draft):
                if self._write(case, draft if verb == "e" else "", drafts):
                    return True
            elif not verb and draft:
                self.store.queue.decide(Decision(case.review, draft), [draft])
                return True

    def _write(self, case: Case, text: str, drafts: Sequence[Draft]) -> bool:
        while text := ask("Reply (Enter approves it; empty goes back):", text):
            if not (fault := fault_in(text, case.review.marketplace)):
                self.store.queue.decide(Decision(case.review, text), [d.text for d in drafts])
                return True
            say(f"Not approved: {fault}.", "yellow")
        return False

    def _tailor(self, case: Case, drafts: list[Draft], text: str, change: Change) -> list[Draft]:
        try:
            drafts = [*drafts[:8], tailored(self.drafters, case, text, change)]
        except ReviewbotError as error:
            say(str(error), "yellow")
        else:
            screen.print(Padding(drafts_card(drafts), (1, 2), expand=False))
        return drafts
