"""Decides the exact text that each review gets when many are approved at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewbot.drafting.draft import Draft
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import reply_fault
from reviewbot.reviews import URGENT_FLAGS
from reviewbot.text.editing import fill
from reviewbot.text.sentences import NAME, Sentence
from reviewbot.triage.analysis import Analysis

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

NEEDS_PERSON = "it needs a person"


@dataclass(frozen=True)
class Proposal:
    text: str = ""
    left_out: str = ""  # why it may not be approved with the others
    draft: Draft | None = None  # that the text is, or that was left out for its checks
    offered: tuple[str, ...] = ()


def from_drafts(analysis: Analysis, drafts: Sequence[Draft], choice: int = 0) -> Proposal:
    if _needs_person(analysis):
        return Proposal(left_out=NEEDS_PERSON)
    if choice >= len(drafts):
        return Proposal(left_out="it has no such draft")
    draft, offered = drafts[choice], tuple(each.text for each in drafts)
    if draft.checks:
        return Proposal(left_out="its draft needs a check", draft=draft)
    return Proposal(draft.text, "", draft, offered)


def from_text(assistant: "Assistant", analysis: Analysis, text: str) -> Proposal:
    """Put the reviewer's name, if they have one, in place of {name}."""
    review = analysis.review
    names = assistant.names(review.app)
    if name := names.addressee(text):
        raise ReviewbotError(f"The text greets {name}. Write {{name}} for each reviewer's name.")
    if _needs_person(analysis):
        return Proposal(left_out=NEEDS_PERSON)
    slotted = Sentence(text.strip().replace("{name}", NAME), "")
    own = fill((slotted,), names.first_name(review.author))
    fault = reply_fault(own, review.store)
    return Proposal(left_out=fault) if fault else Proposal(own)


def _needs_person(analysis: Analysis) -> bool:
    return not URGENT_FLAGS.isdisjoint(analysis.likely_flags)
