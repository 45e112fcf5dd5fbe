"""The jobs that sync and publish, with the same plan and question as the command line."""

from collections import Counter
from dataclasses import replace

from reviewbot.database import Database
from reviewbot.database.merging import summary
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.publishing.publish import NEEDS_ATTENTION, Approvals, Options, Step, Verdict, plan
from reviewbot.publishing.sync import gap, stores, sync
from reviewbot_server.jobs import Jobs, Planned, Start
from reviewbot_server.messages import ReviewToAnswer

NO_KEY = "No store is connected. Give a key and the app's id in that store under Settings."


def sync_stores(jobs: Jobs, request: Start) -> None:
    job, failures = jobs.job, []
    with Database(jobs.home) as database:
        database.join_apps()
        inbox = Inbox(database)
        ready = [(app, s) for app in _apps(inbox, request) for s in stores(database, app)]
        for app, store in ready:
            job.label, missing = f"{store.label}, {app}", gap(database, app, store)
            try:
                found = sync(inbox, app, store)
            except ReviewbotError as error:
                failures.append(f"{job.label}: {error}")
                continue
            job.lines += filter(None, [f"{job.label}: {summary(found)}.", missing])
    if failures or not ready:
        raise ReviewbotError("\n".join(failures) or NO_KEY)


def publish(jobs: Jobs, request: Start) -> None:
    job = jobs.job
    job.label = "Reading each review in its store"
    with Database(jobs.home) as database:
        inbox = Inbox(database)
        approvals = Approvals.in_inbox(inbox, _apps(inbox, request), Options())
        chosen = [each for each in approvals.found if request.store in (None, each.review.store)]
        if not chosen:
            job.lines.append("No reply is approved.")
            return
        if not any(each.review.store in stores(database, each.review.app) for each in chosen):
            raise ReviewbotError(
                f"{NO_KEY} Or copy each reply from Approved, and post it yourself."
            )
        with plan(inbox, replace(approvals, found=chosen), Options()) as batches:
            steps = [step for batch in batches for step in batch.steps]
            rows = {id(step.approved): _planned(inbox, step) for step in steps}
            job.plan = list(rows.values())
            job.lines += dict.fromkeys(n for b in batches for n in (b.stopped, b.advice) if n)
            job.total = sum(step.verdict is Verdict.SEND for step in steps)
            if job.total and not jobs.agrees():
                job.plan, job.lines = [], ["Nothing was published."]
                return
            job.label = "Publishing"
            for step in (step for batch in batches for step in batch.send()):
                row = rows[id(step.approved)]
                row.verdict, row.note, job.done = step.verdict, step.note, job.done + 1
    outcomes = Counter(row.verdict for row in job.plan)
    summed = ", ".join(f"{count} {verdict}" for verdict, count in outcomes.items()) + "."
    if any(outcomes[verdict] for verdict in NEEDS_ATTENTION):
        raise ReviewbotError(summed)
    job.lines.append(summed)


def _apps(inbox: Inbox, request: Start) -> list[str]:
    return [request.app_in(inbox)] if request.app else inbox.database.apps()


def _planned(inbox: Inbox, step: Step) -> Planned:
    checks = inbox.checks(step.approved.review.app, step.approved.text)
    return Planned(
        app=step.approved.review.app,
        review=ReviewToAnswer.of(step.current or step.approved.review),
        text=step.approved.text,
        verdict=step.verdict,
        note=step.note,
        checks=[*checks, "html"] if step.html else [*checks],
        replaces=step.replaces,
    )
