"""How a review, its priority and its drafts look in the terminal."""

from collections.abc import Sequence

from rich.text import Text

from reviewbot.drafting.draft import Draft
from reviewbot.reviews import Review, day_of
from reviewbot.triage.assessment import Assessment, Stretch
from reviewbot_cli.terminal import plain

PRIORITIES = {
    "person": ("needs a person", "bold white on red"),
    "high": ("high priority", "bold black on yellow"),
    "normal": ("normal priority", ""),
    "low": ("low priority", "dim"),
}
COLOURS = {"sentiment": "red", "product": "green"}
MARKED = 3  # words for each attention
TOO_SHORT_TO_EXPLAIN = 6  # words


def review_card(review: Review, assessment: Assessment) -> Text:
    facts = (review.author, review.at and day_of(review.at), review.version)
    lines = [
        plain(" · ".join(map(str, filter(None, (f"{review.rating}/5", *facts)))), "bold"),
        _badge(assessment),
        *_explained(assessment.why),
    ]
    if earlier := review.earlier:
        stars = f"{earlier.rating} → {review.rating} stars. " if earlier.rating else ""
        lines.append(plain(f"Edited. {stars}You had replied: {earlier.reply}", "cyan"))
    return Text("\n").join(lines)


def _badge(assessment: Assessment) -> Text:
    label, style = PRIORITIES[assessment.priority]
    if assessment.flags:
        label += f": {', '.join(assessment.flags).replace('_', ' ')}"
    helpfulness = plain(f" · helpfulness {assessment.helpfulness:.0%}", "dim")
    return Text.assemble(plain(label, style), helpfulness)


def _explained(why: Sequence[Stretch]) -> list[Text]:
    """The text with the strongest words in colour, and those words again for a plain screen."""
    pieces = [plain(stretch.text) for stretch in why]
    spoken = [place for place, stretch in enumerate(why) if stretch.text[0].isalnum()]
    if len(spoken) < TOO_SHORT_TO_EXPLAIN:
        return [Text().join(pieces)]
    key = []
    for attention, colour in COLOURS.items():
        strongest = sorted(spoken, key=lambda place: -getattr(why[place], attention))[:MARKED]
        for place in strongest:
            pieces[place].style = "bold yellow" if pieces[place].style else f"bold {colour}"
        words = ", ".join(why[place].text for place in sorted(strongest))
        key.append(plain(f"{attention}: {words}", f"dim {colour}"))
    return [Text().join(pieces), Text("  ").join(key)]


def drafts_card(drafts: Sequence[Draft]) -> Text:
    if not drafts:
        return plain("Every draft for this review was retired or ruled out.")
    return Text("\n\n").join(
        Text.assemble(plain(f"{number}. ", "bold"), plain(draft.text), "\n", _facts(draft))
        for number, draft in enumerate(drafts, 1)
    )


def _facts(draft: Draft) -> Text:
    estimated = draft.source in ("history", "trrgen")
    facts = plain(draft.source + f", confidence {draft.confidence:.0%}" * estimated, "dim")
    checks = plain(f"  check: {', '.join(draft.checks)}" if draft.checks else "", "yellow")
    return Text.assemble(facts, checks)
