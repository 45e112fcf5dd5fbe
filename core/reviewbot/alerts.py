"""An alert: a problem that is new, or reported far more often than before."""

from datetime import date

from pydantic import BaseModel

FEWEST = 5  # reviews in an alert


class Alert(BaseModel, frozen=True, defer_build=True):
    name: str
    since: date
    last: date
    version: str  # the commonest among its reviews, or ""
    new: bool  # nearly nobody reported it before
    usual: float  # how many such reviews the same days would have had
    topic: str  # that most of its reviews are in, or ""
    ids: tuple[str, ...]  # the most typical first
    keys: tuple[int, ...]

    @property
    def summary(self) -> str:
        version = f", mostly in version {self.version}" if self.version else ""
        usual = "under 1" if self.usual < 1 else f"about {self.usual:.0f}"
        return (
            f'"{self.name}" is {"new" if self.new else "rising"}: {len(self.ids)} reviews since '
            f"{self.since}{version}, where {usual} would be usual."
        )
