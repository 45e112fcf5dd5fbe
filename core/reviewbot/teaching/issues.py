"""Declares known issues, and changes them."""

from collections import Counter
from collections.abc import Callable

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.issues import Issue, IssueChange, Mark, State, version_parts
from reviewbot.reviews import Review, now
from reviewbot.teaching.teacher import Changing, Teacher, check_examples, check_name
from reviewbot.text.language import language_of, name_of


class KnownIssues(Teacher):
    """`numbered` finds an app's review by its key."""

    def __init__(
        self, database: Database, changing: Changing, numbered: Callable[[str, int], Review]
    ) -> None:
        super().__init__(database, changing)
        self.numbered = numbered

    def preview(self, app: str, change: IssueChange) -> Issue:
        """Return the issue as the change would leave it, or refuse the change."""
        old = self._new(app, change) if change.new else self.database.issues.get(app, change.name)
        if change.was not in (None, old.state):
            raise ReviewbotError(f'"{old.name}" is {old.status} now. Look at it again.')
        issue = self._marked(app, _moved(old, change), change)
        if change.new or change.like:
            check_examples(issue.like)
        if change.new or change.say or change.state:
            self._check_replies(app, issue)
        return issue

    def apply(self, app: str, change: IssueChange) -> Issue:
        with self.changing(app):
            issue = self.preview(app, change)
            self.database.issues.save(app, issue)
            if change.say:
                self._record(app, [(issue.label, text) for text in issue.current_replies])
        return issue

    def remove(self, app: str, name: str) -> str:
        """Return the path of the snapshot that still has it."""
        issue = self.database.issues.get(app, name)
        before = self.database.snapshot("removal")
        with self.changing(app):
            self.database.issues.remove(app, issue.name)
        return str(before)

    def _new(self, app: str, change: IssueChange) -> Issue:
        name = check_name(change.name, "An issue")
        if self.database.issues.find(app, name):
            raise ReviewbotError(
                f'There is a known issue "{name}" already. `reviewbot issues edit` changes it.'
            )
        return Issue(name=name, like=(), replies={})

    def _marked(self, app: str, issue: Issue, change: IssueChange) -> Issue:
        marks = list(issue.marks)
        for key, reports in change.marks.items():
            review = self.numbered(app, key)
            marks = [mark for mark in marks if not mark.is_about(review)]
            if reports is not None:
                marks.append(Mark(text=review.clipped, author=review.author, reports=reports))
        return issue.model_copy(update={"marks": tuple(marks)})

    def _check_replies(self, app: str, issue: Issue) -> None:
        texts = issue.current_replies
        if not texts and issue.state is not State.CLOSED:
            raise ReviewbotError(f"Give --say, the reply for when the issue is {issue.state}.")
        if issue.fixed_in and not version_parts(issue.fixed_in):
            raise ReviewbotError(f"{issue.fixed_in} is not a version. Write it as in 4.3.")
        self._check(app, texts, "issue", issue.store.limit if issue.store else 0)
        for language, count in Counter(map(language_of, texts)).items():
            if count > 1:
                raise ReviewbotError(
                    f"Two replies are in {name_of(language)}. Give one --say for each language."
                )


def _moved(issue: Issue, change: IssueChange) -> Issue:
    """Apply all but the marks. With nothing new to say, a state has its earlier reply."""
    state = change.state or issue.state
    given = change.model_dump(include={"store", "versions"}, exclude_unset=True)
    changes: dict[str, object] = {**given, "state": state, "like": tuple(change.like or issue.like)}
    if change.state or change.say:
        changes["confirmed_at"] = now()
    if state is not issue.state:
        changes["state_at"] = now()
    if state is State.FIXED and change.fixed_in not in (None, issue.fixed_in):
        if not change.say:  # the earlier reply may name the earlier version
            raise ReviewbotError("Give --say, the reply for those whom this version helps.")
        changes |= {"fixed_in": change.fixed_in, "state_at": now()}
    if change.say:
        changes["replies"] = issue.replies | {state: tuple(map(str.strip, change.say))}
    return issue.model_copy(update=changes)
