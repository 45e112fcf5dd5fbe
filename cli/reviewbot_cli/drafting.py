"""Gets the drafts for `draft`: from a running server, an interrupted run, or the models."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewbot.database import Database
from reviewbot.drafting.draft import Draft
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.download import opener_folder
from reviewbot.reviews import Review, digest
from reviewbot.startup import load_languages
from reviewbot.triage.analysis import Analysis, Span, Triaged, most_urgent_first, urgency
from reviewbot_cli.commands.download import encoder_folder, opener_notice
from reviewbot_cli.notices import remind
from reviewbot_cli.terminal import count, progress_bars, say
from reviewbot_server import auth
from reviewbot_server.port import announced

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

CHUNK = 64  # reviews; an interrupted run loses at most so many
SERVER_SECONDS = 60
TRIAGE = ("helpfulness", "flags", "priority", "subject", "language")

Drafted = tuple[Analysis | Triaged, Sequence[Draft]]


def draft_reviews(database: Database, reviews: Sequence[Review]) -> Iterator[Drafted]:
    """Yield each review with its drafts, the most urgent first."""
    if not reviews:
        return
    database.claim_early_settings(reviews[0].app)
    for app in sorted({review.app for review in reviews}):
        if not database.has_replies(app):
            say(f"{app} has no past replies, so these are starters. `finetune` teaches your voice.")
        remind(database, [app])
    if notice := opener_notice(database.home):
        say(notice, "dim")
    if len(reviews) == 1 and (drafted := _from_server(database.home, reviews[0])):
        yield drafted
        return
    assistant = _assistant(database)
    with progress_bars() as progress:
        analyses = most_urgent_first(assistant.analyse(reviews, progress))
        for app in {review.app for review in reviews} if len(reviews) > CHUNK else ():
            assistant.pipeline(app, progress)
        for start in range(0, len(analyses), CHUNK):
            chunk = analyses[start : start + CHUNK]

            def advance(label: str, done: int, total: int, before: int = start) -> None:
                overall = label == "Drafting"
                progress(label, *((before + done, len(analyses)) if overall else (done, total)))

            yield from zip(chunk, assistant.draft(chunk, advance), strict=True)


def draft_resumably(database: Database, reviews: Sequence[Review], journal: Path) -> list[Drafted]:
    """Add each review's drafts to the journal as they come, and skip those that it has."""

    @cache
    def state(app: str) -> str:
        models = versions.latest(database.home, app), opener_folder(database.home)
        return digest(
            database.revision(app), database.profiles.get(app), database.taught(app), models
        )

    def mark(review: Review) -> str:
        return digest(state(review.app), review)

    known, done, rest = _read_journal(journal), [], []
    for review in reviews:
        if row := known.get(mark(review)):
            done.append(_drafted(review, row, row["drafts"]))
        else:
            rest.append(review)
    if done:
        say(f"Going on after the {count(len(done), 'review')} in {journal.name}.")
    with journal.open("a", encoding="ascii", buffering=1) as file:
        file.write("\n" if known else "")  # its last line may be cut off
        for analysis, drafts in draft_reviews(database, rest):
            line = {"mark": mark(analysis.review), **json_line(analysis, drafts)}
            file.write(json.dumps(line | {"why": list(map(vars, analysis.why))}) + "\n")
            done.append((analysis, drafts))
    return sorted(done, key=lambda each: urgency(each[0].flags, each[0].helpfulness))


def json_line(analysis: Analysis | Triaged, drafts: Sequence[Draft]) -> dict[str, object]:
    review = analysis.review
    about = ("id", "app", "store", "author", "rating", "text")
    return {
        **{name: getattr(review, name) for name in about},
        **{name: getattr(analysis, name) for name in TRIAGE},
        "earlier": review.earlier and vars(review.earlier),
        "drafts": [draft.model_dump() for draft in drafts],
    }


def _read_journal(journal: Path) -> dict[str, Any]:
    lines = journal.read_bytes().splitlines() if journal.exists() else []
    if lines and not lines[0].startswith(b'{"mark"'):
        raise ReviewbotError(f"{journal} is in the way. Move it, or choose another --output.")
    found = {}
    for line in lines:
        with suppress(ValueError, KeyError):
            row = json.loads(line)
            found[row["mark"]] = row
    return found


def _assistant(database: Database) -> "Assistant":
    """Load the opening and language models on another core, while this one imports torch."""
    from reviewbot.models.opener import Opener

    opener = Opener()

    def load_opener() -> None:
        with suppress(ReviewbotError):  # drafting will report it
            if folder := opener_folder(database.home):
                opener.load(folder)

    encoder_folder()
    load_languages()
    threading.Thread(target=load_opener).start()

    from reviewbot.assistant import Assistant

    return Assistant(database, opener=opener)


def _from_server(home: Path, review: Review) -> Drafted | None:
    """Return None if none is running, or it cannot draft for this review as the command would."""
    if review.earlier or not (port := announced(home)):
        return None
    sent = ("text", "rating", "author", "version", "language", "store")
    body = {"app": review.app, "review": {name: getattr(review, name) for name in sent}}
    headers = {"Authorization": f"Bearer {auth.token(home)}", "Content-Type": "application/json"}
    with (
        suppress(OSError, HTTPException),
        closing(HTTPConnection("127.0.0.1", port, timeout=SERVER_SECONDS)) as server,
    ):
        server.request("POST", "/draft", json.dumps(body), headers)
        if (response := server.getresponse()).status == 200:
            answer = json.load(response)
            return _drafted(review, answer["triage"], answer["drafts"])
    return None


def _drafted(review: Review, triage: Mapping[str, Any], drafts: Sequence[object]) -> Drafted:
    found = {name: triage[name] for name in TRIAGE}
    found["flags"] = tuple(found["flags"])
    why = tuple(Span(**span) for span in triage["why"])
    return Triaged(review, why=why, **found), list(map(Draft.model_validate, drafts))
