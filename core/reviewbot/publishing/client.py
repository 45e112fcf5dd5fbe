"""What reviewbot needs of a store, and the HTTP that both have in common."""

import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import httpx

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Reply, Review, Store, now
from reviewbot.settings import on_this_machine
from reviewbot.sources.columns import Columns
from reviewbot.sources.reviews import review_in
from reviewbot.sources.tables import object_row

PAUSES = (1, 2, 4, 8)  # seconds before each further try
LONGEST_PAUSE = 60


@dataclass(frozen=True)
class Quota:
    """A store's limit on requests. They are counted across runs."""

    kind: str
    most: int
    hours: int

    def spend(self, database: Database, app: str, store: str) -> None:
        kind, since = f"{store} {self.kind}", now() - self.hours * 3_600_000
        with database.transaction():
            if len(calls := database.calls(app, kind, since)) >= self.most:
                raise ReviewbotError(
                    f"{store} allows {self.most:,} {self.kind} in {self.hours} h, and they are "
                    f"used up. Run this again in {math.ceil((calls[0] - since) / 60_000)} min."
                )
            database.record_call(app, kind, since)


class Refused(ReviewbotError):
    """The store turned this one request down, and did nothing."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unsure(ReviewbotError):
    """No clear answer came, so the request may have taken effect."""


class StoreClient(ABC):
    """One app in one store."""

    name: ClassVar[str]
    store: ClassVar[Store]
    address: ClassVar[str]
    reads: ClassVar[Quota]
    writes: ClassVar[Quota]
    advice: ClassVar[str]  # on a key that is turned down

    def __init__(self, database: Database, app: str) -> None:
        self.database, self.app, self.columns = database, app, Columns()
        # Only a stand-in on this machine may take the store's place, since it gets the token.
        stand_in = os.environ.get(f"REVIEWBOT_{self.store.upper()}_API", "")
        local = on_this_machine(stand_in)
        if stand_in and not local:
            raise ReviewbotError(f"The stand-in for {self.name} must be on this machine.")
        self.http = httpx.Client(base_url=stand_in or self.address, timeout=30, trust_env=not local)

    @abstractmethod
    def token(self) -> str: ...

    @abstractmethod
    def pages(self) -> Iterator[list[Review]]:
        """The reviews that the store lists, newest first."""

    @abstractmethod
    def _fetch(self, review_id: str) -> Review: ...

    @abstractmethod
    def reply(self, review_id: str, text: str) -> Reply:
        """Raises Unsure rather than risk sending it twice."""

    def get(self, review_id: str) -> Review | None:
        try:
            return self._fetch(review_id)
        except Refused as error:
            if error.status == 404:
                return None
            raise

    def call(self, path: str, query: Mapping[str, Any] | None = None, body: object = None) -> Any:
        """Tries again wherever that cannot post twice."""
        for pause in (*PAUSES, None):
            (self.writes if body else self.reads).spend(self.database, self.app, self.name)
            wait = 0
            try:
                response = self.http.request(
                    "POST" if body else "GET",
                    path,
                    params=query,
                    json=body,
                    headers={"Authorization": f"Bearer {self.token()}"},
                )
                if response.is_success:
                    return response.json()
                error = self._error(response)
                asked = response.headers.get("Retry-After", "")
                wait = int(asked) if asked.isdecimal() else 0
            except (httpx.HTTPError, ValueError) as cause:
                error = Unsure(f"{self.name} gave no clear answer ({type(cause).__name__})")
            # Play answers some good requests with 403.
            safe = error.status in (403, 429) if isinstance(error, Refused) else not body
            if pause is None or not safe or wait > LONGEST_PAUSE:
                break
            time.sleep(max(pause, wait))
        raise error

    def _error(self, response: httpx.Response) -> ReviewbotError:
        status = response.status_code
        if status == 401:
            return ReviewbotError(f"{self.name} does not accept the key. {self.advice}")
        if status >= 500:
            return Unsure(f"{self.name} failed with status {status}")
        reasons = {
            403: f"denies access. {self.advice}",
            404: "knows no such app or review.",
            429: "has had too many requests. Try again later.",
        }
        return Refused(
            f"{self.name} {reasons.get(status, f'refused it with status {status}.')}", status
        )

    def review(self, cells: Mapping[str, object]) -> Review:
        try:
            found = review_in(object_row(0, cells, self.columns))
        except ValueError as error:
            raise ReviewbotError(f"{self.name} sent a review in which {error}.") from error
        return replace(found, app=self.app, store=self.store)


def read_key(path: str, option: str) -> str:
    try:
        return Path(path).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ReviewbotError(f"The key file {path} cannot be read. Set {option} again.") from error
