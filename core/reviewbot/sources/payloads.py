"""Turns a review, as a store's API or feed gives it, into the cells that a file would have."""

import re
from collections.abc import Mapping
from typing import Any

from reviewbot.reviews import Store

APPLE_APP_IN_LINK = re.compile(r"/(?:apps/|id=?)(\d+)")

Json = Mapping[str, Any]


def play_cells(review: Json) -> dict[str, object]:
    comments = {kind: part for each in review.get("comments", ()) for kind, part in each.items()}
    user, reply = comments.get("userComment", {}), comments.get("developerComment", {})
    # A tab separates the title from the body. `originalText` is there if `text` is a translation.
    title, tab, body = (user.get("originalText") or user.get("text") or "").partition("\t")
    return {
        "id": review["reviewId"],
        "store": Store.PLAY,
        "author": review.get("authorName"),
        "title": title if tab else "",
        "text": body if tab else title,
        "rating": user.get("starRating"),
        "date": user.get("lastModified", {}).get("seconds"),
        "language": None if "originalText" in user else user.get("reviewerLanguage"),
        "version": user.get("appVersionName"),
        "thumbs up": user.get("thumbsUpCount", 0),
        "reply": reply.get("text"),
        "reply date": reply.get("lastModified", {}).get("seconds"),
    }


def app_store_cells(page: Json) -> list[dict[str, object]]:
    """Read a page of App Store Connect's API. "reply unknown" marks a reply that it only links."""
    replies = {each["id"]: each.get("attributes") for each in page.get("included") or ()}
    found = []
    for review in page["data"] if isinstance(page["data"], list) else [page["data"]]:
        about = review["attributes"]
        link = ((review.get("relationships") or {}).get("response") or {}).get("data") or {}
        reply = replies.get(link.get("id")) or {}
        found.append(
            {
                "id": review["id"],
                "store": Store.APP_STORE,
                "author": about.get("reviewerNickname"),
                "title": about.get("title"),
                "text": about.get("body"),
                "rating": about.get("rating"),
                "date": about.get("createdDate"),
                "reply": reply.get("responseBody"),
                "reply date": reply.get("lastModifiedDate"),
                "reply state": reply.get("state"),
                "reply unknown": bool(link) and not reply,
            }
        )
    return found


def apple_app_cells(link: object) -> dict[str, object]:
    """Return the app that the address of one of Apple's pages or feeds names, if any."""
    found = APPLE_APP_IN_LINK.search(str(link))
    return {"app id": found[1]} if found else {}
