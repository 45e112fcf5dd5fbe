"""Which of the links, addresses and numbers in past replies the developer really supplied."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from reviewbot.reviews import Pair
from reviewbot.text.contacts import CONTACT, contact_key, particulars
from reviewbot.text.phrases import words

# A contact this many times rarer than its near twin is taken for a typo. Lower values also
# discard real links that differ by a letter or two.
TYPO_RATIO = 4


def supplied(pairs: Sequence[Pair]) -> frozenset[str]:
    """The particulars in past replies that are the developer's own, not one customer's."""
    spellings: set[str] = set()
    uses: dict[str, float] = defaultdict(float)
    for pair in pairs:
        found = particulars(pair.reply.text)
        spellings |= found
        echoed = set(map(contact_key, particulars(pair.review.text))) if found else set()
        for key, text in {contact_key(text): text for text in found}.items():
            # An echo of the review never vouches for a contact, and hardly for a price or a code.
            uses[key] += 1 if key not in echoed else 0 if CONTACT.fullmatch(text) else 0.4
    sites = {key.split("/")[0] for key in uses if "@" not in key}
    common = [key for key, count in uses.items() if count >= TYPO_RATIO]

    def is_typo(key: str) -> bool:
        twins = process.extract(key, common, scorer=DamerauLevenshtein.distance, score_cutoff=2)
        return len(key) > 6 and any(uses[twin] >= TYPO_RATIO * uses[key] for twin, _, _ in twins)

    def is_own(text: str) -> bool:
        key, found = contact_key(text), CONTACT.fullmatch(text)
        kind = found and found.lastgroup
        mailbox, _, host = key.partition("@")
        official = kind == "email" and (host in sites or mailbox in words("mailbox"))
        public = kind == "link" and not re.search(r"\d{4}|@|%40|token", key)
        enough = 1 if public or official else 2  # used once, it may be a customer's
        return uses[key] >= enough and not is_typo(key)

    return frozenset(filter(is_own, spellings))
