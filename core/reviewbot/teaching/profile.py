"""Changes an app's profile."""

from collections.abc import Mapping

from reviewbot.database import Database
from reviewbot.files import checked
from reviewbot.profile import Profile


def contacts_in_use(database: Database, app: str) -> dict[str, str]:
    """Return the profile's contacts, with those that only the past replies have."""
    from reviewbot.drafting.voice import Voice, filled_profile  # slow to import

    return filled_profile(Voice(database.history(app).recent(), None)).contacts


def change_profile(database: Database, app: str, changes: Mapping[str, object]) -> None:
    """Set some fields. A contact then replaces the one that had its name."""
    saved = old = database.profiles.get(app)
    if "contacts" in changes:
        old = old.model_copy(update={"contacts": contacts_in_use(database, app)})
    new = checked(Profile, old.model_dump() | dict(changes), "the profile")
    if (new.package, new.app_store_id) != (old.package, old.app_store_id):
        database.app_names().with_profile(app, new).check(app)
    if new != saved or new != old:
        database.profiles.set(app, old)  # so that it knows the contacts that are replaced
        database.profiles.set(app, new)
