"""Exports, fetches and installs bundles: an app's model, past replies and rules in one zip."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
from huggingface_hub import hf_hub_download
from pydantic import BaseModel, Field, ValidationError

from reviewbot.database import Database, statements
from reviewbot.database.imports import run_import
from reviewbot.errors import ReviewbotError
from reviewbot.files import scratch_folder
from reviewbot.issues import Issue
from reviewbot.models import versions
from reviewbot.profile import Answer, Article, Contacts, Reach, Rules
from reviewbot.reviews import Reply, Review, Store
from reviewbot.sources.files import Source
from reviewbot.sources.limits import require_size
from reviewbot.userdata.archive import checksum, pack, unpack

MODEL = ("manifest.json", "vocabulary.model", "trrgen.safetensors", "record.json")
MEMBERS = re.compile("|".join(map(re.escape, (*MODEL, "voice.json"))))
LARGEST = 200_000_000  # bytes
HUB_FILE = "reviewbot-bundle.zip"  # its name in a Hugging Face repository


class SharedReview(BaseModel, frozen=True):
    """An answered review, with the field names of the bundle format."""

    text: str
    rating: int = Field(ge=1, le=5)
    id: str = ""
    at: int | None = None
    language: str = ""
    version: str = ""
    store: Store = Field(default=Store.PLAY, alias="marketplace")
    reply: Reply
    thumbs_up: int | None = None


class Shared(BaseModel, frozen=True):
    """The contents of voice.json."""

    app: str
    rules: Rules
    answers: list[Answer]
    reviews: list[SharedReview]
    issues: list[Issue] = []
    articles: list[Article] = []


def export_bundle(database: Database, app: str, target: Path) -> int:
    """Write a bundle without authors and the sign-off. Return how many replies it holds."""
    if not (folder := versions.latest(database.home, app)):
        raise ReviewbotError(f"{app} has no model yet. Run `reviewbot finetune` first.")
    history = database.history(app).recent()
    rules, reviews = history.rules, []
    for pair in history.pairs:
        text = pair.reply.text
        for sign_off in rules.former_sign_offs:
            text = text.removesuffix(sign_off).rstrip()
        if text:
            own = {"marketplace": pair.review.store, "reply": Reply(text, pair.reply.at)}
            reviews.append(SharedReview.model_validate(vars(pair.review) | own))
    profile = rules.profile.model_copy(update={"sign_off": None, "since": None})
    stated = database.profiles.statements(app)
    changes = {"profile": profile, "former_sign_offs": (), "statements": stated}
    shared = Shared(
        app=app,
        rules=rules.model_copy(update=changes),
        answers=[replace(answer, number=None) for answer in database.answers.of(app)],
        reviews=reviews,
        issues=list(map(_without_authors, database.issues.of(app))),
        articles=_without_folders(database.articles.of(app)),
    )
    with scratch_folder(target.parent) as scratch:
        voice = scratch / "voice.json"
        voice.write_bytes(shared.model_dump_json(by_alias=True).encode())
        model = {name: folder / name for name in MODEL if (folder / name).exists()}
        pack(target, "bundle", model | {"voice.json": voice})
    return len(reviews)


def _without_authors(issue: Issue) -> Issue:
    marks = tuple(mark.model_copy(update={"author": None}) for mark in issue.marks)
    return issue.model_copy(update={"marks": marks})


def _without_folders(articles: Sequence[Article]) -> list[Article]:
    """Leave out the start of each path, which may name the user."""
    return [each.model_copy(update={"path": Path(each.path).name}) for each in articles]


def install_bundle(database: Database, source: Path, app: str | None) -> tuple[str, Shared]:
    """Add a bundle to the home. Nothing changes until every part has been checked."""
    import torch

    from reviewbot.drafting.candidates.saved import check_text
    from reviewbot.models.bundle import Bundle
    from reviewbot.teaching.teacher import check_examples

    with scratch_folder(database.home) as folder:
        unpack(source, "bundle", MEMBERS, LARGEST, folder)
        try:
            shared = Shared.model_validate_json((folder / "voice.json").read_bytes())
            Bundle.load(folder, torch.device("cpu"))
        except (OSError, ValidationError, ReviewbotError) as error:
            raise ReviewbotError(f"{source.name} is damaged, or from a newer reviewbot.") from error
        app = database.app_for(app or shared.app)
        for answer in shared.answers:
            check_examples(answer.like)
            check_text(answer.text, "saved", Contacts(shared.rules), limit=10_000)
        for text in (text for issue in shared.issues for text in issue.current_replies):
            check_text(text, "issue", Contacts(shared.rules), limit=10_000)
        run_import(
            database, source.name, [[Review(app=app, **dict(review)) for review in shared.reviews]]
        )
        _merge_rules(database, app, shared)
        with versions.new_version(database.home, app) as version:
            for name in MODEL:
                if (folder / name).exists():
                    shutil.copyfile(folder / name, version / name)
    return app, shared


def _merge_rules(database: Database, app: str, shared: Shared) -> None:
    """Add the bundle's profile and teaching. What the user has set stays as it is."""
    mine, theirs = database.profiles.get(app), shared.rules.profile
    merged = {field: value or getattr(theirs, field) for field, value in mine}
    merged |= {
        "sign_off": mine.sign_off,
        "contacts": theirs.contacts | mine.contacts,
        "never": tuple(dict.fromkeys(mine.never + theirs.never)),
    }
    with database.transaction():
        database.profiles.set(app, mine.model_copy(update=merged))
        current = {value: name for name, value in theirs.contacts.items() if value}
        database.profiles.remember(app, shared.rules.former_contacts | current)
        _merge_teaching(database, app, shared)


