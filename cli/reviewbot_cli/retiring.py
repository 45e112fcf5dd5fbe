"""`reviewbot answers retire` and `reviewbot answers audit`."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from reviewbot import settings
from reviewbot.errors import ReviewbotError
from reviewbot.store import Store
from reviewbot_cli.inputs import App
from reviewbot_cli.prompts import ask
from reviewbot_cli.terminal import count, plain, progress_bars, say, screen

AUDITED = 200  # reviews


def retire(
    text: Annotated[str, typer.Argument(help="A reply, a sentence, or part of a sentence.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it be offered again.")] = False,
    app: App = None,
) -> None:
    """Stop a past reply or sentence from being offered again, by any source."""
    from reviewbot.drafting.retiring import restore
    from reviewbot.drafting.retiring import retire as retire_text

    with Store(settings.home()) as store:
        app = store.known_app(app)
        if not undo:
            say(f"Retired. It was in {count(retire_text(store, app, text), 'reply', 'replies')}.")
        else:
            restore(store, app, text)
            say("It can be offered again.")


def audit(
    app: App = None,
    lines: Annotated[int, typer.Option(min=1, help="How many of each kind.")] = 10,
) -> None:
    """List the most offered and the riskiest sentences, each to keep or retire."""
    with Store(settings.home()) as store:
        app = store.known_app(app)
        answered = [pair.review for pair in reversed(store.history(app).recent(AUDITED).pairs)]
        reviews = [replace(r, author="") for r in (store.queue.waiting(app) + answered)[:AUDITED]]
        if not reviews:
            raise ReviewbotError(f"{app} has no reviews to draft for. Import some first.")

        from reviewbot.drafting import audit as auditing
        from reviewbot.drafting.drafters import Drafters
        from reviewbot.models.device import best_device

        drafters = Drafters(store, best_device())
        with progress_bars() as progress:
            offered = drafters.draft(drafters.assess(reviews, progress), progress)
        drafts = (draft for each in offered for draft in each)
        kinds = auditing.audit(drafters.drafter(app).voice, drafts, lines)
        texts: dict[str, str] = {}
        for title, kind in zip(("Most offered", "Riskiest"), kinds, strict=True):
            sentence = Column(title, ratio=1, overflow="fold")
            table = Table("No.", sentence, "Drafts", "Risk", box=box.SIMPLE_HEAD, expand=True)
            for line in kind:
                texts[number := str(len(texts) + 1)] = line.text
                table.add_row(number, plain(line.text), str(line.offered), ", ".join(line.risks))
            screen.print(table)
        say(f"Counted in the drafts for your newest {count(len(reviews), 'review')}.")
        with suppress(EOFError, KeyboardInterrupt):
            chosen = re.findall(r"[^\s,]+", ask("Numbers to retire (Enter keeps all):"))
            if unknown := set(chosen) - texts.keys():
                raise ReviewbotError(f"There is no line {min(unknown)}, so nothing was retired.")
            for number in chosen:
                store.answers.retire(app, texts[number])
                say(f"Retired: {texts[number]}")
