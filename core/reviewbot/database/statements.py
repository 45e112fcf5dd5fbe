"""Every text that a saved answer or a known issue has had, and what became of it."""

import sqlite3
from collections.abc import Sequence

from reviewbot.issues import Issue
from reviewbot.profile import Answer, Statement


def record(
    connection: sqlite3.Connection, app: str, source: str, text: str, inherited: Sequence[str] = ()
) -> None:
    query = "INSERT OR IGNORE INTO statements VALUES (?, ?, ?, ?)"
    connection.execute(query, (app, source, text, "\n".join(inherited)))


def recorded(connection: sqlite3.Connection, app: str) -> list[Statement]:
    query = "SELECT source, text, inherited FROM statements WHERE app = ? ORDER BY rowid"
    return [
        Statement(source=source, text=text, inherited=tuple(inherited.splitlines()))
        for source, text, inherited in connection.execute(query, (app,))
    ]


def forget(connection: sqlite3.Connection, app: str, statement: Statement) -> None:
    query = "DELETE FROM statements WHERE app = ? AND source = ? AND text = ?"
    connection.execute(query, (app, statement.source, statement.text))


def with_fates(
    past: Sequence[Statement], answers: Sequence[Answer], issues: Sequence[Issue]
) -> tuple[Statement, ...]:
    """Add today's texts to the recorded ones, and say of each whether it still holds."""
    fates = dict.fromkeys([a.label for a in answers] + [i.label for i in issues], "was changed")
    today: dict[tuple[str, str], dict[str, object]] = {}
    for answer in answers:
        fate = f"expired on {answer.until}" if answer.expired else ""
        today[answer.label, answer.text] = {"fate": fate, "limited": bool(answer.versions)}
    for issue in issues:
        for texts in issue.replies.values():
            today |= {
                (issue.label, text): {"fate": f"was marked as {issue.status}"} for text in texts
            }
        today |= {(issue.label, text): {"limited": True} for text in issue.current_replies}
    found = {key: Statement(source=key[0], text=key[1]) for key in today}
    found |= {(each.source, each.text): each for each in past}
    fates |= {each.source: "was changed or removed" for each in past if each.is_from_article}
    return tuple(
        each.model_copy(update=today.get(key, {"fate": fates.get(each.source, "was removed")}))
        for key, each in found.items()
    )
