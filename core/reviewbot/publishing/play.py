"""The Google Play Developer API."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from google.auth.exceptions import GoogleAuthError
from google.oauth2.service_account import Credentials

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.publishing.client import Quota, Refused, StoreClient, read_key
from reviewbot.reviews import Listed, Reply, Store, now
from reviewbot.settings import Settings
from reviewbot.sources.payloads import play_cells

SCOPE = "https://www.googleapis.com/auth/androidpublisher"
# Without the numbers of the account and the app, which the API does not give, the Console asks.
REVIEW_LINK = "https://play.google.com/console/developers/app/user-feedback/review-details"


def review_link(review_id: str) -> str:
    return f"{REVIEW_LINK}?reviewId={quote(review_id, safe=':')}"


class Play(StoreClient):
    store = Store.PLAY
    address = "https://androidpublisher.googleapis.com"
    reads, writes = Quota("reads", 200, hours=1), Quota("replies", 2000, hours=24)
    advice = 'In the Console, give the service account "Reply to reviews" for this app.'
    most_pages = 20

    def __init__(self, database: Database, app: str, settings: Settings, package: str) -> None:
        super().__init__(database, app)
        self.path = f"/androidpublisher/v3/applications/{quote(package, safe='')}/reviews"
        key = read_key(settings.play_key, "--play-key")
        try:
            self.credentials = Credentials.from_service_account_info(
                json.loads(key), scopes=[SCOPE]
            )
        except (ValueError, AttributeError, GoogleAuthError):
            # The library's message can quote the key.
            raise ReviewbotError(
                f"{settings.play_key} is not a service account's JSON key. Download a new one."
            ) from None

    def token(self) -> str:
        if not self.credentials.valid:
            try:
                self.credentials.refresh(self._transport)
            except GoogleAuthError as error:
                answer = next((each for each in error.args if isinstance(each, dict)), {})
                said = answer.get("error_description", "It may be revoked, or the clock wrong.")
                raise Refused(f"Google does not accept the key: {said}") from None
        return str(self.credentials.token)

    def pages(self) -> Iterator[list[Listed]]:
        query: dict[str, object] | None = {"maxResults": 100}
        while query:
            page, query = self._understood(partial(self._page, query))
            yield page

    def reply(self, review_id: str, text: str) -> tuple[Reply, bool]:
        answer = self.request(f"{self._path_of(review_id)}:reply", body={"replyText": text})
        with suppress(LookupError, TypeError, ValueError):
            result = answer["result"]
            return Reply(result["replyText"], int(result["lastEdited"]["seconds"]) * 1000), False
        return Reply(text, now()), False

    def not_found(self, review_id: str) -> str:
        link = review_link(review_id)
        return f"it was deleted, or is too old for Play's API. Answer it in the Console: {link}"

    def _page(self, query: Any) -> tuple[list[Listed], dict[str, object] | None]:
        page = self.read(self.path, query)
        token = page.get("tokenPagination", {}).get("nextPageToken")
        found = [self.listed(play_cells(review)) for review in page.get("reviews", ())]
        return found, query | {"token": token} if token else None

    def _fetch(self, review_id: str) -> Listed:
        return self.listed(play_cells(self.read(self._path_of(review_id))))

    def _reason(self, body: Any) -> tuple[str, str]:
        error = body["error"]
        codes = (detail.get("reason") for detail in error.get("details", ()))
        return str(error.get("message", "")), next(filter(None, codes), "")

    def _path_of(self, review_id: str) -> str:
        return f"{self.path}/{quote(review_id, safe=':')}"

    def _transport(
        self, url: str, method: str, headers: Mapping[str, str], body: bytes, **_: object
    ) -> SimpleNamespace:
        response = self.http.request(method, url, headers=headers, content=body)
        return SimpleNamespace(
            status=response.status_code, headers=response.headers, data=response.content
        )
