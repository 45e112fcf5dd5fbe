"""Lists sentences for a second look: those offered most, the risky ones, and those set aside."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.guard import Reason, checks
from reviewbot.drafting.voice import Voice
from reviewbot.text.editing import fill, is_formula
from reviewbot.text.phrases import says
from reviewbot.text.sentences import Sentence, split

RISK_WEIGHTS = {"curt": 8, "price": 4, "fixed": 3, "promise": 2, "erases_data": 2}


@dataclass(frozen=True)
class Line:
    text: str
    offered: int  # in this many of the drafts
    risks: tuple[str, ...]


@dataclass(frozen=True)
class SetAside:
    reason: Reason
    sentences: int
    example: str  # the one that was used most


def set_aside(voice: Voice) -> list[SetAside]:
    """Count the past sentences that are never offered, by reason, the commonest first."""
    found = defaultdict(list)
    for text, _ in voice.filter.uses.most_common():
        if reason := voice.filter.objection(text):
            found[reason].append(text)
    rows = (
        SetAside(why, len(texts), fill((Sentence(texts[0]),), "")) for why, texts in found.items()
    )
    return sorted(rows, key=lambda row: -row.sentences)


def audit(voice: Voice, drafts: Iterable[Draft], count: int) -> tuple[list[Line], list[Line]]:
    """Return the most offered sentences, and the riskiest of the rest."""
    offered = Counter(sentence.text for draft in drafts for sentence in split(draft.text))
    past = (fill((Sentence(text),), "") for text in sorted(voice.sentences))
    lines = [
        Line(text, offered[text], _risks(text))
        for text in dict.fromkeys([*offered, *map(voice.filter.contacts.current, past)])
        if text and not is_formula(text)
    ]
    lines.sort(key=lambda line: -line.offered)
    common = [line for line in lines[:count] if line.offered]
    risky = sorted(
        (line for line in lines[len(common) :] if line.risks),
        key=lambda line: -(1 + line.offered) * sum(RISK_WEIGHTS.get(r, 1) for r in line.risks),
    )
    return common, risky[:count]


def _risks(text: str) -> tuple[str, ...]:
    found = checks((Sentence(text),))
    return ("curt", *found) if says("curt", text) else found
