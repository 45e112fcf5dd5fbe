"""The App Store Connect API."""

from collections.abc import Iterator
from urllib.parse import quote

import httpx
import jwt

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.publishing.client import Quota, StoreClient, read_key
from reviewbot.reviews import Reply, Review, Store, now
from reviewbot.settings import Settings
from reviewbot.sources.payloads import app_store_cells

TOKEN_SECONDS = 600


class AppStore(StoreClient):
    name = "App Store Connect"
    store = Store.APP_STORE
    address = "https://api.appstoreconnect.apple.com"
    reads = writes = Quota("requests", 3500, hours=1)
    advice = "Check the key's id and issuer, and that its role is Customer Support or Admin."

    def __init__(self, database: Database, app: str, settings: Settings, apple_id: str) -> None:
        super().__init__(database, app)
        if not (settings.app_store_key_id and settings.app_store_issuer):
            raise ReviewbotError(
                "Set --app-store-key-id and --app-store-issuer with `reviewbot settings`."
            )
        self.settings, self.apple_id = settings, apple_id
        self.key = read_key(settings.app_store_key, "--app-store-key")
        self.token()

    def token(self) -> str:
        issued, settings = now() // 1000, self.settings
        claims = {"iss": settings.app_store_issuer, "aud": "appstoreconnect-v1"}
        times = {"iat": issued, "exp": issued + TOKEN_SECONDS}
        try:
            return jwt.encode(claims | times, self.key, "ES256", {"kid": settings.app_store_key_id})
        except (ValueError, TypeError, jwt.PyJWTError):
            raise ReviewbotError(
                f"{settings.app_store_key} is not an App Store Connect .p8 key."
            ) from None

    def pages(self) -> Iterator[list[Review]]:
        path = (
            f"/v1/apps/{self.apple_id}/customerReviews?limit=200&include=response&sort=-createdDate"
        )
        while True:
            page = self.call(path)
            yield list(map(self.review, app_store_cells(page)))
            if not (link := page.get("links", {}).get("next")):
                return
            # Only its path, so that the token goes to no other host.
            path = "/" + httpx.URL(link).raw_path.decode().lstrip("/")

    def _fetch(self, review_id: str) -> Review:
        page = self.call(f"/v1/customerReviews/{quote(review_id, safe='')}?include=response")
        return self.review(app_store_cells(page)[0])

    def reply(self, review_id: str, text: str) -> Reply:
        data = {
            "type": "customerReviewResponses",
            "attributes": {"responseBody": text},
            "relationships": {"review": {"data": {"type": "customerReviews", "id": review_id}}},
        }
        self.call("/v1/customerReviewResponses", body={"data": data})
        return Reply(text, now())
