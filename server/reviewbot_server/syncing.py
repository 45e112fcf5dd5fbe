"""Syncs each app with its stores on a schedule, if the settings ask for that."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reviewbot.database import Database, DatabaseError
from reviewbot.database.syncs import last_sync
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.publishing.sync import stores, sync
from reviewbot.reviews import Store, now
from reviewbot.settings import Settings

LOOK_EVERY = 5  # seconds; a longer sleep would not notice a new setting, or a laptop's own sleep
RETRY_SECONDS = 900

log = logging.getLogger(__name__)


class Syncing:
    """`on_synced` is called after each round that fetched something."""

    def __init__(self, home: Path, on_synced: Callable[[], object]) -> None:
        self.home, self.on_synced = home, on_synced
        self.tried: dict[tuple[str, Store], float] = {}

    async def run(self) -> None:
        while True:
            with suppress(ReviewbotError):  # a mistake in the settings, which commands report
                hours = Settings.of(self.home).sync_hours
                if hours and await asyncio.to_thread(self._sync_due, hours):
                    self.on_synced()
            await asyncio.sleep(LOOK_EVERY)

    def _sync_due(self, hours: float) -> bool:
        synced = False
        try:
            with Database(self.home) as database:
                for app in database.apps():
                    for store in stores(database, app):
                        last = last_sync(database.connection, app, store) or 0
                        if now() - last >= hours * 3_600_000 and self._sync(database, app, store):
                            synced = True
        except (DatabaseError, OSError) as error:
            log.warning("The scheduled sync could not use the database: %s", error)
        return synced

    def _sync(self, database: Database, app: str, store: Store) -> bool:
        if time.time() - self.tried.get((app, store), 0) < RETRY_SECONDS:
            return False
        self.tried[app, store] = time.time()
        try:
            sync(Inbox(database), app, store)
        except ReviewbotError as error:
            log.warning("The scheduled sync of %s with %s failed: %s", app, store.label, error)
            return False
        return True
