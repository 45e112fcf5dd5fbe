"""What a client is told about the store."""

from contextlib import suppress
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.records import Record
from reviewbot.preferences import Preferences
from reviewbot.store import DEFAULT_APP, Store, Tally
from reviewbot_server.protocol import App, Status


def status(home: Path) -> Status:
    """A mistake in a file that is edited by hand waits for a request, which can report it."""
    tailoring = True
    with suppress(ReviewbotError):
        tailoring = bool(Preferences.of(home).llm_url)
    with Store(home) as store:
        tallies = store.tallies() or [Tally(DEFAULT_APP, 0, 0)]
        return Status(apps=[_app(store, tally) for tally in tallies], tailoring=tailoring)


def _app(store: Store, tally: Tally) -> App:
    name = ""
    with suppress(ReviewbotError):
        name = store.profiles.get(tally.app).name
    model = versions.latest(store.home, tally.app)
    return App(
        app=tally.app,
        name=name or tally.app,
        replies=tally.replies,
        model=int(model.name) if model else None,
        trained=Record.of(model).at if model else None,
    )
