"""Candidates that put an opening into a reply, worded as the developer words their own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from reviewbot.drafting.draft import Candidate, Opening, Source
from reviewbot.drafting.sentence_filter import SentenceFilter
from reviewbot.models.kinds import Kind
from reviewbot.text.editing import tidy, without_sign_off
from reviewbot.text.sentences import Sentence, Sentences, join
from reviewbot.text.traits import Trait
from reviewbot.text.wording import capitalised, split_greeting

_WHO = r"(?:(?:we|i)(?:['’]re|['’]m| are| am) )?(?:(?:really|so|very|truly|terribly|extremely) )*"
_HEAR = r"(?: to (?:hear|read|learn|know|see))?"
# How an English sentence of each mood begins, up to where its point could follow.
LEADS = {
    Trait.REGRET: regex.compile(rf"(?i){_WHO}sorry{_HEAR}\b(?! to )"),
    Trait.CHEER: regex.compile(rf"(?i){_WHO}(?:glad|happy|pleased|delighted){_HEAR}\b(?! to )"),
    Trait.PLEASANTRY: regex.compile(r"(?i)(?:thanks|thank you)(?: (?:so|very) much)?(?= for )"),
}
POINTS = (" that ", " about ", " for suggesting ", " for asking ")
ENDING = regex.compile(r"[.!]? ?\p{Extended_Pictographic}\ufe0f?$|[.!]$")
DOES_MORE = (
    Trait.CONTACT_US | Trait.CONTACT | Trait.QUESTION | Trait.ADVICE | Trait.ASK_WHAT | Trait.UPDATE
)
LONGEST_GREETING = 20  # characters, for one that the word lists lack
LONGEST_COURTESY = 160  # characters; a longer sentence says more than its mood


class Frame(NamedTuple):
    """Such as "We're really sorry to hear" and " 😔"."""

    lead: str
    ending: str


def learn_frames(replies: Sequence[Sentences]) -> dict[Trait, Frame]:
    """Find how the developer most often begins and ends a sentence of each mood."""
    leads: dict[Trait, Counter[str]] = defaultdict(Counter)
    endings: dict[Trait, Counter[str]] = defaultdict(Counter)
    for text in (split_greeting(sentence.text)[1] for reply in replies for sentence in reply):
        for mood, pattern in LEADS.items():
            if lead := pattern.match(text):
                leads[mood][capitalised(lead[0])] += 1
                ending = found[0] if (found := ENDING.search(text)) else "."
                endings[mood]["." if (mood, ending) == (Trait.REGRET, "!") else ending] += 1
    return {
        mood: Frame(leads[mood].most_common(1)[0][0], endings[mood].most_common(1)[0][0])
        for mood in leads
    }


def is_opening(sentence: str) -> bool:
    """Tell whether TRRGen could have written it, in some developer's frame."""
    text = split_greeting(sentence)[1]
    leads = filter(None, (pattern.match(text) for pattern in LEADS.values()))
    return any(text.startswith(POINTS, lead.end()) for lead in leads)


class Composer:
    def __init__(self, sentence_filter: SentenceFilter, frames: dict[Trait, Frame]) -> None:
        self.filter, self.frames = sentence_filter, frames

    def compose(self, base: Candidate, opening: Opening) -> Candidate:
        """Put the opening in place of the reply's own apology or thanks, or else near its start.

        Return a candidate with no sentences if the reply would then apologise twice.
        """
        mood, text = self._worded(opening.text)
        reply = base.sentences
        body = without_sign_off(reply, self.filter.rules.former_sign_offs)
        replaceable = Trait.CHEER | Trait.PLEASANTRY if mood is Trait.CHEER else mood
        same = [n for n, s in enumerate(body[:3]) if self._only_expresses(s.text, replaceable)]
        place = same[0] if same else self._after_greeting(body, mood)
        before, after = list(reply[:place]), list(reply[place:])
        if place == len(body):  # it ends the body, so the sign-off's line break moves behind it
            before[-1], gap = before[-1]._replace(gap=" "), before[-1].gap
        else:
            greeting, first = split_greeting(after[0].text)
            follows_comma = (join(before) + greeting).rstrip().endswith(",")
            if follows_comma and first[0].islower() and not regex.match(r"I\b", text):
                text = text[0].lower() + text[1:]
            text, gap = greeting + text, after[0].gap if same else _gap_after(text)
            opening = replace(opening, follower=(capitalised(first), after[0].text))
            after[0] = after[0]._replace(text=capitalised(first))
        # One apology is enough, and a suggestion needs none.
        rest = [s for s in after[bool(same) :] if not self._only_expresses(s.text, Trait.REGRET)]
        if any(Trait.REGRET in self.filter.traits(s.text) for s in (*before, *rest)):
            return replace(base, sentences=())  # its apology is part of a longer sentence
        return _with_opening(base, tidy((*before, Sentence(text, gap), *rest)), opening, text)

    def begin(self, step: Candidate, opening: Opening) -> Candidate:
        """Put the opening before a built-in next step."""
        text = self._worded(opening.text)[1]
        first = Sentence(text, _gap_after(text))
        return _with_opening(step, (first, *step.sentences), opening, text)

    def _worded(self, opening: str) -> tuple[Trait, str]:
        """Return an opening's mood, and its text in the developer's frame for that mood."""
        for mood, pattern in LEADS.items():
            if lead := pattern.match(opening):
                frame = self.frames.get(mood, Frame(lead[0], "."))
                return mood, frame.lead + opening[lead.end() :].removesuffix(".") + frame.ending
        regrets = Trait.REGRET in self.filter.traits(opening)
        return Trait.REGRET if regrets else Trait.PLEASANTRY, opening

    def _only_expresses(self, sentence: str, mood: Trait) -> bool:
        found, classified = self.filter.traits(sentence), self.filter.classified.get(sentence)
        if not (found & mood) or found & DOES_MORE or len(sentence) > LONGEST_COURTESY:
            return False
        return not classified or classified.kinds[[Kind.COURTESY, Kind.ASSUMPTION]].sum() > 0.5

    def _greets(self, sentence: str, place: int) -> bool:
        short = place == 0 and len(sentence) <= LONGEST_GREETING
        return self.filter.places.greets(sentence) or (short and not self.filter.traits(sentence))

    def _after_greeting(self, body: Sentences, mood: Trait) -> int:
        """Count the sentences that greet and thank, before the reply comes to its point."""
        place = 0
        while place < len(body) and self._greets(body[place].text, place):
            place += 1
        thanks = place < len(body) and self._only_expresses(body[place].text, Trait.PLEASANTRY)
        return place + (thanks and mood is Trait.REGRET)


def _with_opening(base: Candidate, reply: Sentences, opening: Opening, worded: str) -> Candidate:
    source: Source = "starter" if opening.risk is None else "trrgen"
    return replace(base, sentences=reply, source=source, opening=replace(opening, worded=worded))


def _gap_after(sentence: str) -> str:
    return "" if sentence.endswith("。") else " "
