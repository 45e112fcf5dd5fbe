"""The App Store Connect API."""

from collections.abc import Iterator
from urllib.parse import quote

import httpx
import jwt

from reviewbot.errors import ReviewbotError
from reviewbot.markets.market import Market, read_key
from reviewbot.markets.quotas import Quota
from reviewbot.preferences import Preferences
from reviewbot.reviews import Marketplace, Reply, Review, now
from reviewbot.sources.payloads import app_store_cells
from reviewbot.store import Store

TOKEN_SECONDS = 600


class AppStore(Market):
    name = "App Store Connect"
    marketplace = Marketplace.APP_STORE
    address = "https://api.appstoreconnect.apple.com"
    reads = writes = Quota("requests", 3500, hours=1)
    advice = "Check the key's id and issuer, and that its role is Customer Support or Admin."

    def __init__(self, store: Store, app: str, preferences: Preferences, apple_id: str) -> None:
        super().__init__(store, app)
        if not (preferences.app_store_key_id and preferences.app_store_issuer):
            raise ReviewbotError(
                "Set --app-store-key-id and --app-store-issuer with `reviewbot settings`."
            )
        self.preferences, self.apple_id = preferences, apple_id
        self.key = read_key(preferences.app_store_key, "--app-store-key")
        self.token()

    def token(self) -> str:
        issued, preferences = now() // 1000, self.preferences
        claims = {"iss": preferences.app_store_issuer, "aud": "appstoreconnect-v1"}
        times = {"iat": issued, "exp": issued + TOKEN_SECONDS}
        try:
            return jwt.encode(
                claims | times, self.key, "ES256", {"kid": preferences.app_store_key_id}
            )
        except (ValueError, TypeError, jwt.PyJWTError):
            raise ReviewbotError(
                f"{preferences.app_store_key} is not an App Store Connect .p8 key."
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
