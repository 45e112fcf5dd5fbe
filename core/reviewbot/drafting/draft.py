"""A reply before the guard (`Candidate`) and after it (`Draft`)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

if TYPE_CHECKING:  # they are slow to import
    from reviewbot.text.names import Names
    from reviewbot.text.sentences import Sentences

Check = Literal["promise", "fixed", "price", "version", "date", "erases_data"]
Source = Literal["trrgen", "history", "saved", "starter", "llm", "completion"]
Change = Literal["fit", "shorten", "translate"]  # what a larger model can be asked for

MAX_DRAFTS = 3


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


class Draft(BaseModel, frozen=True, defer_build=True):
    text: str
    source: Source
    confidence: float  # the share of the final reply's words that it is expected to save
    checks: tuple[Check, ...]  # what is fine only if the developer agrees
    language: str = Field(default="", exclude=True)
