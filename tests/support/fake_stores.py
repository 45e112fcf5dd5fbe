"""Google Play and App Store Connect on loopback: their published shapes, and their known traps."""

import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qs

import jsonschema
import jwt
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.fake_http import Fake

PACKAGE, APPLE_ID, TOKEN = "com.acme", "123456", "a-secret-access-token"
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


def as_pem(key):
    return key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()).decode()


@dataclass
class Posted:
    text: str
    rating: int
    author: str = "Ana Roy"
    reply: str = ""
    old: bool = False  # Play lists only the last week's


class FakeStore(Fake):
    PAGE = 2

    def __init__(self):
        super().__init__()
        self.reviews, self.posts = {}, []
        # What befalls the next replies: a status that refuses, or a call made after accepting.
        self.troubles = []

    def add(self, *arguments, **more):
        review_id = f"0a1b2c3d-0000-4000-8000-{len(self.reviews):012}"
        self.reviews[review_id] = Posted(*arguments, **more)
        return review_id

    def accept(self, review_id, text, success):
        trouble = self.troubles.pop(0) if self.troubles else None
        if isinstance(trouble, int):
            return trouble, {}
        self.posts.append((review_id, text))
        self.reviews[review_id].reply = text
        return (trouble(), {}) if trouble else success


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
            return 200, self.page(request.query)
        if review_id not in self.reviews:
            return 404, {}
        if not replying:
            return 200, self.shown(review_id)
        jsonschema.validate(request.json, PLAY_REPLY)
        text = re.sub("<[^>]*>", "", request.json["replyText"])
        assert len(text.encode("utf-16-le")) <= 700
        result = {"replyText": text, "lastEdited": {"seconds": "1735776000"}}
        return self.accept(review_id, text, (200, {"result": result}))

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
            "lastModified": {"seconds": "1735689600"},
        }
        reply = {"text": review.reply, "lastModified": {"seconds": "1735776000"}}
        comments = [{"userComment": user}] + [{"developerComment": reply}] * bool(review.reply)
        return {"reviewId": review_id, "authorName": review.author, "comments": comments}


class FakeAppStore(FakeStore):
    def connect(self, cli, monkeypatch, folder):
        (folder / "key.p8").write_text(as_pem(EC_KEY))
        monkeypatch.setenv("REVIEWBOT_APP_STORE_API", self.url)
        ids = ("--app-store-key-id", "KEY1", "--app-store-issuer", "issuer")
        cli("settings", "--app-store-key", folder / "key.p8", *ids)
        cli("app", "--app", PACKAGE, "--app-store-id", APPLE_ID)

    def answer(self, request):
        token = request.headers["Authorization"].removeprefix("Bearer ")
        claims = jwt.decode(
            token, EC_KEY.public_key(), ["ES256"], audience="appstoreconnect-v1", issuer="issuer"
        )
        assert jwt.get_unverified_header(token)["kid"] == "KEY1"
        assert claims["exp"] - claims["iat"] <= 1200
        if request.method == "POST":
            assert request.path == "/v1/customerReviewResponses"
            jsonschema.validate(request.json, APPLE_REPLY)
            data = request.json["data"]
            pending = {"data": {"attributes": data["attributes"] | {"state": "PENDING_PUBLISH"}}}
            review_id = data["relationships"]["review"]["data"]["id"]
            return self.accept(review_id, data["attributes"]["responseBody"], (201, pending))
        assert request.query["include"] == "response"
        if request.path.startswith("/v1/customerReviews/"):
            if (review_id := request.path.split("/")[-1]) not in self.reviews:
                return 404, {}
            page = self.page([review_id])
            return 200, page | {"data": page["data"][0]}
        assert request.path == f"/v1/apps/{APPLE_ID}/customerReviews"
        assert int(request.query["limit"]) <= 200
        end = int(request.query.get("cursor", 0)) + self.PAGE
        link = f"{self.url}{request.path}?limit=200&include=response&cursor={end}"
        links = {"next": link} if end < len(self.reviews) else {}
        return 200, self.page([*self.reviews][end - self.PAGE : end]) | {"links": links}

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
                "createdDate": "2024-12-31T16:00:00-08:00",
            }
            related = {"response": {"data": link if review.reply else None}}
            page["data"].append({"id": review_id, "attributes": about, "relationships": related})
            if review.reply:
                reply = {"responseBody": review.reply, "lastModifiedDate": "2025-01-02T00:00:00Z"}
                page["included"].append(link | {"attributes": reply})
        return page
