"""A draft, as every client receives it."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

Check = Literal["promise", "fixed", "price", "version", "date", "erases_data"]
Source = Literal["trrgen", "history", "saved", "starter", "llm"]
Change = Literal["fit", "shorten", "translate"]  # what a larger model can be asked for


class Draft(BaseModel, frozen=True, defer_build=True):
    text: str
    source: Source
    confidence: float  # the share of the final reply's words that it is expected to save
    checks: tuple[Check, ...]  # what is fine only if the developer agrees


class Worded(NamedTuple):
    draft: Draft
    language: str
