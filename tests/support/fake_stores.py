"""Google Play and App Store Connect on loopback: their published shapes, and their known traps."""

import json
import re
import time
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import parse_qs

import jsonschema
import jwt
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from reviewbot import Database, Inbox
from support.fake_http import Fake

PACKAGE, APPLE_ID, TOKEN = "com.acme", "123456", "a-secret-access-token"
CASES = Path(__file__).parents[1] / "cases"
ANSWERS = json.loads((CASES / "store-answers.json").read_bytes())
RSA_KEY, EC_KEY = rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1())


def exactly(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


TEXT = {"type": "string", "minLength": 1}
PLAY_REPLY = exactly(replyText=TEXT)
APPLE_REPLY = exactly(
    data=exactly(
        type={"const": "customerReviewResponses"},
        attributes=exactly(responseBody=TEXT | {"maxLength": 5970}),
        relationships=exactly(
            review=exactly(data=exactly(type={"const": "customerReviews"}, id=TEXT))
        ),
    )
)


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone(timedelta(hours=-8))).isoformat()


def state_of(review):
    return {"state": "PENDING_PUBLISH" if review.pending else "PUBLISHED"}


def let_time_pass(cli, minutes=20):
    with Database(cli.home) as database:
        for table in ("sends", "calls"):
            database.connection.execute(f"UPDATE {table} SET at = at - ?", (minutes * 60_000,))


def as_pem(key):
    return key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()).decode()


@dataclass
class Posted:
    text: str
    rating: int
    author: str = "Ana Roy"
    reply: str = ""
    old: bool = False  # Play lists only the last week's
    at: int = 1735689600
    replied_at: int = 1735776000
    stale: tuple[str, int] | None = None  # what reads show until the store catches up
    pending: bool = False

    def answer(self, text):
        self.reply, self.replied_at, self.stale = text, max(self.at, self.replied_at) + 60, None

    def edit(self, text):
        self.text, self.at = text, max(self.at, self.replied_at) + 60

    @property
    def shown_reply(self):
        return self.stale or (self.reply, self.replied_at)


class FakeStore(Fake):
    PAGE = 2

    def __init__(self):
        super().__init__()
        self.reviews, self.posts, self.reads = {}, [], 0
        # For the next replies. A status, or a status and a body, refuses one. A function is called
        # after accepting one, and gives the status, or None to drop the connection.
        self.troubles = []
        self.read_troubles = []  # a status and a body for each of the next reads
        self.lagging = False
        self.before_accepting = lambda review_id, text: None

    def add(self, *arguments, **more):
        review_id = f"0a1b2c3d-0000-4000-8000-{len(self.reviews):012}"
        self.reviews[review_id] = Posted(*arguments, **more)
        return review_id

    def catch_up(self):
        for review in self.reviews.values():
            review.stale = None

    def read(self, answer):
        self.reads += 1
        return self.read_troubles.pop(0) if self.read_troubles else answer()

    def accept(self, review_id, text, success):
        trouble = self.troubles.pop(0) if self.troubles else None
        if trouble and not callable(trouble):
            return (trouble, {}) if isinstance(trouble, int) else trouble
        self.before_accepting(review_id, text)
        review = self.reviews[review_id]
        before = review.shown_reply
        self.posts.append((review_id, text))
        review.answer(text)
        review.stale = before if self.lagging else None
        return (trouble(), {}) if trouble else success(review)


class FakePlay(FakeStore):
    def connect(self, cli, monkeypatch, folder):
        key = {
            "client_email": "a@b.example",
            "private_key": as_pem(RSA_KEY),
            "token_uri": f"{self.url}/token",
        }
        (folder / "key.json").write_text(json.dumps(key))
        monkeypatch.setenv("REVIEWBOT_PLAY_API", self.url)
        cli("settings", "--play-key", folder / "key.json")

    def answer(self, request):
        if request.path == "/token":
            (assertion,) = parse_qs(request.body.decode())["assertion"]
            claims = jwt.decode(assertion, RSA_KEY.public_key(), ["RS256"], {"verify_aud": False})
            assert claims["scope"] == "https://www.googleapis.com/auth/androidpublisher"
            return 200, {"access_token": TOKEN, "expires_in": 3600}
        assert request.headers["Authorization"] == f"Bearer {TOKEN}"
        route = rf"/androidpublisher/v3/applications/{PACKAGE}/reviews(?:/(.+?)(:reply)?)?"
        review_id, replying = re.fullmatch(route, request.path).groups()
        assert request.method == ("POST" if replying else "GET")
        if not review_id:
            return self.read(lambda: (200, self.page(request.query)))
        if review_id not in self.reviews:
            return 404, {}
        if not replying:
            return self.read(lambda: (200, self.shown(review_id)))
        jsonschema.validate(request.json, PLAY_REPLY)
        text = re.sub("<[^>]*>", "", request.json["replyText"])
        assert len(text.encode("utf-16-le")) <= 700

        def success(review):
            edited = {"seconds": str(review.replied_at)}
            return 200, {"result": {"replyText": text, "lastEdited": edited}}

        return self.accept(review_id, text, success)

    def page(self, query):
        assert query.keys() <= {"maxResults", "token"}
        assert int(query["maxResults"]) <= 100
        listed, start = (
            [k for k, r in self.reviews.items() if not r.old],
            int(query.get("token", 0)),
        )
        page = (
            {"reviews": list(map(self.shown, listed[start : start + self.PAGE]))} if listed else {}
        )
        if listed[start + self.PAGE :]:
            page["tokenPagination"] = {"nextPageToken": str(start + self.PAGE)}
        return page

    def shown(self, review_id):
        review = self.reviews[review_id]
        user = {
            "text": f"\t{review.text}",
            "starRating": review.rating,
            "lastModified": {"seconds": str(review.at)},
        }
        text, at = review.shown_reply
        reply = {"text": text, "lastModified": {"seconds": str(at)}}
        comments = [{"userComment": user}] + [{"developerComment": reply}] * bool(text)
        return {"reviewId": review_id, "authorName": review.author, "comments": comments}


