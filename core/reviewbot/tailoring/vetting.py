"""Puts the larger model's text through the guards."""

import asyncio
import re

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.editing import fill, without
from reviewbot.drafting.guards import Guards, checks
from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.preferences import Preferences
from reviewbot.reviews import History, Pair, Reply, Review, normalised
from reviewbot.tailoring.brief import Brief
from reviewbot.tailoring.chat import ask
from reviewbot.text.contacts import particulars

WRAPPING = re.compile(
    r"\A(?:<think>.*?</think>\s*)?(?:[^\n:.!?]{0,60}:\s*(?=[\"“])|[^\n]*:\n)?", re.S
)
# Any spelling of a host or an address, however odd its ending.
ADDRESS = re.compile(r"\d+|[A-Za-z0-9-]+(?:(?:[.@。]|\W+(?:dot|\[at\])\W+)[a-z0-9-]{2,})+")
LONGEST = 8000


async def tailor(preferences: Preferences, brief: Brief) -> Draft:
    return await asyncio.to_thread(vetted, brief, await ask(preferences, brief.messages()))


def vetted(brief: Brief, written: str) -> Draft:
    written = WRAPPING.sub("", written[:LONGEST], count=1).strip().strip('"“”')
    review, profile = brief.situation.review, brief.rules.profile
    known = " ".join([brief.draft, *brief.past, profile.name, *profile.contacts.values()])
    supplied, figures = particulars(known), set(ADDRESS.findall(known))

    def unfounded(sentence: str) -> bool:
        copied = len(sentence) > 25 and normalised(sentence) in normalised(review.text)
        return copied or bool(
            particulars(sentence) - supplied or {*ADDRESS.findall(sentence)} - figures
        )

    # The text is judged as a past reply would be, where only the developer's words vouch for it.
    said = (*brief.past, brief.draft, written)
    pairs = tuple(Pair(Review("", review.rating), Reply(text)) for text in said)
    # A model capitalises a name, unless it copies one from the review.
    plain = {word for word in re.findall(r"\w+", written) if word.islower()}
    plain -= set(re.findall(r"\w+", review.text.lower()))
    voice = Voice(History(review.app, pairs, brief.rules), plain)
    guards = Guards(voice, brief.situation)
    template = guards.trim(without(voice.templates[-1], unfounded))
    text = guards.finish(template, brief.language, supplied)
    if not text:
        raise ReviewbotError(
            "The model's text did not pass the guards: it was too long, in the wrong language, "
            "or had nothing safe to say."
        )
    if brief.change == "shorten" and len(fill(template, "")) >= len(brief.draft):
        raise ReviewbotError("The model's text was no shorter.")
    return Draft(text=text, source="llm", confidence=0, checks=checks(template))