def _merge_teaching(database: Database, app: str, shared: Shared) -> None:
    answers, rules, own = database.answers, shared.rules, database.profiles.rules(app)
    for text in rules.retired:
        if text not in own.retired:
            answers.retire(app, text, rules.reach.get(text, Reach.WORDS))
    for text, wording in (rules.kept | own.kept).items():
        answers.keep(app, text, wording)
    for answer in answers.unknown(app, shared.answers):
        answers.save(app, answer)
    for issue in shared.issues:
        if not database.issues.find(app, issue.name):
            database.issues.save(app, issue)
    # An answer has another number here, so a statement is given to the answer that has its text.
    labels = {answer.text: answer.label for answer in answers.of(app)}
    for each in rules.statements:
        source = labels.get(each.text, "a shared answer") if each.is_from_answer else each.source
        statements.record(database.connection, app, source, each.text, each.inherited)
    known = {Path(article.path).name for article in database.articles.of(app)}
    for path in {article.path for article in shared.articles} - known:
        database.articles.replace(app, path, [a for a in shared.articles if a.path == path])


@contextmanager
def fetched(source: str, sha256: str | None) -> Iterator[Path]:
    """Yield the bundle at a path, at a URL or in a Hugging Face repository as a local file."""
    with tempfile.TemporaryDirectory() as scratch:
        if re.match("https?://", source):
            path = _download(source, Path(scratch, "bundle.zip"))
        elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(?<!\.zip)", source) and not Path(source).exists():
            path = _from_hub(source, scratch)
        else:
            path = Source.of(Path(source)).path
        if sha256 and checksum(path) != sha256.lower():
            raise ReviewbotError(f"The file's SHA-256 is {checksum(path)}, so it is not installed.")
        yield path


def _download(url: str, path: Path) -> Path:
    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=30) as response,
            path.open("wb") as file,
        ):
            for chunk in response.raise_for_status().iter_bytes():
                require_size("The download", file.tell() + len(chunk), LARGEST)
                file.write(chunk)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # Not the library's message: a signed address is a secret.
        cause = (
            error.response.status_code
            if isinstance(error, httpx.HTTPStatusError)
            else type(error).__name__
        )
        raise ReviewbotError(f"The download failed ({cause}), so nothing was installed.") from error
    return path


def _from_hub(repository: str, folder: str) -> Path:
    try:
        return Path(hf_hub_download(repository, HUB_FILE, local_dir=folder))
    except Exception as error:  # the hub's HTTP library, and so its errors, vary by version
        raise ReviewbotError(
            f"{repository} is not a file here, and Hugging Face gave no {HUB_FILE} for it "
            f"({type(error).__name__}). A private repository needs `hf auth login`."
        ) from error
