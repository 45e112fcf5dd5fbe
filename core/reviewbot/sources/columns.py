"""Matches a table's column names to the parts of a review."""

import re
from collections.abc import Sequence

# For each part, its names in order of preference, without case, spaces or punctuation.
NAMES = {
    "text": ("reviewtext", "review", "text", "reviewbody", "body", "content", "comment"),
    "rating": ("starrating", "rating", "stars", "score", "reviewrating"),
    "reply": (
        "developerreplytext",
        "developerreply",
        "developerresponse",
        "replytext",
        "replycontent",
        "reply",
        "response",
        "answer",
    ),
    "title": ("reviewtitle", "title"),
    "app": ("packagename", "package", "appid", "app"),
    "id": ("reviewid", "id"),
    "link": ("reviewlink",),
    "author": ("author", "authorname", "username", "reviewer", "reviewername"),
    "language": ("reviewerlanguage", "reviewlanguage", "language"),
    "version": ("appversionname", "appversion", "reviewcreatedversion", "version"),
    "at": (
        "reviewlastupdatedateandtime",
        "reviewsubmitdateandtime",
        "reviewdate",
        "submissiondate",
        "date",
        "at",
    ),
    "replied_at": ("developerreplydateandtime", "replydate", "repliedat"),
}

DESCRIPTIONS = {"text": "the review's text", "rating": "the stars", "reply": "your reply"}
EXAMPLES = {"text": "review", "rating": "rating", "reply": "reply"}


def match(header: Sequence[str]) -> dict[str, list[int]]:
    """Where each part stands. More than one place means that its name is repeated."""
    plain = [re.sub(r"[\W_]+", "", name).casefold() for name in header]
    chosen = {part: next((n for n in names if n in plain), None) for part, names in NAMES.items()}
    return {
        part: [place for place, name in enumerate(plain) if name == wanted]
        for part, wanted in chosen.items()
        if wanted
    }
