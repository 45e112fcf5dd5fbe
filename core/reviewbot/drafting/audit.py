"""Lists sentences for a second look: those offered most, the risky ones, and those set aside."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviewbot.drafting.candidates import starters
from reviewbot.drafting.draft import Draft
from reviewbot.drafting.retired import Retired
from reviewbot.drafting.sentence_filter import Reason, checks
from reviewbot.drafting.voice import Voice
from reviewbot.profile import Reach
from reviewbot.text.editing import fill, is_formula
from reviewbot.text.language import language_of
from reviewbot.text.phrases import says
from reviewbot.text.sentences import NAME, Sentence, split
from reviewbot.text.wording import capitalised, sentence_key, split_greeting

RISK_WEIGHTS = {"curt": 8, "price": 4, "fixed": 3, "promise": 2, "erases_data": 2}


class Aside(NamedTuple):
    text: str
    uses: int
    reason: Reason


class Line(NamedTuple):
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


def shown(sentence: str, voice: Voice) -> str:
    """Return a past sentence as a person would name it: with no greeting, and today's contacts."""
    text = capitalised(split_greeting(sentence)[1]).replace(NAME, "{name}")
    return voice.filter.contacts.current(text)


def all_set_aside(voice: Voice) -> list[Aside]:
    """List each sentence that is never offered, with its uses and the reason, commonest first."""
    found = {
        shown(text, voice): (uses, reason)
        for text, uses in reversed(voice.filter.uses.most_common())
        if (reason := voice.filter.objection(text))
    }
    return sorted((Aside(text, *about) for text, about in found.items()), key=lambda row: -row.uses)


class Audit:
    """The developer's sentences, by how many of some reviews' drafts have them."""

    def __init__(self, voice: Voice, offered: Sequence[Sequence[Draft]]) -> None:
        known, self.reviews = voice.filter, len(offered)
        drafted = (s.text for drafts in offered for draft in drafts for s in split(draft.text))
        counts = Counter(map(sentence_key, drafted))
        texts = (shown(text, voice) for text in sorted(voice.sentences) if not is_formula(text))
        by_key = {sentence_key(text.replace("{name}", "")): text for text in texts}
        lines = (
            Line(text, counts[key], _risks(text))
            for key, text in by_key.items()
            if text.replace("{name}", NAME) not in known.kept
        )
        self.lines = sorted(lines, key=lambda line: -line.offered)

    def most_offered(self, count: int) -> list[Line]:
        return [line for line in self.lines[:count] if line.offered]

    def riskiest(self, count: int) -> list[Line]:
        """Leave out those that `most_offered` lists."""
        rest = (line for line in self.lines[len(self.most_offered(count)) :] if line.risks)
        return sorted(rest, key=_weight, reverse=True)[:count]


def _weight(line: Line) -> int:
    return (1 + line.offered) * sum(RISK_WEIGHTS.get(risk, 1) for risk in line.risks)


def _risks(text: str) -> tuple[str, ...]:
    found = checks((Sentence(text),))
    return ("curt", *found) if says("curt", text) else found


def going_with(text: str, voice: Voice, declared: Iterable[str]) -> list[str]:
    """List the other sentences on offer that hold this text's words, or reword it."""
    known, text = voice.filter, text.replace("{name}", NAME)
    retired = Retired.only(text, Reach.ALIKE, known.rules, known.names.mask)
    parts = starters.all_sentences(known.contacts, {language_of(text)} & starters.languages())
    built_in = {sentence.text for part in parts for sentence in part}
    rewordable = [each for each in (*voice.sentences, *built_in) if each not in known.kept]
    known.read(rewordable)
    own = [sentence for each in declared for sentence, _ in split(each)]
    found = [each for each in (*voice.sentences, *built_in, *own) if retired.has_sentence(each)]
    found += [each for each in rewordable if retired.has_rewording(each, known.vector)]
    others = (each for each in found if retired.key(each) not in retired.exact)
    ranked = sorted(others, key=lambda each: (-known.uses[each], each))
    return list(dict.fromkeys(shown(each, voice) for each in ranked))
