"""What stops a reply that a person wrote or edited from being sent."""

from reviewbot.reviews import Marketplace, reply_length
from reviewbot.text.contacts import CONTACT
from reviewbot.text.tokens import NAME
from reviewbot.text.traits import SHAPES, Trait


def fault_in(text: str, marketplace: Marketplace) -> str | None:
    if not text.strip():
        return "the reply is empty"
    if (length := reply_length(text)) > marketplace.limit:
        return f"the reply has {length} characters, and the store allows {marketplace.limit}"
    slot = SHAPES[Trait.PLACEHOLDER].search(CONTACT.sub(" ", text))
    if slot or NAME in text:
        return f"the reply holds {slot[0] if slot else NAME!r}, which looks like an unfilled slot"
    return None
