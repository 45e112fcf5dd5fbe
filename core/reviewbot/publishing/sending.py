"""Sends one reply exactly once, and records it."""

import time
from dataclasses import replace

from reviewbot.markets import market as markets
from reviewbot.markets.market import Market, Refused, Unsure
from reviewbot.publishing.approved import reply_mark
from reviewbot.publishing.plan import Step, Verdict
from reviewbot.reviews import Reply, Review


def send(market: Market, step: Step) -> Step:
    """Raises ReviewbotError if no other reply could go either."""
    assert step.current
    try:
        reply = _once(market, step.current, step.approved.text)
    except (Refused, Unsure) as error:
        if isinstance(error, Refused) and error.status == 429:
            raise
        return replace(step, verdict=Verdict.FAILED, note=str(error))
    # A clock that is behind would make it look older than the review.
    reply = replace(reply, at=max(reply.at or 0, step.current.at or 0))
    market.store.add([replace(step.current, reply=reply)])
    return replace(step, verdict=Verdict.SENT)


def _once(market: Market, before: Review, text: str) -> Reply:
    for pause in markets.PAUSES:
        try:
            return market.reply(before.id, text)
        except Unsure as error:
            doubt = error
        time.sleep(pause)
        after = market.get(before.id)
        if after and after.reply and reply_mark(after.reply.text) == reply_mark(text):
            return after.reply
        if not after or (after.text, after.rating, after.reply) != (
            before.text,
            before.rating,
            before.reply,
        ):
            raise Unsure("the review or its reply changed meanwhile")
    raise doubt
