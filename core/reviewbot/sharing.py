"""A voice in one file, for a team: the model, the replies that it draws on, and their rules."""

import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.profile import Rules
from reviewbot.reviews import Reply, Review
from reviewbot.storage.answers import Answer
from reviewbot.storage.archives import pack, unpack
from reviewbot.storage.imports import run_import
from reviewbot.store import Store

MODEL = ("manifest.json", "vocabulary.model", "trrgen.safetensors", "record.json")
MEMBERS = re.compile("|".join(map(re.escape, (*MODEL, "voice.json"))))
LARGEST = 200_000_000


class Shared(BaseModel, frozen=True):
    app: str
    rules: Rules
    answers: list[Answer]
    reviews: list[Review]


def export_bundle(store: Store, app: str, target: Path) -> int:
    """Returns how many replies it holds. Authors and the sign-off stay behind."""
    if not (folder := versions.latest(store.home, app)):
        raise ReviewbotError(f"{app} has no model yet. Run `reviewbot finetune` first.")
    history = store.history(app).recent()
    rules, reviews = history.rules, []
    for pair in history.pairs:
        text = pair.reply.text
        for sign_off in rules.former_sign_offs:
            text = text.removesuffix(sign_off).rstrip()
        reply = Reply(text, pair.reply.at)
        reviews += [replace(pair.review, author="", key=None, reply=reply)] * bool(text)
    profile = rules.profile.model_copy(update={"sign_off": None, "since": None})
    shared = Shared(
        app=app,
        rules=rules.model_copy(update={"profile": profile, "former_sign_offs": ()}),
        answers=[replace(answer, number=None) for answer in store.answers.of(app)],
        reviews=reviews,
    )
    with tempfile.TemporaryDirectory(dir=store.home, prefix="unfinished-") as scratch:
        (voice := Path(scratch, "voice.json")).write_bytes(shared.model_dump_json().encode())
        model = {name: folder / name for name in MODEL if (folder / name).exists()}
        pack(target, "bundle", model | {"voice.json": voice})
    return len(reviews)


def install_bundle(store: Store, source: Path, app: str | None) -> tuple[str, Shared]:
    """Adds to what the store has. Nothing changes until every part has been checked."""
    import torch

    from reviewbot.drafting.answer_text import check_answer
    from reviewbot.models.bundle import Bundle

    with tempfile.TemporaryDirectory(dir=store.home, prefix="unfinished-") as scratch:
        unpack(source, "bundle", MEMBERS, LARGEST, folder := Path(scratch))
        try:
            shared = Shared.model_validate_json((folder / "voice.json").read_bytes())
            Bundle.load(folder, torch.device("cpu"))
        except (OSError, ValidationError, ReviewbotError) as error:
            raise ReviewbotError(f"{source.name} is damaged, or from a newer reviewbot.") from error
        app = app or shared.app
        for answer in shared.answers:
            check_answer(answer.text, app, shared.rules, limit=10_000)
        run_import(store, source.name, [[replace(review, app=app) for review in shared.reviews]])
        _take_rules(store, app, shared)
        with versions.new_version(store.home, app) as version:
            for name in MODEL:
                if (folder / name).exists():
                    shutil.copyfile(folder / name, version / name)
    return app, shared


def _take_rules(store: Store, app: str, shared: Shared) -> None:
    """What the user has set wins."""
    mine, theirs = store.profiles.get(app), shared.rules.profile
    merged = {field: value or getattr(theirs, field) for field, value in mine}
    merged |= {
        "sign_off": mine.sign_off,
        "contacts": theirs.contacts | mine.contacts,
        "never": tuple(dict.fromkeys(mine.never + theirs.never)),
    }
    with store.writing():
        store.profiles.set(app, mine.model_copy(update=merged))
        former = [
            *shared.rules.former_contacts.items(),
            *((v, n) for n, v in theirs.contacts.items() if v),
        ]
        query = "INSERT OR IGNORE INTO former VALUES (?, 'contact', ?, ?)"
        store.db.executemany(query, [(app, name, value) for value, name in former])
        for text in shared.rules.retired:
            store.answers.retire(app, text)
        for answer in store.answers.unknown(app, shared.answers):
            store.answers.save(app, answer)
