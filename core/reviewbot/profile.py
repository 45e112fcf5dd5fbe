"""What reviewbot knows of one app: its profile, saved answers, help articles and reply history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from reviewbot.reviews import Pair
from reviewbot.text.contacts import CONTACT, contact_key, contacts_in

# The pairs that drafts draw on. The matcher's memory is quadratic in their number, and older pairs
# would have almost no weight.
RECENT_PAIRS = 4000
# How the name of such a source begins.
ANSWER, ARTICLE, ISSUE = "saved answer", "the article", "known issue"


def _contact(value: str) -> str:
    if value and not CONTACT.fullmatch(value):
        raise ValueError(f"{value!r} is not an email address, a link, a phone number or a handle")
    return value


class Profile(BaseModel):
    """The fields of the profile's file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True
    )

    name: str = ""
    category: Annotated[str, StringConstraints(to_upper=True)] = ""
    description: Annotated[str, StringConstraints(max_length=4000)] = ""
    # None keeps the sign-offs of past replies, and "" removes them.
    sign_off: Annotated[str, StringConstraints(max_length=100)] | None = None
    never: tuple[Annotated[str, StringConstraints(min_length=1)], ...] = ()
    package: Annotated[str, StringConstraints(pattern=r"^[\w.]*$")] = ""  # if not the app's id
    app_store_id: Annotated[str, StringConstraints(pattern=r"^\d*$")] = ""
    since: date | None = None
    contacts: dict[str, Annotated[str, AfterValidator(_contact)]] = {}


class Reach(StrEnum):
    """What goes with a retired sentence."""

    EXACT = "exact"  # nothing
    WORDS = "words"  # every sentence that holds its words
    ALIKE = "alike"  # those, and its close rewordings


class Statement(BaseModel, frozen=True, defer_build=True):
    """A text that a saved answer, a known issue or an article has or had."""

    source: str  # such as "saved answer 3"
    text: str
    inherited: tuple[str, ...] = ()  # its sentences that the history had first
    fate: str = ""  # continues "which ...", once it no longer holds
    limited: bool = False  # it holds for some reviews only, by more than their words

    @property
    def is_from_answer(self) -> bool:
        return self.source.startswith(ANSWER)

    @property
    def is_from_article(self) -> bool:
        return self.source.startswith(ARTICLE)

    @property
    def is_from_issue(self) -> bool:
        return self.source.startswith(ISSUE)


class Rules(BaseModel, frozen=True, defer_build=True):
    """A profile, with the values that it had before and what the developer has taught."""

    profile: Profile = Field(default_factory=Profile)
    former_contacts: dict[str, str] = {}  # every contact that the profile has had, to its name
    former_sign_offs: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()
    reach: dict[str, Reach] = {}  # of each retired text, unless it is `WORDS`
    kept: dict[str, str] = {}  # each sentence that is fine, to itself or to its new wording
    statements: tuple[Statement, ...] = ()


class Contacts:
    """Replaces the contacts in past replies with the profile's current ones."""

    def __init__(self, rules: Rules) -> None:
        self.named = rules.profile.contacts
        # A contact can also be named by the address that it replaces.
        names = {name: name for name in self.named if CONTACT.fullmatch(name)}
        self.successors = {
            contact_key(old): self.named.get(name, "")
            for old, name in (rules.former_contacts | names).items()
        }
        for value in self.named.values():
            self.successors.pop(contact_key(value), None)

    def cleared_in(self, text: str) -> bool:
        """Tell whether the text has a contact that the developer has cleared."""
        return any(self.successors.get(contact_key(found)) == "" for found in contacts_in(text))

    def current(self, text: str) -> str:
        """Return the text with the profile's current contacts."""

        def successor(found: re.Match[str]) -> str:
            return self.successors.get(contact_key(found[0])) or found[0]

        return CONTACT.sub(successor, text) if self.successors else text

    def first_of(self, *names: str) -> str:
        """Return the first of the named contacts that is set."""
        return next(filter(None, map(self.named.get, names)), "")


def in_versions(version: str, wanted: Sequence[str]) -> bool:
    """Match app versions: 4.2 includes 4.2.1 and "4.2 (310)", but not 4.20. None means all."""
    return not wanted or any(
        fnmatchcase(version, each) or fnmatchcase(version, f"{each}[. -]*") for each in wanted
    )


@dataclass(frozen=True)
class Answer:
    """A saved answer: for reviews like these, say this."""

    like: tuple[str, ...]
    text: str
    versions: tuple[str, ...] = ()
    until: date | None = None  # its last day
    number: int | None = None

    @property
    def label(self) -> str:
        return f"{ANSWER} {self.number}"

    @property
    def expired(self) -> bool:
        return self.until is not None and date.today() > self.until  # noqa: DTZ011 (the user's day)


class Article(BaseModel, frozen=True, defer_build=True):
    """A help article, or one question of a page that has many."""

    title: str
    passages: tuple[str, ...]  # each a paragraph, or a list of steps with its introduction
    url: str = ""
    path: str = ""  # of its file

    @property
    def label(self) -> str:
        return f'{ARTICLE} "{self.title}"'

    @property
    def text(self) -> str:
        return "\n".join((self.title, *self.passages))


@dataclass(frozen=True)
class History:
    """An app's pairs, oldest first."""

    app: str
    pairs: tuple[Pair, ...]
    rules: Rules = field(default_factory=Rules)

    @property
    def profile(self) -> Profile:
        return self.rules.profile

    @property
    def own_name(self) -> str:
        """Return the words that name the app, and so no person."""
        return f"{self.app} {self.profile.name}"

    def recent(self, count: int = RECENT_PAIRS) -> "History":
        return replace(self, pairs=self.pairs[-count:])

    def before(self, index: int) -> "History":
        return replace(self, pairs=self.pairs[:index])
