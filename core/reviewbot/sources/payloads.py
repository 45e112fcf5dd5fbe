"""A review as each store's API gives it, in the columns that a file would have."""

from collections.abc import Mapping
from typing import Any

Json = Mapping[str, Any]


def play_cells(review: Json) -> dict[str, object]:
    comments = {kind: part for each in review.get("comments", ()) for kind, part in each.items()}
    user, reply = comments.get("userComment", {}), comments.get("developerComment", {})
    # A tab parts the title from the body. `originalText` is there if `text` is a translation.
    title, tab, body = (user.get("originalText") or user.get("text") or "").partition("\t")
    return {
        "id": review["reviewId"],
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
    replies = {each["id"]: each["attributes"] for each in page.get("included", ())}
    found = []
    for review in page["data"] if isinstance(page["data"], list) else [page["data"]]:
        about = review["attributes"]
        link = review.get("relationships", {}).get("response", {}).get("data") or {}
        reply = replies[link["id"]] if link else {}
        found.append(
            {
                "id": review["id"],
                "store": "app_store",
                "author": about.get("reviewerNickname"),
                "title": about.get("title"),
                "text": about.get("body"),
                "rating": about.get("rating"),
                "date": about.get("createdDate"),
                "reply": reply.get("responseBody"),
                "reply date": reply.get("lastModifiedDate"),
            }
        )
    return found
