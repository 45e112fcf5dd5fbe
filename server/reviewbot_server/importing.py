"""The jobs that import and fine-tune. They run the command line, so that drafting goes on."""

import os
import subprocess

from reviewbot.database import Database
from reviewbot.database.imports import imports
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.models import versions
from reviewbot.sources import limits
from reviewbot_server.jobs import AddUploads, Jobs, Start
from reviewbot_server.processes import MALLOC
from reviewbot_server.teaching import Problems

RETRAIN_FROM = 20  # new replies; fewer are used in drafts without training


def import_uploads(jobs: Jobs, request: Start) -> None:
    """Import the uploaded files, then fine-tune each app that got many replies."""
    if not jobs.uploads:
        raise ReviewbotError("No file was given.")
    options = [f"--encoding={request.encoding}", *(f"--column={c}" for c in request.columns)]
    options += [f"--{k}={v}" for k, v in (("app", request.app), ("store", request.store)) if v]
    with Database(jobs.home) as database:
        before = {each.app: each.replies for each in database.counts()}
        known = {each.number for each in imports(database)}
        try:
            jobs.job.label = "Importing"
            files = sorted(map(str, jobs.uploads.iterdir()))
            jobs.job.lines += _run(jobs, "import", *options, *files)
        finally:
            jobs.drop_uploads()
        jobs.job.imported = max({each.number for each in imports(database)} - known, default=None)
        counts = database.counts()
    for each in counts:
        new = each.replies - before.get(each.app, 0)
        if new >= (RETRAIN_FROM if versions.latest(jobs.home, each.app) else 1):
            finetune(jobs, each.app)


def add_articles(jobs: Jobs, request: AddUploads) -> Problems:
    """Add each uploaded file that can be read, and name the others."""
    problems = []
    with Database(jobs.home) as database:
        inbox = Inbox(database)
        for path in sorted(jobs.uploads.iterdir()) if jobs.uploads else ():
            try:
                limits.require_size(path.name, path.stat().st_size, limits.WHOLE_FILE)
                problems += inbox.knowledge.add_sent(
                    request.app_in(inbox), path.name, path.read_bytes()
                )
            except ReviewbotError as error:
                problems.append(str(error))
    jobs.drop_uploads()
    return Problems(problems=problems)


def finetune(jobs: Jobs, app: str) -> None:
    said = _run(jobs, "finetune", f"--app={app}")
    jobs.job.lines += (line for line in said if line.startswith(("Model ", "Training needs")))


def _run(jobs: Jobs, *arguments: str) -> list[str]:
    """Follow a command's progress, and return what else it said."""
    job, said = jobs.job, []
    variables = {"REVIEWBOT_HOME": str(jobs.home), "REVIEWBOT_PROGRESS": "1", "PYTHONUTF8": "1"}
    variables["REVIEWBOT_OPENINGS"] = "off"  # the server fetches that model itself
    with subprocess.Popen(
        [*jobs.command, *arguments],
        env={k: v for k, v in os.environ.items() if k not in MALLOC} | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as jobs.process:
        for line in jobs.process.stderr or ():
            match line.rstrip().split("\t"):
                case ["", label, done, total] if (done + total).isdecimal():
                    job.label, job.done, job.total = label, int(done), int(total)
                case [text] if text:
                    said.append(text)
                    if text.startswith("Learning"):
                        job.label, job.total = text.partition(". ")[0], 0
    if jobs.process.returncode:
        cause = "\n".join(said).rpartition("Error: ")[2]
        raise ReviewbotError(cause[-2000:] or f"`{arguments[0]}` was stopped.")
    return said
