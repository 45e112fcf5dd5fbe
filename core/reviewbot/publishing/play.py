"""The Google Play Developer API."""

import json
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from urllib.parse import quote

from google.auth.exceptions import GoogleAuthError
from google.oauth2.service_account import Credentials

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.publishing.client import Quota, StoreClient, read_key
from reviewbot.reviews import Reply, Review, Store, now
from reviewbot.settings import Settings
from reviewbot.sources.payloads import play_cells

SCOPE = "https://www.googleapis.com/auth/androidpublisher"


class Play(StoreClient):
    name = "Google Play"
    store = Store.PLAY
    address = "https://androidpublisher.googleapis.com"
    reads, writes = Quota("reads", 200, hours=1), Quota("replies", 2000, hours=24)
    advice = 'In the Console, give the service account "Reply to reviews" for this app.'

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
            except GoogleAuthError:
                raise ReviewbotError(
                    "Google does not accept the key. It may be revoked, or the clock wrong."
                ) from None
        return str(self.credentials.token)

    def _transport(
        self, url: str, method: str, headers: Mapping[str, str], body: bytes, **_: object
    ) -> SimpleNamespace:
        response = self.http.request(method, url, headers=headers, content=body)
        return SimpleNamespace(
            status=response.status_code, headers=response.headers, data=response.content
        )

    def pages(self) -> Iterator[list[Review]]:
        query: dict[str, object] = {"maxResults": 100}
        while True:
            page = self.call(self.path, query)
            yield [self.review(play_cells(review)) for review in page.get("reviews", ())]
            if not (token := page.get("tokenPagination", {}).get("nextPageToken")):
                return
            query["token"] = token

    def _fetch(self, review_id: str) -> Review:
        return self.review(play_cells(self.call(f"{self.path}/{quote(review_id, safe=':')}")))

    def reply(self, review_id: str, text: str) -> Reply:
        path = f"{self.path}/{quote(review_id, safe=':')}:reply"
        result = self.call(path, body={"replyText": text}).get("result", {})
        seconds = int(result.get("lastEdited", {}).get("seconds", 0))
        return Reply(result.get("replyText", text), seconds * 1000 or now())
