"""The `status` message: each app, and what a client should know about it unasked."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from reviewbot.alerts import Alert
from reviewbot.database import DEFAULT_APP, AppCounts, Database
from reviewbot.database.apps import package_of
from reviewbot.database.syncs import play_deadline
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.profile import Profile
from reviewbot.publishing.sync import stores
from reviewbot.reviews import Store, digest
from reviewbot.settings import Settings
from reviewbot_server.port import VERSION


class App(BaseModel, frozen=True):
    app: str
    name: str
    package: str
    replies: int
    model: int | None
    trained: int | None
    alerts: list[Alert]
    stores: list[Store]  # that it has a key for
    sync_by: int | None  # when Google Play begins to drop reviews that were never synced
    to_review: list[str]  # known issues that nobody has looked at for long
    revision: str  # changes with its reviews
    taught: str  # changes with what it may say, so that drafts on show must be asked for again


class Status(BaseModel, frozen=True):
    type: Literal["status"] = "status"
    protocol: int = VERSION
    apps: list[App]
    tailoring: bool


def status(home: Path) -> Status:
    """List the apps. A mistake in a hand-edited file waits for a request, which can report it."""
    tailoring = True
    with suppress(ReviewbotError):
        tailoring = bool(Settings.of(home).llm_url)
    with Database(home) as database:
        counts = database.counts() or [AppCounts(DEFAULT_APP, 0, 0)]
        return Status(apps=[_app(database, each) for each in counts], tailoring=tailoring)


def _app(database: Database, counts: AppCounts) -> App:
    app, profile, connected = counts.app, Profile(), []
    with suppress(ReviewbotError):
        profile, connected = database.profiles.get(app), stores(database, app)
    model, issues = versions.latest(database.home, app), database.issues.of(app)
    return App(
        app=app,
        name=profile.name or app,
        package=package_of(app, profile),
        replies=counts.replies,
        model=int(model.name) if model else None,
        trained=versions.Record.of(model).at if model else None,
        alerts=database.topics.alerts(app),
        stores=connected,
        sync_by=play_deadline(database.connection, app),
        to_review=[each.name for each in issues if each.needs_review],
        revision=str(database.revision(app)),
        taught=digest(profile, database.taught(app)),
    )
