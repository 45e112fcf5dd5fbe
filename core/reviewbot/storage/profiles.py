"""Each app's profile: a file to edit by hand, and the values that it has held."""

import sqlite3
from pathlib import Path

from reviewbot.documents import read_document, write_document
from reviewbot.files import slug
from reviewbot.profile import Profile, Rules

HEADING = """\
# Edit this by hand, or with `reviewbot app`. Changes apply to the next draft.
# A changed contact replaces the old one in every draft. An empty one costs its sentence.

"""


class Profiles:
    def __init__(self, db: sqlite3.Connection, home: Path) -> None:
        self.db, self.folder = db, home / "profiles"

    def path(self, app: str) -> Path:
        return self.folder / f"{slug(app)}.toml"

    def get(self, app: str) -> Profile:
        return read_document(Profile, self.path(app))

    def set(self, app: str, profile: Profile) -> None:
        self.db.execute("INSERT OR IGNORE INTO apps (app) VALUES (?)", (app,))
        self.rules(app)  # remembers the values that are about to go
        write_document(profile, self.path(app), HEADING)
        self.rules(app)

    def rules(self, app: str) -> Rules:
        """Past replies hold whatever the profile once did, so each value it shows is remembered."""
        profile = self.get(app)
        query = "SELECT field, name, value FROM former WHERE app = ? ORDER BY rowid"
        former = self.db.execute(query, (app,)).fetchall()
        held = [("contact", *contact) for contact in profile.contacts.items()]
        held.append(("sign_off", "", profile.sign_off or ""))
        for row in held:
            if row[2] and row not in former:
                self.db.execute(
                    "INSERT OR IGNORE INTO former SELECT app, ?, ?, ? FROM apps WHERE app = ?",
                    (*row, app),
                )
                former.append(row)
        retired = self.db.execute("SELECT text FROM retired WHERE app = ? ORDER BY rowid", (app,))
        return Rules(
            profile=profile,
            former_contacts={value: name for field, name, value in former if field == "contact"},
            former_sign_offs=tuple(value for field, _, value in former if field == "sign_off"),
            retired=tuple(text for (text,) in retired),
        )

    def is_set(self, app: str) -> bool:
        return self.get(app) != Profile()

    def unlearn(self, app: str, before: str, after: str) -> None:
        """Unsets what the app's replies held `before` and no longer do, being another app's."""
        profile = self.get(app)

        def stays(value: str | None) -> bool:
            return not value or value in after or value not in before

        gone = {
            "name": profile.name if stays(profile.name) else "",
            "sign_off": profile.sign_off if stays(profile.sign_off) else None,
            "contacts": {name: value for name, value in profile.contacts.items() if stays(value)},
        }
        if (left := profile.model_copy(update=gone)) != profile:
            write_document(left, self.path(app), HEADING)
        for (value,) in self.db.execute(
            "SELECT value FROM former WHERE app = ?", (app,)
        ).fetchall():
            if not stays(value):
                self.db.execute("DELETE FROM former WHERE app = ? AND value = ?", (app, value))
