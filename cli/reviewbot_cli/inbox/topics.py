"""Many reviews of one problem on one screen."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rich import box
from rich.table import Column, Table

from reviewbot.approval import fault_in
from reviewbot.drafting.drafters import Case
from reviewbot.storage.queue import Decision
from reviewbot.triage.groups import Group, groups
from reviewbot_cli.inbox.desk import Desk
from reviewbot_cli.prompts import ask
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

KEYS = (
    "a approve these texts · x 3 7 leave out rows · d2 use each second draft · "
    "w write one for all · n need no reply · o one by one · b back"
)


def by_topic(desk: Desk, cases: Sequence[Case]) -> None:
    found = groups([case.finding for case in cases])
    flagged = sum(bool(case.assessment.flags) for case in cases)
    alone = len(cases) - flagged - sum(len(group.places) for group in found)
    while True:
        screen.print(_overview(found, cases))
        screen.print(f"In no group: {flagged} that need a person, and {alone} like no other.")
        if not any(group.places for group in found):
            return
        answer = ask("A group's number, or q to quit:").lower()
        if answer == "q":
            return
        if answer.isdecimal() and 0 < int(answer) <= len(found) and found[int(answer) - 1].places:
            _go_through(desk, [cases[place] for place in found[int(answer) - 1].places])
            waiting = {review.key for review in desk.store.queue.waiting(cases[0].review.app)}
            # A group keeps its number while it shrinks.
            found = [
                replace(g, places=[p for p in g.places if cases[p].review.key in waiting])
                for g in found
            ]


def _overview(found: Sequence[Group], cases: Sequence[Case]) -> Table:
    example = Column("Example", ratio=1, no_wrap=True)
    table = Table("No.", "Reviews", "Topic", example, box=box.SIMPLE_HEAD, expand=True)
    for number, group in enumerate(found, 1):
        if group.places:
            text = " ".join(cases[group.places[0]].review.text.split())
            table.add_row(str(number), str(len(group.places)), group.name, plain(text))
    return table


def _go_through(desk: Desk, cases: Sequence[Case]) -> None:
    with progress_bars() as progress:
        offered = desk.drafters.draft(cases, progress)
    left_out: set[int] = set()
    choice, written = 0, ""
    while True:
        table = Table("No.", box=box.SIMPLE_HEAD, expand=True)
        table.add_column("Review", ratio=2, overflow="fold")
        table.add_column("Reply", ratio=3, overflow="fold")
        replies, rows = {}, [(n, case) for n, case in enumerate(cases, 1) if n not in left_out]
        for number, case in rows:
            draft = next(iter(offered[number - 1][choice:]), None)
            if written or (draft and not draft.checks):
                replies[number] = written or (draft.text if draft else "")
            reason = f"check its {', '.join(draft.checks)}" if draft else "it has no such draft"
            shown = (
                plain(replies[number])
                if number in replies
                else plain(f"Left out: {reason}", "yellow")
            )
            table.add_row(str(number), plain(f"{case.review.rating}/5 {case.review.text}"), shown)
        screen.print(table)
        screen.print(KEYS, style="dim")
        answer = ask(">").lower()
        if answer in ("a", "n"):
            with desk.store.writing():
                for number, case in rows:
                    if answer == "n" or number in replies:
                        text = replies[number] if answer == "a" else None
                        desk.store.queue.decide(
                            Decision(case.review, text), [d.text for d in offered[number - 1]]
                        )
            say(f"Decided {count(len(replies if answer == 'a' else rows), 'review')}.")
        elif answer == "o":
            desk.go_through([case for _, case in rows])
        elif answer == "q":
            raise EOFError
        elif answer in ("d1", "d2", "d3"):
            choice, written = int(answer[1]) - 1, ""
        elif answer == "w":
            text = ask("Reply for all:", written)
            fault = next(
                filter(None, (fault_in(text, case.review.marketplace) for case in cases)), ""
            )
            say(f"Not used: {fault}.", "yellow") if fault else (written := text)
        elif answer.startswith("x"):
            left_out.update(map(int, re.findall(r"\d{1,6}", answer)))
        if answer in ("a", "n", "o", "b"):
            return
