"""What several commands tell a person unasked: alerts, old known issues, and a sync that is due."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewbot.database import Database
from reviewbot.database.syncs import PLAY_LISTS, play_deadline
from reviewbot.reviews import DAY, day_of, now
from reviewbot_cli.terminal import progress_bars, say

if TYPE_CHECKING:
    from reviewbot.assistant import Assistant
    from reviewbot.reporting.catalogue import Catalogue

WARN_AHEAD = 3 * DAY


def catalogue_of(database: Database, app: str, assistant: "Assistant | None" = None) -> "Catalogue":
    from reviewbot.assistant import Assistant  # slow to import
    from reviewbot.reporting.catalogue import Catalogue

    with progress_bars() as progress:
        return Catalogue(assistant or Assistant(database), app, progress=progress)


def check_alerts(
    database: Database, apps: Sequence[str], assistant: "Assistant | None" = None
) -> None:
    """Look for alerts among the reviews that are new, and show each current one."""
    for app in apps:
        if database.topics.unchecked(app):
            catalogue_of(database, app, assistant)
    show_alerts(database, apps)


def show_alerts(database: Database, apps: Sequence[str]) -> None:
    for app in apps:
        option = f" --app {shlex.quote(app)}" if len(database.apps()) > 1 else ""
        for alert in database.topics.alerts(app):
            say(f"Alert for {app}: {alert.summary}", "bold red")
            if not database.issues.find(app, alert.name):
                name = shlex.quote(alert.name)
                say(f"To declare it: reviewbot issues add {name} --topic {name}{option} --say TEXT")
        if database.topics.unchecked(app):
            say(f"`reviewbot report{option}` looks for alerts among the newest reviews.", "dim")


def remind(database: Database, apps: Sequence[str]) -> None:
    for app in apps:
        for issue in database.issues.of(app):
            if issue.needs_review:
                say(
                    f'The known issue "{issue.name}" of {app} has been {issue.status} since '
                    f"{day_of(issue.state_at)}. Is its reply still true? "
                    "Use `reviewbot issues confirm`, `fixed` or `close`.",
                    "yellow",
                )
        if (deadline := play_deadline(database.connection, app)) and deadline < now() + WARN_AHEAD:
            when = "now" if deadline < now() + DAY else f"before {day_of(deadline)}"
            say(
                f"Run `reviewbot sync` {when}. Google Play lists only a week of reviews, and {app} "
                f"was last synced on {day_of(deadline - PLAY_LISTS)}. "
                "`reviewbot settings --sync-hours 12` lets the server do it.",
                "yellow",
            )
