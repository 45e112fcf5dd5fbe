"""Long work that a page starts: importing, fine-tuning, syncing and publishing.

One job runs at a time, and it outlives the page. A client asks for its state.
"""

import logging
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field

from reviewbot.database import DatabaseError
from reviewbot.errors import ReviewbotError
from reviewbot.files import UNFINISHED
from reviewbot.reviews import Store
from reviewbot.sources import limits
from reviewbot_server.messages import AppRequest, RequestId, ReviewToAnswer

CONFIRM_SECONDS = 900  # after which a plan is too old, and `publish` is free to run again

Option = Annotated[str, Field(max_length=200)]


class Start(AppRequest, frozen=True):
    """With no app, `sync` and `publish` are for every app."""

    type: Literal["sync", "publish", "import", "finetune"]
    store: Store | None = None
    encoding: Option = "utf-8"
    columns: Annotated[tuple[Option, ...], Field(max_length=20)] = ()


class Upload(BaseModel, frozen=True):
    """A part of a file for `import`. `first` begins a new set of files."""

    type: Literal["upload"]
    id: RequestId
    name: str = Field(pattern=r"^[^./\\:\x00][^/\\:\x00]{0,199}$")
    data: Base64Bytes
    first: bool = False


class Ask(BaseModel, frozen=True):
    type: Literal["job"]
    id: RequestId


class Confirm(BaseModel, frozen=True):
    type: Literal["confirm"]
    id: RequestId
    number: int  # of the job whose plan was shown
    yes: bool


class AddUploads(AppRequest, frozen=True):
    """Reads the uploaded files as help articles."""

    type: Literal["add_uploads"]


Request = Start | Upload | Ask | Confirm


class Planned(BaseModel):
    """A row of the plan to publish. Its verdict then becomes the result."""

    app: str
    review: ReviewToAnswer
    text: str
    verdict: str
    note: str
    checks: list[str]
    replaces: str | None


class Job(BaseModel):
    number: int = 0
    kind: str = ""
    phase: Literal["running", "asking", "done", "failed"] = "done"
    label: str = ""
    done: int = 0
    total: int = 0
    lines: list[str] = []
    plan: list[Planned] = []
    imported: int | None = None  # the import's number, by which it can be undone


class Jobs:
    """`command` starts reviewbot's command line."""

    def __init__(self, home: Path, command: list[str]) -> None:
        self.home, self.command, self.job = home, command, Job()
        self.uploads: Path | None = None
        self.process: subprocess.Popen[str] | None = None
        self._answered, self._agreed = threading.Event(), False

    def start(self, kind: str, work: Callable[[], None]) -> None:
        self._require_idle()
        self.job = Job(number=self.job.number + 1, kind=kind, phase="running", label="Starting")
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def upload(self, request: Upload) -> None:
        self._require_idle()
        if request.first or not self.uploads:
            self.drop_uploads()
            self.uploads = Path(tempfile.mkdtemp(dir=self.home, prefix=UNFINISHED))
        try:
            with (self.uploads / request.name).open("ab") as file:
                limits.require_size(request.name, file.tell() + len(request.data), limits.FILE)
                file.write(request.data)
        except OSError as error:
            raise ReviewbotError(f"{request.name} cannot be stored: {error.strerror}.") from error

    def drop_uploads(self) -> None:
        if self.uploads:
            shutil.rmtree(self.uploads, ignore_errors=True)
        self.uploads = None

    def agrees(self) -> bool:
        """In the job's thread: wait for a person's answer to the plan."""
        self._answered.clear()
        self._agreed, self.job.phase = False, "asking"
        self._answered.wait(CONFIRM_SECONDS)
        self.job.phase = "running"
        return self._agreed

    def confirm(self, request: Confirm) -> None:
        if (self.job.number, self.job.phase) != (request.number, "asking"):
            raise ReviewbotError("That plan has been answered or is too old. Press Publish again.")
        self._agreed, self.job.phase = request.yes, "running"
        self._answered.set()

    def close(self) -> None:
        if self.process:
            self.process.terminate()
        self.drop_uploads()

    def _require_idle(self) -> None:
        if self.job.phase in ("running", "asking"):
            raise ReviewbotError(f"Wait until {self.job.kind.lower()} has finished.")

    def _run(self, work: Callable[[], None]) -> None:
        job = self.job
        try:
            work()
            job.phase = "done"
            return
        except (ReviewbotError, DatabaseError, OSError) as error:
            job.lines.append(str(error))
        except Exception:  # every job must end
            logging.getLogger(__name__).exception("A job failed")
            job.lines.append("It failed. The server's output says why.")
        job.phase = "failed"
