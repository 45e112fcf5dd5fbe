"""The text of a saved answer: its slots, and what it may not say."""

import re

from reviewbot.drafting.editing import Template, fill, without
from reviewbot.drafting.facts import Contacts
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Rules
from reviewbot.reviews import History, Pair, Reply, Review, reply_length
from reviewbot.text.names import Names
from reviewbot.text.tokens import NAME, split
from reviewbot.text.traits import FORBIDDEN, Trait, traits

SLOT = re.compile(r"\{(\w+)\}")
REASONS = {
    Trait.PLEA: "asks for a higher rating, which the stores forbid",
    Trait.CLAIM: "claims what was done for one customer",
    Trait.FOLLOW_UP: "follows up, which a first answer cannot",
    Trait.PROMOTION: "promotes something, which the stores forbid",
    Trait.REFERENCE: "holds one customer's reference",
    Trait.PLACEHOLDER: "has a slot that is neither {name} nor one of the app's contacts",
}


def template_of(text: str, contacts: Contacts) -> Template:
    """A sentence whose contact is unknown or cleared is left out."""

    def value(slot: re.Match[str]) -> str:
        name = "support" if slot[1] == "contact" else slot[1]
        return NAME if name == "name" else contacts.first_of(name) or slot[0]

    return without(tuple(split(SLOT.sub(value, text))), SLOT.search)


def check_answer(text: str, app: str, rules: Rules, limit: int) -> None:
    slots = {"name", "contact", "support", *rules.profile.contacts}
    for sentence in split(SLOT.sub(lambda slot: "" if slot[1] in slots else slot[0], text)):
        for trait in traits(sentence.text, FORBIDDEN):
            raise ReviewbotError(f'"{sentence.text}" {REASONS[trait]}. Reword it.')
    plain = fill(template_of(text, Contacts(rules)), "")
    if not plain:
        raise ReviewbotError("The answer has no sentence that could be offered. Write it out.")
    if (length := reply_length(plain)) > limit:
        raise ReviewbotError(f"The answer has {length} characters, and the store allows {limit}.")
    names = Names(History(app, (Pair(Review("", None), Reply(plain)),), rules))
    if greeted := names.greeted(plain):
        raise ReviewbotError(
            f"The answer greets {greeted}. Write {{name}} for the reviewer's name."
        )
