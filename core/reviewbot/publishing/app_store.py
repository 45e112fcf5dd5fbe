"""The App Store Connect API."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx
import jwt

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.publishing.client import Quota, StoreClient, read_key
from reviewbot.reviews import Listed, Reply, Store, now
from reviewbot.settings import Settings
from reviewbot.sources.payloads import app_store_cells

TOKEN_SECONDS = 600
BACKDATED = 60  # seconds; Apple refuses a token that was issued ahead of its own clock


class AppStore(StoreClient):
    store = Store.APP_STORE
    address = "https://api.appstoreconnect.apple.com"
    reads = writes = Quota("requests", 3500, hours=1)
    advice = (
        "Check the key's id, its issuer if it is a team key, this machine's clock, and that the "
        "key's role is Customer Support or Admin."
    )
    most_pages = 100

    def __init__(self, database: Database, app: str, settings: Settings, apple_id: str) -> None:
        super().__init__(database, app)
        if not settings.app_store_key_id:
            raise ReviewbotError("Give the key's id: reviewbot settings --app-store-key-id ID")
        self.settings, self.apple_id = settings, apple_id
        self.key = read_key(settings.app_store_key, "--app-store-key")
        self.token()

    def token(self) -> str:
        issued, issuer = now() // 1000 - BACKDATED, self.settings.app_store_issuer
        owner = {"iss": issuer} if issuer else {"sub": "user"}  # a team's key, or an individual's
        claims = {"aud": "appstoreconnect-v1", "iat": issued, "exp": issued + TOKEN_SECONDS}
        header = {"kid": self.settings.app_store_key_id}
        try:
            return jwt.encode(claims | owner, self.key, "ES256", header)
        except (ValueError, TypeError, jwt.PyJWTError):
            raise ReviewbotError(
                f"{self.settings.app_store_key} is not an App Store Connect .p8 key."
            ) from None

    def pages(self) -> Iterator[list[Listed]]:
        path = f"/v1/apps/{self.apple_id}/customerReviews"
        path += "?limit=200&include=response&sort=-createdDate"
        while path:
            page, path = self._understood(partial(self._page, path))
            yield page

    def reply(self, review_id: str, text: str) -> tuple[Reply, bool]:
        data = {
            "type": "customerReviewResponses",
            "attributes": {"responseBody": text},
            "relationships": {"review": {"data": {"type": "customerReviews", "id": review_id}}},
        }
        answer, pending = self.request("/v1/customerReviewResponses", body={"data": data}), True
        with suppress(LookupError, TypeError):
            pending = answer["data"]["attributes"]["state"] != "PUBLISHED"
        return Reply(text, now()), pending

    def not_found(self, review_id: str) -> str:
        return "the App Store no longer has it"

    def _page(self, path: str) -> tuple[list[Listed], str]:
        page = self.read(path)
        link = page.get("links", {}).get("next")
        # Only its path, so that the token goes to no other host.
        following = "/" + httpx.URL(link).raw_path.decode().lstrip("/") if link else ""
        return list(map(self.listed, app_store_cells(page))), following

    def _fetch(self, review_id: str) -> Listed:
        page = self.read(f"/v1/customerReviews/{quote(review_id, safe='')}?include=response")
        return self.listed(app_store_cells(page)[0])

    def _reason(self, body: Any) -> tuple[str, str]:
        error = body["errors"][0]
        return str(error.get("detail") or error.get("title") or ""), str(error.get("code", ""))
