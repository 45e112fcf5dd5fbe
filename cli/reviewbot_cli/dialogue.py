"""The questions and answers of `reviewbot inbox`: one review at a time, or a topic at a time."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from rich import box
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Column, Table

from reviewbot.assistant import Assistant
from reviewbot.bulk import Proposal, from_drafts, from_text
from reviewbot.drafting.draft import Change, Draft
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Conflict, Inbox
from reviewbot.reporting.groups import Group, groups_of
from reviewbot.reviews import Review
from reviewbot.settings import Settings
from reviewbot.triage.analysis import Analysis
from reviewbot_cli.cards import describe_checks, drafts_card, review_card
from reviewbot_cli.notices import catalogue_of
from reviewbot_cli.terminal import ask, count, plain, progress_bars, say, screen

KEYS = "1 2 3 approve · e2 edit · w write · s skip · n needs no reply · u undo · q quit"
TAILORING_KEYS = " · fit 1, shorten 1, translate 1"
TOPIC_KEYS = (
    "a approve these texts · x 3 7 leave out rows · d2 use each second draft · "
    "w write one for all · n need no reply · o one by one · b back"
)
CHANGES: dict[str, Change] = {change: change for change in get_args(Change)}


class Dialogue:
    """Its methods raise EOFError when the person quits."""

    def __init__(self, inbox: Inbox, assistant: Assistant) -> None:
        self.inbox, self.assistant = inbox, assistant
        self.several_apps = len(inbox.database.apps()) > 1
        self.decided: dict[int | None, str | None] = {}  # here, by the review's key

    def one_by_one(self, analyses: Sequence[Analysis]) -> None:
        index = 0
        while index < len(analyses):
            app = f" · {analyses[index].review.app}" if self.several_apps else ""
            screen.print(Rule(plain(f"{index + 1} of {len(analyses)}{app}")))
            try:
                if self._decide(analyses[index]):
                    index += 1
                elif index:
                    self._undo(analyses[index - 1].review)
                    index -= 1
            except Conflict as error:
                say(str(error), "yellow")
                index += 1

    def _undo(self, review: Review) -> None:
        """Take back only what was decided here, and not a decision from another window."""
        if review.key in self.decided:
            try:
                self.inbox.reopen(review, self.decided.pop(review.key))
            except Conflict as error:
                say(str(error), "yellow")

    def _store(self, review: Review, text: str | None, drafts: Sequence[Draft]) -> None:
        if text is None:
            self.inbox.needs_no_reply(review)
        else:
            self.inbox.approve(review, text, [draft.text for draft in drafts])
        self.decided[review.key] = text

    def _decide(self, analysis: Analysis) -> bool:
        """Return False to go back to the review before."""
        with progress_bars() as progress:
            self.assistant.pipeline(analysis.review.app, progress)
        drafts = self.assistant.draft([analysis])[0]
        screen.print(review_card(analysis))
        held = ""
        if (earlier := self.inbox.decision(analysis.review)) and earlier.held and earlier.text:
            held = earlier.text
            screen.print(plain(f"Held back, as {earlier.held}. w edits it: {held}", "yellow"))
        if typed := self.inbox.unfinished(analysis.review.app).get(analysis.review.key):
            held = typed
            screen.print(plain(f"Unfinished. w edits it: {held}", "yellow"))
        screen.print(Padding(drafts_card(drafts), (1, 2), expand=False))
        keys = KEYS + TAILORING_KEYS if Settings.of(self.inbox.database.home).llm_url else KEYS
        while True:
            screen.print(keys, style="dim")
            key = re.fullmatch(r"([a-z]*) ?([1-9]?)", ask(">").lower())
            verb, number = (key[1], int(key[2] or 0)) if key else ("?", 0)
            draft = drafts[max(0, number - 1)].text if max(1, number) <= len(drafts) else ""
            if verb == "q":
                raise EOFError
            if verb in ("s", "u") or not (verb or number):
                return verb != "u"
            if verb == "n":
                self._store(analysis.review, None, drafts)
                return True
            if verb in CHANGES and draft:
                drafts = self._tailor(analysis, drafts, draft, CHANGES[verb])
            elif verb == "w" or (verb == "e" and draft):
                if self._write(analysis, draft if verb == "e" else held, drafts):
                    return True
            elif not verb and draft:
                self._store(analysis.review, draft, drafts)
                return True

    def _write(self, analysis: Analysis, text: str, drafts: Sequence[Draft]) -> bool:
        while text := ask("Reply (Enter approves it; empty goes back):", text):
            try:
                self._store(review := analysis.review, text, drafts)
                self.inbox.keep_unfinished(review.app, review.key or 0, review.text, "")
                return True
            except Conflict:
                raise
            except ReviewbotError as error:
                say(str(error), "yellow")
        return False

    def _tailor(
        self, analysis: Analysis, drafts: list[Draft], text: str, change: Change
    ) -> list[Draft]:
        try:
            drafts = [*drafts[:8], self.assistant.tailor(analysis, text, change)]
        except ReviewbotError as error:
            say(str(error), "yellow")
        else:
            screen.print(Padding(drafts_card(drafts), (1, 2), expand=False))
        return drafts

    def by_topic(self, analyses: Sequence[Analysis]) -> None:
        apps = dict.fromkeys(analysis.review.app for analysis in analyses)
        topics = [  # one text for all must not reach another app's reviews
            replace(topic, name=f"{app}: {topic.name}") if self.several_apps else topic
            for app in apps
            for topic in self._groups(app, [each for each in analyses if each.review.app == app])
        ]
        flagged = sum(bool(analysis.flags) for analysis in analyses)
        alone = len(analyses) - flagged - sum(len(topic.analyses) for topic in topics)
        while True:
            screen.print(_overview(topics))
            screen.print(f"In no group: {flagged} that need a person, and {alone} like no other.")
            if not any(topic.analyses for topic in topics):
                return
            answer = ask("A group's number, or q to quit:").lower()
            if answer == "q":
                return
            number = int(answer) if answer.isdecimal() else 0
            if 0 < number <= len(topics) and (chosen := topics[number - 1].analyses):
                with progress_bars() as progress:
                    offered = self.assistant.draft(chosen, progress)
                self.together(list(zip(chosen, offered, strict=True)))
                waiting = {review.key for app in apps for review in self.inbox.waiting(app)}
                # A topic keeps its number while it shrinks.
                topics = [
                    replace(topic, analyses=[a for a in topic.analyses if a.review.key in waiting])
                    for topic in topics
                ]

    def _groups(self, app: str, analyses: Sequence[Analysis]) -> list[Group]:
        return groups_of(analyses, catalogue_of(self.inbox.database, app, self.assistant))

    def together(self, drafted: Sequence[tuple[Analysis, list[Draft]]], yes: bool = False) -> None:
        """Show every review beside its first draft, and decide on them at once."""
        rows = dict(enumerate(drafted, 1))
        proposals, written = {n: from_drafts(*row) for n, row in rows.items()}, ""
        while True:
            replies = _show_replies(rows, proposals)
            if not yes:
                screen.print(TOPIC_KEYS, style="dim")
            answer = "a" if yes else ask(">").lower()
            if answer in ("a", "n"):
                self._decide_all(rows, replies if answer == "a" else dict.fromkeys(rows))
            elif answer == "o":
                self.one_by_one([analysis for analysis, _ in rows.values()])
            elif answer == "q":
                raise EOFError
            elif answer in ("d1", "d2", "d3"):
                proposals = {n: from_drafts(*row, int(answer[1]) - 1) for n, row in rows.items()}
            elif answer == "w":
                written = ask("Reply for all ({name} is each reviewer's):", written)
                try:
                    proposals = {
                        n: from_text(self.assistant, analysis, written)
                        for n, (analysis, _) in rows.items()
                    }
                except ReviewbotError as error:
                    say(f"Not used. {error}", "yellow")
            elif answer.startswith("x"):
                for number in re.findall(r"\d{1,6}", answer):
                    rows.pop(int(number), None)
            if answer in ("a", "n", "o", "b"):
                return

    def _decide_all(self, rows: "Rows", replies: dict[int, str | None]) -> None:
        done = 0
        with self.inbox.database.transaction():
            for number, text in replies.items():
                analysis, drafts = rows[number]
                try:
                    self._store(analysis.review, text, drafts)
                    done += 1
                except Conflict as error:
                    say(f"Row {number}: {error}", "yellow")
        say(f"Decided {count(done, 'review')}.")


Rows = dict[int, tuple[Analysis, list[Draft]]]


def _overview(topics: Sequence[Group]) -> Table:
    example = Column("Example", ratio=1, no_wrap=True)
    table = Table("No.", "Reviews", "Topic", example, box=box.SIMPLE_HEAD, expand=True)
    for number, topic in enumerate(topics, 1):
        if topic.analyses:
            text = " ".join(topic.analyses[0].review.text.split())
            table.add_row(str(number), str(len(topic.analyses)), plain(topic.name), plain(text))
    return table


def _show_replies(rows: Rows, proposals: dict[int, Proposal]) -> dict[int, str | None]:
    """Show each review beside the exact text that it would get, and return those texts."""
    table = Table("No.", box=box.SIMPLE_HEAD, expand=True)
    table.add_column("Review", ratio=2, overflow="fold")
    table.add_column("Reply", ratio=3, overflow="fold")
    for number, (analysis, _) in rows.items():
        proposal, review = proposals[number], analysis.review
        shown, draft = plain(proposal.text), proposal.draft
        if proposal.left_out:
            reason = f"the draft {describe_checks(draft.checks)}" if draft else proposal.left_out
            shown = plain(f"Left out: {reason}", "yellow")
        elif draft and draft.readiness == "check":
            shown.append(plain("\nCheck this", "yellow"))
        if review.earlier:
            shown.append(plain(f"\nIt replaces: {review.earlier.reply}", "cyan"))
        table.add_row(
            str(number), plain(f"{review.rating}/5, {review.store.label}: {review.text}"), shown
        )
    screen.print(table)
    return {number: proposals[number].text for number in rows if proposals[number].text}
