"""How a review, its priority and its drafts look in the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from reviewbot.drafting.draft import Check, Draft, Readiness, Source
from reviewbot.reviews import Review, day_of
from reviewbot_cli.terminal import plain

if TYPE_CHECKING:
    from reviewbot.triage.analysis import Analysis, Span, Triaged

PRIORITIES = {
    "person": ("needs a person", "bold white on red"),
    "high": ("high priority", "bold black on yellow"),
    "normal": ("normal priority", ""),
    "low": ("low priority", "dim"),
}
SOURCES: dict[Source, str] = {
    "trrgen": "written by TRRGen",
    "history": "from a past reply",
    "saved": "your saved answer",
    "issue": "your known issue",
    "article": "from your article",
    "starter": "with starter sentences",
    "llm": "tailored by your larger model",
}
READINESS: dict[Readiness, tuple[str, str]] = {
    "ready": ("Ready", "green"),
    "general": ("General", ""),
    "check": ("Check this", "yellow"),
}
CHECKS: dict[Check, str] = {
    "promise": "makes a promise",
    "fixed": "says it is fixed",
    "price": "names a price",
    "version": "names a version",
    "date": "names a date",
    "erases_data": "may erase data",
    "unsure_match": "may be for another problem",
    "may_have_fix": "tells of a fix that they may have already",
    "fix_failed": "answers someone who has your fix and still reports the problem",
}
COLOURS = {"sentiment": "red", "product": "green"}
HIGHLIGHTED = 3  # words for each attention
TOO_SHORT_TO_EXPLAIN = 6  # words


def review_heading(review: Review) -> Text:
    facts = (review.rating and f"{review.rating}/5", review.author)
    more = (review.at and day_of(review.at), review.version, review.store.label)
    return plain(" · ".join(map(str, filter(None, (*facts, *more)))), "bold")


def review_card(analysis: "Analysis | Triaged") -> Text:
    review = analysis.review
    lines = [review_heading(review), _badge(analysis), *_highlighted(analysis.why)]
    if earlier := review.earlier:
        stars = f"{earlier.rating} → {review.rating} stars. " if earlier.rating else ""
        why = f"Edited. {stars}You had replied" if earlier.edited else "Your new reply replaces"
        lines.append(plain(f"{why}: {earlier.reply}", "cyan"))
    return Text("\n").join(lines)


def drafts_card(drafts: Sequence[Draft]) -> Text:
    if not drafts:
        return plain("Every draft for this review was retired or ruled out.")
    return Text("\n\n").join(
        Text.assemble(plain(f"{number}. ", "bold"), draft_card(draft))
        for number, draft in enumerate(drafts, 1)
    )


def describe_checks(checks: Sequence[Check]) -> str:
    """Continue "It ..."."""
    return " and ".join(CHECKS[check] for check in checks)


def _badge(analysis: "Analysis | Triaged") -> Text:
    label, style = PRIORITIES[analysis.priority]
    if analysis.flags:
        label += f": {', '.join(analysis.flags).replace('_', ' ')}"
    helpfulness = plain(f" · helpfulness {analysis.helpfulness:.0%}", "dim")
    return Text.assemble(plain(label, style), helpfulness)


def _highlighted(why: Sequence["Span"]) -> list[Text]:
    """Colour the strongest words, and list them again for a screen with no colour."""
    pieces = [plain(span.text) for span in why]
    words = [index for index, span in enumerate(why) if span.text[0].isalnum()]
    if len(words) < TOO_SHORT_TO_EXPLAIN:
        return [Text().join(pieces)]
    legend = []
    for attention, colour in COLOURS.items():
        ranked = sorted(words, key=lambda index: -getattr(why[index], attention))
        distinct = {why[i].text.lower(): i for i in reversed(ranked) if getattr(why[i], attention)}
        strongest = sorted(distinct.values(), key=ranked.index)[:HIGHLIGHTED]
        for index in strongest:
            pieces[index].style = "bold yellow" if pieces[index].style else f"bold {colour}"
        listed = ", ".join(why[index].text for index in sorted(strongest))
        legend.append(plain(f"{attention}: {listed}", f"dim {colour}"))
    return [Text().join(pieces), Text("  ").join(legend)]


def draft_card(draft: Draft) -> Text:
    checks = f"  It {describe_checks(draft.checks)}" if draft.checks else ""
    source = f'{SOURCES[draft.source]} "{draft.origin}"' if draft.origin else SOURCES[draft.source]
    facts = plain(*READINESS[draft.readiness]), plain(f" · {source}", "dim")
    return Text.assemble(plain(draft.text), "\n", *facts, plain(checks, "yellow"))
