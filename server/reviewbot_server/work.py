"""What the worker does for each kind of request."""

from collections.abc import Sequence

from reviewbot.drafting.drafters import Drafters
from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review
from reviewbot.tailoring.brief import Brief
from reviewbot_server.protocol import (
    Done,
    DraftReady,
    DraftRequest,
    Failure,
    Response,
    TailorRequest,
)

Job = DraftRequest | TailorRequest
Result = list[Response] | Brief


class Work:
    def __init__(self, drafters: Drafters) -> None:
        self.drafters, self.store = drafters, drafters.store

    def do(self, jobs: Sequence[Job]) -> list[Result]:
        """A batch of several holds only requests for drafts."""
        try:
            if isinstance(job := jobs[0], TailorRequest):
                return [self._brief(job)]
            return self._drafts(jobs)
        except ReviewbotError as error:
            if len(jobs) > 1:  # the fault may be one app's alone
                return [self.do([job])[0] for job in jobs]
            return [[Failure(id=jobs[0].id, message=str(error))]]

    def _review(self, job: Job) -> Review:
        return Review(app=self.store.known_app(job.app), **job.review.model_dump())

    def _drafts(self, jobs: Sequence[Job]) -> list[Result]:
        cases = self.drafters.assess(list(map(self._review, jobs)))
        return [
            [
                *(DraftReady(id=job.id, draft=draft) for draft in drafts),
                Done(id=job.id, triage=case.assessment),
            ]
            for job, case, drafts in zip(jobs, cases, self.drafters.draft(cases), strict=True)
        ]

    def _brief(self, job: TailorRequest) -> Brief:
        (case,) = self.drafters.assess([self._review(job)])
        return Brief.of(self.drafters.drafter(case.review.app), case.finding, job.text, job.change)
