"""TRRGen's subwords, and the slots that stand for names and contacts (section 4.2)."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sentencepiece import SentencePieceProcessor

from reviewbot.text.contacts import CONTACT, contacts_in
from reviewbot.text.sentences import NAME, Sentence

PAD, UNKNOWN, START, END = range(4)
GAPS = {" ": 4, "\n": 5, "\n\n": 6, "": 7}  # what can stand between two sentences
APP = "⟨app⟩"
SLOTS_OF_A_KIND = {"link": 64, "email": 16, "phone": 8, "handle": 8}
GAP_SYMBOLS = [f"⟨gap{number}⟩" for number in GAPS.values()]
SLOT_SYMBOLS = [NAME, APP] + [
    f"⟨{kind}{number}⟩" for kind, count in SLOTS_OF_A_KIND.items() for number in range(count)
]
SLOT = re.compile(r"⟨\w+⟩")
MAX_REVIEW = 48
MAX_REPLY = 160


@dataclass(frozen=True)
class Slots:
    """One app's slots. Each contact has its own, so that it comes back as the right one."""

    app_name: str = ""
    contacts: dict[str, str] = field(default_factory=dict)  # contact to slot

    @classmethod
    def learn(cls, app_name: str, sentences: Iterable[str]) -> "Slots":
        """Give a slot to each of the most common contacts in the sentences."""
        used: Counter[str] = Counter()
        contacts = {}
        for contact, _ in Counter(c for s in sentences for c in contacts_in(s)).most_common():
            found = CONTACT.match(contact)
            kind = str(found and found.lastgroup)
            if used[kind] < SLOTS_OF_A_KIND.get(kind, 0):  # rarer ones are spelt out
                contacts[contact] = f"⟨{kind}{used[kind]}⟩"
                used[kind] += 1
        return cls(app_name=app_name, contacts=contacts)

    def mask(self, text: str) -> str:
        """Replace the contacts and the app's name with their slots."""
        text = CONTACT.sub(lambda found: self.contacts.get(found[0], found[0]), text)
        if self.app_name:
            text = re.sub(rf"(?<![\w/.@⟨]){re.escape(self.app_name)}(?!\w)", APP, text)
        return text

    def unmask(self, text: str) -> str:
        values = {slot: contact for contact, slot in self.contacts.items()}
        values |= {APP: self.app_name or APP}
        return SLOT.sub(lambda found: values.get(found[0], found[0]), text)


class Vocabulary:
    def __init__(self, model: bytes, slots: Slots) -> None:
        self.model, self.slots = model, slots
        self.pieces = SentencePieceProcessor(model_proto=model)

    def __len__(self) -> int:
        return len(self.pieces)

    def sentence(self, text: str) -> list[int]:
        return list(self.pieces.encode(self.slots.mask(text)))

    def review(self, text: str) -> list[int]:
        return [*self.sentence(as_prompt(text))[: MAX_REVIEW - 1], END]

    def reply(self, sentences: Sequence[Sentence]) -> list[int]:
        ids = [i for s in sentences for i in (*self.sentence(s.text), GAPS[s.gap])]
        return [START, *ids[:-1], END][:MAX_REPLY]

    def sentences(self, ids: Sequence[int]) -> tuple[Sentence, ...]:
        """Decode a reply's ids, without START, back into its sentences."""
        gaps = {i: gap for gap, i in GAPS.items()} | {END: " "}
        found, start = [], 0
        for index, token in enumerate(ids):
            if token in gaps:
                text = self.slots.unmask(self.pieces.decode(list(ids[start:index])))
                found.append(Sentence(text, gaps[token]))
                start = index + 1
        return tuple(found)


def as_prompt(review: str) -> str:
    """Put a review on one line, and remove its contacts and the brackets that mark a slot."""
    return " ".join(re.sub("[⟨⟩]", " ", CONTACT.sub(" ", review[:2000])).split())