class FakeAppStore(FakeStore):
    issuer, moderating = "issuer", False

    def connect(self, cli, monkeypatch, folder):
        (folder / "key.p8").write_text(as_pem(EC_KEY))
        monkeypatch.setenv("REVIEWBOT_APP_STORE_API", self.url)
        ids = ("--app-store-key-id", "KEY1", "--app-store-issuer", "issuer")
        cli("settings", "--app-store-key", folder / "key.p8", *ids)
        cli("app", "--app", PACKAGE, "--app-store-id", APPLE_ID)

    def answer(self, request):
        token = request.headers["Authorization"].removeprefix("Bearer ")
        claims = jwt.decode(token, EC_KEY.public_key(), ["ES256"], audience="appstoreconnect-v1")
        owner = {key: claims[key] for key in ("iss", "sub") if key in claims}
        if owner != ({"iss": self.issuer} if self.issuer else {"sub": "user"}):
            return 401, {}
        if claims["iat"] > time.time() - 3:  # its clock is a little behind
            return 401, {}
        assert jwt.get_unverified_header(token)["kid"] == "KEY1"
        assert claims["exp"] - claims["iat"] <= 1200
        if request.method == "POST":
            assert request.path == "/v1/customerReviewResponses"
            jsonschema.validate(request.json, APPLE_REPLY)
            data = request.json["data"]

            def success(review):
                review.pending = self.moderating
                return 201, {"data": {"attributes": data["attributes"] | state_of(review)}}

            review_id = data["relationships"]["review"]["data"]["id"]
            return self.accept(review_id, data["attributes"]["responseBody"], success)
        assert request.query["include"] == "response"
        if request.path.startswith("/v1/customerReviews/"):
            if (review_id := request.path.split("/")[-1]) not in self.reviews:
                return 404, {}
            page = self.page([review_id])
            return self.read(lambda: (200, page | {"data": page["data"][0]}))
        assert request.path == f"/v1/apps/{APPLE_ID}/customerReviews"
        assert int(request.query["limit"]) <= 200
        end = int(request.query.get("cursor", 0)) + self.PAGE
        link = f"{self.url}{request.path}?limit=200&include=response&cursor={end}"
        links = {"next": link} if end < len(self.reviews) else {}
        newest = sorted(self.reviews, key=lambda review_id: -self.reviews[review_id].at)
        return self.read(lambda: (200, self.page(newest[end - self.PAGE : end]) | {"links": links}))

    def page(self, ids):
        page = {"data": [], "included": []}
        for review_id in ids:
            review, link = (
                self.reviews[review_id],
                {"type": "customerReviewResponses", "id": f"r{review_id}"},
            )
            about = {
                "rating": review.rating,
                "title": "",
                "body": review.text,
                "reviewerNickname": review.author,
                "createdDate": iso(review.at),
            }
            text, at = review.shown_reply
            related = {"response": {"data": link if text else None}}
            page["data"].append({"id": review_id, "attributes": about, "relationships": related})
            if text:
                reply = {"responseBody": text, "lastModifiedDate": iso(at)} | state_of(review)
                page["included"].append(link | {"attributes": reply})
        return page


play_only = pytest.mark.parametrize("store", [FakePlay], indirect=True)
apple_only = pytest.mark.parametrize("store", [FakeAppStore], indirect=True)


def approve(cli, *texts):
    with Database(cli.home) as database:
        for review, text in zip(Inbox(database).waiting(PACKAGE), texts, strict=False):
            Inbox(database).approve(review, text)
