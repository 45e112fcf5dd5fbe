"""Built-in sentences: an opening for each subject, next steps, and a few whole replies.

Their texts are in starters/.
"""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from reviewbot.drafting.draft import Candidate, Opening
from reviewbot.drafting.guard import Guard
from reviewbot.profile import Contacts
from reviewbot.reviews import URGENT_FLAGS
from reviewbot.text.editing import without
from reviewbot.text.sentences import Sentence, Sentences, join, split
from reviewbot.text.traits import NO_TRAITS, Trait
from reviewbot.triage.analysis import Analysis, Tone

FOLDER = files("reviewbot.drafting") / "starters"
SLOT = "{contact}"
# The contact to give where the profile has none named after the subject itself.
DEPARTMENTS = {
    "billing": ("refund", "cancel", "price", "transaction"),
    "feedback": ("feature_request", "disliked_update", "hard_to_use", "mixed", "praise"),
    "safety": ("life_at_risk",),
}
FAULTS = ("crash", "battery", "slow", "connection", "notifications", "bug")
LOSSES = ("lost_data", "lost_progress")
ACCOUNTS = ("login", "account_blocked", "billing", "refund", "cancel", "transaction", "privacy")
# Each step's subjects, and what it does, by which a review may rule it out.
STEPS = {
    "device": (FAULTS, Trait.ASK_DEVICE),
    "error": (("login", "connection"), Trait.ASK_ERROR),
    "keep": (LOSSES, NO_TRAITS),
    "private": ((*ACCOUNTS, *LOSSES, "question"), Trait.CONTACT_US),
    "write": ((*FAULTS, "compatibility", "complaint"), Trait.CONTACT_US),
    "what": (("complaint",), Trait.ASK_WHAT),
    "improve": (("mixed", "unclear"), Trait.ASK_WHAT),
}


class Library(BaseModel, frozen=True, defer_build=True):
    other_address: str = ""  # words for "you" of another politeness than these sentences have
    replaces: str  # ends a follow-up
    article: str  # introduces a title and its link
    openings: dict[str, str]
    steps: dict[str, str]
    replies: dict[str, list[str]]


@cache
def languages() -> frozenset[str]:
    return frozenset(path.name.removesuffix(".toml") for path in FOLDER.iterdir())


@cache
def library(language: str) -> Library:
    return Library(**tomllib.loads((FOLDER / f"{language}.toml").read_text(encoding="utf-8")))


def subject_opening(analysis: Analysis, language: str) -> Opening:
    return Opening(library(language).openings[subject_kind(analysis)])


def plain_opening(analysis: Analysis, language: str) -> Opening:
    return Opening(library(language).openings[general_kind(analysis)], plain=True)


def openings(guard: Guard, language: str) -> list[Opening]:
    """Return the subject's opening and a plain one, or bare thanks if the guard allows neither."""
    plain = plain_opening(guard.analysis, language)
    found = {each.text: each for each in (subject_opening(guard.analysis, language), plain)}
    starter = Candidate((), "starter", language)
    allowed = [each for each in found.values() if not guard.objection(each.text, starter)]
    return allowed or [Opening(library(language).openings["unclear"], plain=True)]


def steps(guard: Guard, language: str) -> list[Candidate]:
    """Return the next steps for the review's subject, less those that it rules out."""
    kind = subject_kind(guard.analysis)
    kinds = {kind, "question"} if "question" in guard.analysis.facts else {kind}
    names = [
        name
        for name, (subjects, does) in STEPS.items()
        if kinds & {*subjects} and not does & guard.ruled_out
    ]
    if not (names and "question" in kinds):  # mere thanks would leave a question unanswered
        names += ["noted"] if kind in ACCOUNTS else ["useful", "noted"]
    contact = "" if Trait.CONTACT_US in guard.ruled_out else _contact(kind, guard.filter.contacts)
    found = (_filled(library(language).steps[name], contact) for name in names)
    return [Candidate(sentences, "starter", language) for sentences in found if sentences]


def replies(kind: str, language: str, contacts: Contacts) -> list[Candidate]:
    """Return the whole replies of one kind."""
    texts, contact = library(language).replies.get(kind, ()), _contact(kind, contacts)
    return [Candidate(_filled(text, contact), "starter", language) for text in texts]


def all_sentences(contacts: Contacts, wanted: Iterable[str] | None = None) -> Iterator[Sentences]:
    """Yield each part in each language, or each `wanted`, with each contact that it could have."""
    for each in map(library, languages() if wanted is None else wanted):
        whole = (text for texts in each.replies.values() for text in texts)
        for text in (*each.openings.values(), *each.steps.values(), *whole):
            yield from {_filled(text, contact) for contact in ("", *contacts.named.values())}


@cache
def parts(language: str, contact: str) -> dict[tuple[str, ...], str]:
    """Return each text under a key that is the same in every language."""
    own = library(language)
    found: dict[tuple[str, ...], str] = {("opening", k): text for k, text in own.openings.items()}
    found |= {("step", name): text for name, text in own.steps.items()}
    for kind, texts in own.replies.items():
        found |= {("reply", kind, str(number)): text for number, text in enumerate(texts)}
    return {key: join(_filled(text, contact)) for key, text in found.items()}


def _contact(kind: str, contacts: Contacts) -> str:
    departments = (name for name, kinds in DEPARTMENTS.items() if kind in kinds)
    return contacts.first_of(kind, *departments, "support")


def _filled(text: str, contact: str) -> Sentences:
    if not contact:
        return without(_split(text), lambda sentence: SLOT in sentence)
    return tuple(Sentence(s.text.replace(SLOT, contact), s.gap) for s in _split(text))


@cache
def _split(text: str) -> Sentences:
    return tuple(split(text))


def subject_kind(analysis: Analysis) -> str:
    """Return the key of the opening that suits the review."""
    if "already_contacted" in analysis.flags and analysis.subject in ("", "complaint", "support"):
        return "support"
    vague = analysis.subject in ("", "praise", "abuse", "complaint", "mixed")
    return general_kind(analysis) if vague else analysis.subject


def general_kind(analysis: Analysis) -> str:
    return "complaint" if analysis.tone is Tone.COMPLAINT else "mixed"


def praise_kind(analysis: Analysis) -> str:
    """Return the kind of thanks for a review that only praises, or ""."""
    if analysis.subject != "praise":
        return ""
    return "praise_few_stars" if analysis.review.rating in (1, 2, 3) or analysis.flags else "praise"


def urgent_kind(analysis: Analysis) -> str:
    """Return the kind for a flag that matters more than the subject, or ""."""
    if analysis.life_at_risk:
        return "life_at_risk"
    if analysis.subject == "praise":
        return ""
    return next((flag for flag in analysis.likely_flags if flag in URGENT_FLAGS), "")


def follow_up_kind(analysis: Analysis) -> str:
    earlier = analysis.review.earlier
    if not earlier or not earlier.edited:
        return ""
    if earlier.rating in (None, analysis.rating):
        return "edited_worse" if analysis.tone is Tone.COMPLAINT else "edited"
    return "edited_better" if analysis.rating > (earlier.rating or 0) else "edited_worse"
