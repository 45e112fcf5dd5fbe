"""What the worker does for each kind of request."""

import gc
from collections.abc import Sequence
from dataclasses import replace

from reviewbot.completion.completer import Typing
from reviewbot.drafting.drafters import Case, Drafters, Shelf
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review
from reviewbot.tailoring.brief import Brief
from reviewbot_server import protocol
from reviewbot_server.protocol import Done, DraftReady, Failure, ReviewToAnswer
from reviewbot_server.scheduler import CatchUp, Result, Task

QUEUE = 200  # the newest waiting reviews that a client lists
REMEMBERED = 400  # reviews, so that typing a reply to one need not read it again


class Work:
    def __init__(self, drafters: Drafters) -> None:
        self.drafters, self.store = drafters, drafters.store
        self.cases: dict[Review, Case] = {}
        self.typing = Shelf[Typing]()

    def do(self, jobs: Sequence[Task]) -> list[Result]:
        """A batch of several holds only requests for drafts."""
        if isinstance(job := jobs[0], CatchUp):
            self._catch_up(job.app)
            return [[]]
        try:
            match job:
                case protocol.CompleteRequest():
                    return [[Done(id=job.id, completion=self._completion(job))]]
                case protocol.TailorRequest():
                    case = self._case(job)
                    drafter = self.drafters.drafter(case.review.app)
                    return [Brief.of(drafter, case.finding, job.text, job.change)]
                case protocol.QueueRequest():
                    return [[self._queue(job)]]
            return self._drafts([j for j in jobs if isinstance(j, protocol.DraftRequest)])
        except ReviewbotError as error:
            if len(jobs) > 1:  # the fault may be one request's alone
                return [self.do([each])[0] for each in jobs]
            return [[Failure(id=job.id, message=str(error))]]

    def _catch_up(self, app: str) -> None:
        self.drafters.prepare(app)
        self.typing.kept.pop(app, None)
        gc.collect()  # the former drafter is in cycles, and holds 100 MB for a long history

    def _assess(self, reviews: Sequence[Review]) -> list[Case]:
        cases = self.drafters.assess(reviews)
        self.cases.update(zip(reviews, cases, strict=True))
        while len(self.cases) > REMEMBERED:
            del self.cases[next(iter(self.cases))]
        return cases

    def _case(self, job: protocol.About) -> Case:
        review = job.review_in(self.store)
        return self.cases.get(review) or self._assess([review])[0]

    def _drafts(self, jobs: Sequence[protocol.DraftRequest]) -> list[Result]:
        cases = self._assess([replace(j.review_in(self.store), declined=j.declined) for j in jobs])
        return [
            [
                *(DraftReady(id=job.id, draft=draft) for draft in drafts),
                Done(id=job.id, triage=case.assessment, limit=case.review.marketplace.limit),
            ]
            for job, case, drafts in zip(jobs, cases, self.drafters.draft(cases), strict=True)
        ]

    def _completion(self, job: protocol.CompleteRequest) -> str:
        case = self._case(job)
        if not (completer := self.drafters.drafter(case.review.app).completer):
            return ""
        state = completer, case.review
        typing = self.typing.get(case.review.app, state, lambda: completer.typing(case.finding))
        return typing.complete(job.text)

    def _queue(self, job: protocol.QueueRequest) -> Done:
        waiting = self.store.queue.waiting(self.store.known_app(job.app))
        queue = [
            protocol.Queued(
                review=ReviewToAnswer.model_construct(
                    text=(r := case.review).text, rating=r.rating, author=r.author, key=r.key
                ),
                triage=case.assessment.model_copy(update={"why": ()}),
                earlier=r.earlier,
                limit=r.marketplace.limit,
            )
            for case in sorted(self._assess(waiting[:QUEUE]), key=lambda c: c.assessment.place)
        ]
        return Done(id=job.id, queue=queue, waiting=len(waiting))
