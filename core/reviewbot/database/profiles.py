"""Each app's profile: a file to edit by hand, and the values that it has had."""

import sqlite3
from pathlib import Path

from reviewbot.database import statements
from reviewbot.database.answers import Answers
from reviewbot.database.issues import Issues
from reviewbot.database.queries import ADD_APP
from reviewbot.files import read_toml, slug, write_toml
from reviewbot.profile import Profile, Reach, Rules, Statement

HEADING = """\
# Edit this by hand, or with `reviewbot app`. Changes apply to the next draft.
# A changed contact replaces the old one in every draft.
# If a contact is empty, sentences that use it are left out.

"""

Value = tuple[str, str, str]  # a field, the contact's name, and the text


def names_of(connection: sqlite3.Connection, app: str) -> list[str]:
    """Return the app's id, and then each other name that its reviews may have had."""
    query = "SELECT DISTINCT value FROM former WHERE app = ?1 AND field = 'app' AND value != ?1"
    return [app, *(name for (name,) in connection.execute(query, (app,)))]


class Profiles:
    def __init__(self, connection: sqlite3.Connection, home: Path) -> None:
        self.connection, self.folder = connection, home / "profiles"

    def path(self, app: str) -> Path:
        return self.folder / f"{slug(app)}.toml"

    def get(self, app: str) -> Profile:
        return read_toml(Profile, self.path(app))

    def set(self, app: str, profile: Profile) -> None:
        self.connection.execute(ADD_APP, (app,))
        self.remember(app)
        write_toml(profile, self.path(app), HEADING)
        self.remember(app)

    def rules(self, app: str) -> Rules:
        profile = self.get(app)
        values = dict.fromkeys([*self._remembered(app), *_values(profile)])
        answers, stated = Answers(self.connection), self.statements(app)
        retired = answers.retired(app)
        return Rules(
            profile=profile,
            former_contacts={text: name for field, name, text in values if field == "contact"},
            former_sign_offs=tuple(text for field, _, text in values if field == "sign_off"),
            retired=tuple(retired),
            reach={text: reach for text, reach in retired.items() if reach is not Reach.WORDS},
            kept=answers.kept(app),
            # Left out while none matters, since any change to the rules reads the history again.
            statements=stated if any(each.fate or each.limited for each in stated) else (),
        )

    def statements(self, app: str) -> tuple[Statement, ...]:
        return statements.with_fates(
            statements.recorded(self.connection, app),
            Answers(self.connection).of(app),
            Issues(self.connection).of(app),
        )

    def remember(self, app: str, contacts: dict[str, str] | None = None) -> None:
        """Record the present contacts, sign-off and store ids, to know them once they change.

        `contacts` adds others, each with the name that it had.
        """
        others = [("contact", name, text) for text, name in (contacts or {}).items()]
        known = self._remembered(app)
        query = "INSERT OR IGNORE INTO former SELECT app, ?, ?, ? FROM apps WHERE app = ?"
        for value in (*_values(self.get(app)), *others):
            if value not in known:
                self.connection.execute(query, (*value, app))

    def remember_joined(self, app: str, old_id: str) -> None:
        """Record the id of an app that was joined into this one."""
        query = "INSERT OR IGNORE INTO former VALUES (?, 'app', 'joined', ?)"
        self.connection.execute(query, (app, old_id))

    def joined(self) -> dict[str, str]:
        """Map the id of each app that was joined into another to that other's."""
        query = "SELECT value, app FROM former WHERE field = 'app' AND name = 'joined'"
        return dict(self.connection.execute(query))

    def is_set(self, app: str) -> bool:
        return self.get(app) != Profile()

    def unlearn(self, app: str, before: str, after: str) -> None:
        """Clear what the app's replies had `before` an import was undone, and not `after`."""
        profile = self.get(app)

        def stays(value: str | None) -> bool:
            return not value or value in after or value not in before

        kept = {
            "name": profile.name if stays(profile.name) else "",
            "sign_off": profile.sign_off if stays(profile.sign_off) else None,
            "contacts": {name: value for name, value in profile.contacts.items() if stays(value)},
        }
        if (left := profile.model_copy(update=kept)) != profile:
            write_toml(left, self.path(app), HEADING)
        for field, _, text in self._remembered(app):
            if field != "app" and not stays(text):
                self.connection.execute(
                    "DELETE FROM former WHERE app = ? AND value = ?", (app, text)
                )

    def _remembered(self, app: str) -> list[Value]:
        query = "SELECT field, name, value FROM former WHERE app = ? ORDER BY rowid"
        return self.connection.execute(query, (app,)).fetchall()


def _values(profile: Profile) -> list[Value]:
    values = [("contact", name, text) for name, text in profile.contacts.items()]
    values.append(("sign_off", "", profile.sign_off or ""))
    values += [("app", "", name) for name in (profile.package, profile.app_store_id)]
    return [value for value in values if value[2]]
