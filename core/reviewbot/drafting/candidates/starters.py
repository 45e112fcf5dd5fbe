"""Starter replies, for a review that the history has no answer to. Their texts are in starters/."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from reviewbot.drafting.draft import Candidate
from reviewbot.profile import Contacts
from reviewbot.text.editing import without
from reviewbot.text.sentences import Sentence, Sentences, split
from reviewbot.triage.analysis import Analysis, Tone

FOLDER = files("reviewbot.drafting") / "starters"
SLOT = "{contact}"
CONFIDENCE = 0.05
# The contact to give where the profile has none named after the subject itself.
DEPARTMENTS = {
    "billing": ("refund", "cancel", "price", "transaction"),
    "feedback": ("feature_request", "disliked_update", "hard_to_use", "mixed", "praise"),
    "safety": ("life_at_risk",),
}


@cache
def library(language: str) -> dict[str, list[Sentences]]:
    """Return a language's starters by kind. It is empty for a language that has none."""
    path = FOLDER / f"{language}.toml"
    found = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return {kind: [tuple(split(text)) for text in texts] for kind, texts in found.items()}


def candidates(kind: str, language: str, contacts: Contacts) -> list[Candidate]:
    departments = (name for name, kinds in DEPARTMENTS.items() if kind in kinds)
    contact = contacts.first_of(kind, *departments, "support")
    replies = (
        tuple(Sentence(s.text.replace(SLOT, contact), s.gap) for s in reply)
        if contact
        else without(reply, lambda text: SLOT in text)
        for reply in library(language).get(kind, ())
    )
    return [Candidate(reply, "starter", language, CONFIDENCE) for reply in replies]


def all_candidates(contacts: Contacts) -> Iterator[Candidate]:
    for path in FOLDER.iterdir():
        language = path.name.removesuffix(".toml")
        for kind in library(language):
            yield from candidates(kind, language, contacts)


def subject_kind(analysis: Analysis) -> str:
    """Return the kind of starter that suits the review's subject."""
    given = analysis.review.rating
    if "already_contacted" in analysis.likely_flags:
        return "support"
    if analysis.subject == "praise":
        return "praise_few_stars" if given in (1, 2, 3) or analysis.flags else "praise"
    # With many stars, a complaint that names nothing may be praise: "can't recommend it enough".
    vague = analysis.subject in ("complaint", "abuse") and given in (4, 5)
    return general_kind(analysis) if vague or not analysis.subject else analysis.subject


def general_kind(analysis: Analysis) -> str:
    unhappy = analysis.rating <= 2 or (analysis.rating == 3 and analysis.tone is Tone.COMPLAINT)
    return "complaint" if unhappy else "mixed"


def urgent_kind(analysis: Analysis) -> str:
    """Return the kind for a flag that matters more than the subject, or ""."""
    if analysis.life_at_risk:
        return "life_at_risk"
    if analysis.subject == "praise":
        return ""
    return next((flag for flag in analysis.flags if flag in ("safety", "legal")), "")


def follow_up_kind(analysis: Analysis) -> str:
    earlier = analysis.review.earlier
    if not (earlier and earlier.rating) or earlier.rating == analysis.rating:
        return "edited_worse" if analysis.tone is Tone.COMPLAINT else "edited"
    return "edited_better" if analysis.rating > earlier.rating else "edited_worse"
