"""A reply before the guard (`Candidate`) and after it (`Draft`), and its `Opening`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

if TYPE_CHECKING:  # they are slow to import
    from reviewbot.text.names import Names
    from reviewbot.text.sentences import Sentences

Check = Literal[
    "promise",
    "fixed",
    "price",
    "version",
    "date",
    "erases_data",
    "unsure_match",
    "may_have_fix",
    "fix_failed",
]
Source = Literal[
    "trrgen", "history", "saved", "issue", "article", "starter", "llm", "completion", "approved"
]
DECLARED = ("saved", "issue", "article")  # the sources that are the developer's current words
Change = Literal["fit", "shorten", "translate"]  # what a larger model can be asked for
Readiness = Literal["ready", "general", "check"]

MAX_DRAFTS = 3


@dataclass(frozen=True)
class Opening:
    """A sentence that names the review's point: TRRGen's, or a built-in one."""

    text: str
    risk: float | None = None  # the chance that TRRGen distorted the point; None if built in
    answers: float = 0  # the chance that it names the point
    plain: bool = False  # it names no point
    worded: str = ""  # as it stands in a candidate, with the developer's greeting and frame
    # A sentence whose greeting it took: as it stands now, and as the history has it.
    follower: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Candidate:
    sentences: "Sentences"  # with a slot for the reviewer's name
    source: Source
    language: str
    confidence: float = 0
    # The developer's own words that it rests on: a saved answer, the draft that was tailored, or
    # what was typed before a completion. It may repeat their links and numbers.
    evidence: str = ""
    addition: str = ""  # of a completion, to what was typed
    # For a model's text, whose language may be new to the history.
    names: "Names | None" = None
    opening: Opening | None = None
    origin: str = ""  # the name of its known issue, or the title of its article
    checks: tuple[Check, ...] = ()  # beside those that its words call for

    @property
    def besides_opening(self) -> list[str]:
        """Return the other sentences, as the history has them."""
        now, before = self.opening.follower if self.opening else ("", "")
        texts = (s.text for s in self.sentences if not self.is_opening(s.text))
        return [before if text == now else text for text in texts]

    def is_opening(self, sentence: str) -> bool:
        return self.opening is not None and sentence == self.opening.worded


class Draft(BaseModel, frozen=True, defer_build=True):
    text: str
    source: Source
    confidence: float  # the chance that it can be posted as it is
    checks: tuple[Check, ...]  # what is fine only if the developer agrees
    readiness: Readiness = "check"
    origin: str = ""
    language: str = Field(default="", exclude=True)
