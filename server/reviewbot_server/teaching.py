"""The socket's requests that teach, or show what was taught. docs/protocol.md describes them."""

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, Field

from reviewbot.drafting.draft import Draft
from reviewbot.drafting.reports import searched
from reviewbot.inbox import Inbox
from reviewbot.issues import Issue, IssueChange
from reviewbot.profile import Answer, Article, Profile, Reach
from reviewbot.reviews import Reply, Review, start_of
from reviewbot.survey import Finding, doubtful, survey
from reviewbot.teaching.profile import change_profile
from reviewbot.text.sentences import split
from reviewbot_server.messages import AppRequest, ReviewToAnswer, Words

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant

LISTED = 500  # findings, or sentences that were set aside
AUDITED = 20  # sentences of each kind
READ_AT_ONCE = 64  # reviews; more are read in steps, between other clients' requests


class TaughtRequest(AppRequest, frozen=True):
    type: Literal["taught"]


class SurveyRequest(AppRequest, frozen=True):
    type: Literal["survey"]
    change: IssueChange
    since: date | None = None


class AuditRequest(AppRequest, frozen=True):
    type: Literal["audit"]


class WouldRetire(AppRequest, frozen=True):
    type: Literal["would_retire"]
    text: Words


class ChangeIssue(AppRequest, frozen=True):
    type: Literal["issue"]
    change: IssueChange
    follow_up: Annotated[tuple[int, ...], Field(max_length=5000)] = ()


class SaveAnswer(AppRequest, frozen=True):
    type: Literal["answer"]
    answer: Answer


class AddArticles(AppRequest, frozen=True):
    type: Literal["articles"]
    name: str = Field(pattern=r"^[^/\\]{1,200}$")
    text: str


class Remove(AppRequest, frozen=True):
    type: Literal["remove"]
    kind: Literal["issue", "answer", "articles"]
    name: Words


class ChangeSentence(AppRequest, frozen=True):
    type: Literal["unretire", "keep", "unkeep"]
    text: Words
    wording: Words | None = None


class Correct(AppRequest, frozen=True):
    type: Literal["correct", "keep_reply"]
    key: int
    reply: Words  # as the client shows it, so that a newer one is not replaced unseen
    text: Words | None = None


class ChangeTopic(AppRequest, frozen=True):
    type: Literal["rename_topic", "merge_topic"]
    topic: Words
    name: Words | None = None  # its new one, or that of the topic which it becomes part of


class ChangeProfile(AppRequest, frozen=True):
    type: Literal["profile"]
    changes: dict[str, object] = Field(default_factory=dict)


Question = TaughtRequest | SurveyRequest | AuditRequest | WouldRetire
Lesson = (
    ChangeIssue
    | SaveAnswer
    | AddArticles
    | Remove
    | ChangeSentence
    | ChangeTopic
    | ChangeProfile
    | Correct
)


class Taught(BaseModel, frozen=True):
    issues: list[Issue]
    to_review: list[str]
    answers: list[Answer]
    articles: list[Article]  # without their passages
    retired: dict[str, Reach]
    kept: dict[str, str]


class Found(BaseModel, frozen=True):
    review: ReviewToAnswer
    reply: str | None
    standing: str
    chance: float
    waiting: bool
    left_out: str
    draft: Draft | None

    @classmethod
    def of(cls, finding: Finding) -> "Found":
        report = finding.report
        return cls(
            review=ReviewToAnswer.of(report.review),
            reply=report.review.reply.text if report.review.reply else None,
            standing=report.standing.name.lower(),
            chance=report.chance,
            waiting=finding.waiting,
            left_out=finding.left_out,
            draft=finding.draft,
        )


class Surveyed(BaseModel, frozen=True):
    issue: Issue
    findings: list[Found]
    total: int
    doubtful: list[int | None]  # keys, the most useful decision first


class Audited(BaseModel, frozen=True):
    most_offered: list[tuple[str, int, tuple[str, ...]]]
    riskiest: list[tuple[str, int, tuple[str, ...]]]
    set_aside: list[tuple[str, int, str]]


class Retiring(BaseModel, frozen=True):
    sentences: list[str]  # of the text, each of which can be retired by itself
    others: list[str]


class Problems(BaseModel, frozen=True):
    problems: list[str]


Result = Taught | Surveyed | Audited | Retiring | Problems


def answer(assistant: "Assistant", inbox: Inbox, request: Question) -> Result | list[Review]:
    """Return the result or, if many reviews must be read first, those reviews."""
    database, app = inbox.database, request.app_in(inbox)
    match request:
        case TaughtRequest():
            issues = database.issues.of(app)
            return Taught(
                issues=issues,
                to_review=[issue.name for issue in issues if issue.needs_review],
                answers=database.answers.of(app),
                articles=[a.model_copy(update={"passages": ()}) for a in database.articles.of(app)],
                retired=database.answers.retired(app),
                kept=database.answers.kept(app),
            )
        case SurveyRequest():
            issue = inbox.issues.preview(app, request.change)
            since = start_of(request.since) if request.since else None
            unread = assistant.not_read(searched(issue, inbox.stored(app), since))
            if len(unread) > READ_AT_ONCE:
                return unread
            findings = survey(assistant, inbox, app, issue, since)
            return Surveyed(
                issue=issue,
                findings=list(map(Found.of, findings[:LISTED])),
                total=len(findings),
                doubtful=[each.report.review.key for each in doubtful(findings[:LISTED], issue)],
            )
        case AuditRequest():
            audit = assistant.audit(app, inbox.waiting(app))
            return Audited(
                most_offered=list(audit.most_offered(AUDITED)),
                riskiest=list(audit.riskiest(AUDITED)),
                set_aside=list(assistant.set_aside(app)[:LISTED]),
            )
        case WouldRetire():
            sentences = [sentence.text for sentence in split(request.text)]
            return Retiring(sentences=sentences, others=assistant.would_retire(app, request.text))


def teach(inbox: Inbox, app: str, request: Lesson) -> Problems | Profile | None:
    """Change the database. This needs no model."""
    match request:
        case ChangeIssue():
            reviews = [inbox.numbered(app, key) for key in request.follow_up]
            inbox.change_issue(app, request.change, reviews)
        case SaveAnswer():
            inbox.answers.save(app, [request.answer])
        case AddArticles():
            return Problems(
                problems=inbox.knowledge.add_sent(app, request.name, request.text.encode())
            )
        case Remove(kind="issue"):
            inbox.issues.remove(app, request.name)
        case Remove(kind="answer"):
            inbox.answers.remove(app, int(request.name) if request.name.isdecimal() else 0)
        case Remove():
            inbox.knowledge.remove(app, request.name)
        case ChangeSentence(type="unretire"):
            inbox.sentences.unretire(app, request.text)
        case ChangeSentence(type="unkeep"):
            inbox.sentences.unkeep(app, request.text)
        case ChangeSentence():
            inbox.sentences.keep(app, request.text, request.wording)
        case ChangeTopic(type="rename_topic"):
            inbox.topics.rename(app, request.topic, request.name or "")
        case ChangeTopic():
            inbox.topics.merge(app, [request.topic], request.name)
        case ChangeProfile():
            change_profile(inbox.database, app, request.changes)
            inbox.database.join_apps()
            return inbox.database.profiles.get(app)
        case Correct():
            _correct(inbox, app, request)
    return None


def _correct(inbox: Inbox, app: str, request: Correct) -> None:
    review = replace(inbox.numbered(app, request.key), reply=Reply(request.reply))
    if request.type == "keep_reply":
        inbox.keep_reply(review)
    else:
        inbox.correct(review, request.text and request.text.strip())
