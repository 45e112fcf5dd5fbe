"""What is known about a model version, readable without torch."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from reviewbot.files import write_whole


class Record(BaseModel, frozen=True, defer_build=True):
    at: int = 0
    replies: int | None = None  # that the app had when it was trained
    scores: dict[str, float | None] = {}
    copy_of: int | None = None  # for a version made by rolling back

    @classmethod
    def of(cls, folder: Path) -> "Record":
        with suppress(OSError, ValueError):
            return cls.model_validate_json((folder / "record.json").read_bytes())
        return cls(at=int(folder.stat().st_mtime) * 1000)

    def save(self, folder: Path) -> None:
        write_whole(folder / "record.json", self.model_dump_json(indent=1).encode())
