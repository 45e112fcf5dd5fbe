"""A draft, as every client receives it."""

from typing import Literal

from pydantic import BaseModel

Check = Literal["promise", "fixed", "price", "version", "date", "erases_data"]


class Draft(BaseModel, frozen=True):
    text: str
    source: Literal["trrgen", "history"]
    confidence: float  # the chance that at least half of the final reply is already there
    checks: tuple[Check, ...]  # what is fine only if the developer agrees
