"""The socket's requests for reports, topics and alerts. docs/protocol.md describes them."""

from datetime import date
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from reviewbot.database.timelines import bare_ratings
from reviewbot.inbox import Inbox
from reviewbot.reporting.figures import Report
from reviewbot.reviews import Review
from reviewbot_server.messages import AppRequest, Words

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

AT_ONCE = 64  # reviews; more are analysed in steps, between other clients' requests


class ReportRequest(AppRequest, frozen=True):
    type: Literal["report"]
    since: date | None = None
    until: date | None = None
    html: bool = False


class ExamplesRequest(AppRequest, frozen=True):
    """With no `topic`, it only renews the topics and alerts."""

    type: Literal["examples"]
    topic: Words | None = None


class Examples(BaseModel, frozen=True):
    like: list[str]


class Page(BaseModel, frozen=True):
    html: str


Question = ReportRequest | ExamplesRequest
Result = Report | Page | Examples


def answer(assistant: "Assistant", inbox: Inbox, request: Question) -> Result | list[Review]:
    """Return the result or, if many reviews must be analysed first, those reviews."""
    from reviewbot.reporting.catalogue import Catalogue, needed  # only the worker needs these
    from reviewbot.reporting.report import make_report, to_analyse

    stored = inbox.stored(app := request.app_in(inbox))
    if isinstance(request, ReportRequest):
        bare = list(bare_ratings(inbox.database.connection, app))
        wanted = to_analyse(stored, bare, request.since, request.until)
    else:
        wanted = needed(stored)
    if len(missing := assistant.not_analysed(wanted)) > AT_ONCE:
        return missing
    if isinstance(request, ReportRequest):
        report = make_report(assistant, app, request.since, request.until)
        if not request.html:
            return report
        from reviewbot.reporting.page import render

        return Page(html=render(report))
    catalogue = Catalogue(assistant, app)
    return Examples(like=catalogue.examples(request.topic) if request.topic else [])


def unread(assistant: "Assistant", inbox: Inbox, app: str, waiting: bool) -> list[Review]:
    """List the reviews that are not analysed: of those that wait, or of those that topics need."""
    from reviewbot.reporting.catalogue import needed

    return assistant.not_analysed(inbox.waiting(app) if waiting else needed(inbox.stored(app)))
