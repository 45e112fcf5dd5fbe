"""A draft, as every client receives it."""

from typing import Literal

from pydantic import BaseModel

Check = Literal["promise", "fixed", "price", "version", "date", "erases_data"]


class Draft(BaseModel, frozen=True):
    text: str
    source: Literal["trrgen", "history"]
    confidence: float  # the share of the final reply's words that it is expected to save
    checks: tuple[Check, ...]  # what is fine only if the developer agrees
