"""Keeps to a store's limits on requests, across runs."""

import math
from dataclasses import dataclass

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import now
from reviewbot.store import Store


@dataclass(frozen=True)
class Quota:
    kind: str
    most: int
    hours: int

    def spend(self, store: Store, app: str, market: str) -> None:
        where, since = (app, f"{market} {self.kind}"), now() - self.hours * 3_600_000
        with store.writing():
            store.db.execute(
                "DELETE FROM calls WHERE app = ? AND kind = ? AND at < ?", (*where, since)
            )
            query = "SELECT count(*), min(at) FROM calls WHERE app = ? AND kind = ?"
            spent, oldest = store.db.execute(query, where).fetchone()
            if spent >= self.most:
                raise ReviewbotError(
                    f"{market} allows {self.most:,} {self.kind} in {self.hours} h, and they are "
                    f"used up. Run this again in {math.ceil((oldest - since) / 60_000)} min."
                )
            store.db.execute("INSERT INTO calls VALUES (?, ?, ?)", (*where, now()))
