"""What reviewbot needs from a store's API, and the HTTP that both stores have in common."""

import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import httpx

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Listed, Reply, Store, now
from reviewbot.settings import on_this_machine
from reviewbot.sources.columns import Columns
from reviewbot.sources.reviews import review_in
from reviewbot.sources.tables import object_row

PAUSES = (1, 2, 4, 8)  # seconds before each further try
LONGEST_PAUSE = 60
KEY_TRIES = 3  # for a 401, which good keys get now and then, and bad keys always

Result = TypeVar("Result")


class Refused(ReviewbotError):
    """The request certainly had no effect.

    It is `temporary` if another try may work, and `general` if no other request would work either.
    """

    def __init__(
        self, message: str, status: int = 0, *, temporary: bool = False, general: bool = True
    ) -> None:
        super().__init__(message)
        self.status, self.temporary, self.general = status, temporary, general
        self.wait = 0  # seconds that the store asked for


class Unsure(ReviewbotError):
    """No clear answer came, so the request may have taken effect."""


class Unreadable(Unsure):
    """The store answered, but not in its documented shape."""


@dataclass(frozen=True)
class Quota:
    """A store's limit on requests. They are counted across runs."""

    kind: str
    most: int
    hours: int


def with_retries(attempt: Callable[[], Result], read_only: bool = False) -> Result:
    """Try again after a temporary refusal. Only a read is tried again after an unclear answer."""
    key_refused = 0
    for pause in PAUSES:
        try:
            return attempt()
        except Refused as error:
            key_refused += error.status == 401
            if not error.temporary or key_refused == KEY_TRIES or error.wait > LONGEST_PAUSE:
                raise
            time.sleep(max(pause, error.wait))
        except Unsure:
            if not read_only:
                raise
            time.sleep(pause)
    return attempt()


class StoreClient(ABC):
    """One app in one store."""

    store: ClassVar[Store]
    address: ClassVar[str]
    reads: ClassVar[Quota]
    writes: ClassVar[Quota]
    advice: ClassVar[str]  # on a key that is refused
    most_pages: ClassVar[int]  # to search for a review that has no id

    def __init__(self, database: Database, app: str) -> None:
        self.database, self.app, self.name = database, app, self.store.label
        self.columns = Columns()
        # Only a stand-in on this machine may take the store's place, since it gets the token.
        stand_in = os.environ.get(f"REVIEWBOT_{self.store.upper()}_API", "")
        local = on_this_machine(stand_in)
        if stand_in and not local:
            raise ReviewbotError(f"The stand-in for {self.name} must be on this machine.")
        self.http = httpx.Client(base_url=stand_in or self.address, timeout=30, trust_env=not local)

    @abstractmethod
    def token(self) -> str: ...

    @abstractmethod
    def pages(self) -> Iterator[list[Listed]]:
        """Yield the reviews that the store lists, newest first."""

    @abstractmethod
    def reply(self, review_id: str, text: str) -> tuple[Reply, bool]:
        """Send it once. Return the reply as accepted, and whether it still awaits publication."""

    @abstractmethod
    def not_found(self, review_id: str) -> str:
        """Say why the store may not know a review, and what to do."""

    @abstractmethod
    def _fetch(self, review_id: str) -> Listed: ...

    @abstractmethod
    def _reason(self, body: Any) -> tuple[str, str]:
        """Return the store's own words for an error, and its code for a lasting cause."""

    def get(self, review_id: str) -> Listed | None:
        try:
            listed = self._understood(lambda: self._fetch(review_id))
        except Refused as error:
            if error.status == 404:
                return None
            raise
        if listed.review.id != review_id:
            raise Unreadable(f"{self.name} sent another review than the one asked for.")
        return listed

    def left(self, quota: Quota) -> int:
        return max(0, quota.most - len(self._calls(quota)))

    def minutes_until(self, quota: Quota, wanted: int) -> int:
        """Return how long it is until so many requests are allowed again."""
        calls = self._calls(quota)
        excess = min(len(calls), len(calls) + wanted - quota.most)
        free_at = calls[excess - 1] + quota.hours * 3_600_000 if excess > 0 else 0
        return max(0, math.ceil((free_at - now()) / 60_000))

    def read(self, path: str, query: Mapping[str, Any] | None = None) -> Any:
        return with_retries(lambda: self.request(path, query), read_only=True)

    def request(
        self, path: str, query: Mapping[str, Any] | None = None, body: object = None
    ) -> Any:
        """Make one request: a POST if it has a body."""
        try:
            headers = {"Authorization": f"Bearer {self.token()}"}
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error
        self._spend(self.writes if body else self.reads)
        try:
            response = self.http.request(
                "POST" if body else "GET", path, params=query, json=body, headers=headers
            )
            if response.is_success:
                return response.json()
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise self._unreachable(error) from error
        except (httpx.HTTPError, ValueError) as error:
            raise Unsure(f"{self.name} gave no clear answer ({type(error).__name__}).") from error
        raise self._error(response, writing=bool(body))

    def listed(self, cells: Mapping[str, object]) -> Listed:
        review = review_in(object_row(0, cells, self.columns))
        return Listed(
            replace(review, app=self.app, store=self.store),
            reply_known=not cells.get("reply unknown"),
            pending=cells.get("reply state") == "PENDING_PUBLISH",
        )

    def _understood(self, parse: Callable[[], Result]) -> Result:
        try:
            return parse()
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise Unreadable(f"{self.name} sent an answer that has no readable review.") from error

    def _unreachable(self, error: Exception) -> Refused:
        message = f"{self.name} cannot be reached ({type(error).__name__}). Check the connection."
        return Refused(message, temporary=True)

    def _error(self, response: httpx.Response, writing: bool) -> ReviewbotError:
        status, words, code = response.status_code, "", ""
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            words, code = self._reason(response.json())
        message = f"{self.name} answered {status} {code}".strip()
        message += f": {' '.join(words.split())[:400]}" if words else "."
        if status >= 500:
            return Unsure(message)
        if status == 401 or (status == 403 and not code):
            message += f" {self.advice}"
        # Play answers some good replies with a 403 that names no cause.
        passing = status == 403 and not code and (writing or not words)
        general = status in (401, 429) or (status == 403 and not (passing and writing))
        error = Refused(message, status, temporary=passing or status in (401, 429), general=general)
        if (asked := response.headers.get("Retry-After", "")).isdecimal():
            error.wait = int(asked)
        return error

    def _calls(self, quota: Quota) -> list[int]:
        return self.database.calls(self.app, self._kind(quota), now() - quota.hours * 3_600_000)

    def _kind(self, quota: Quota) -> str:
        return f"{self.name} {quota.kind}"

    def _spend(self, quota: Quota) -> None:
        with self.database.transaction():
            if not self.left(quota):
                raise Refused(
                    f"{self.name} allows {quota.most:,} {quota.kind} in {quota.hours} h, and they "
                    f"are used up. Run this again in {self.minutes_until(quota, 1)} min."
                )
            self.database.record_call(self.app, self._kind(quota), now() - quota.hours * 3_600_000)


def read_key(path: str, option: str) -> str:
    try:
        return Path(path).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ReviewbotError(f"The key file {path} cannot be read. Set {option} again.") from error
