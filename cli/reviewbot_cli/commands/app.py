"""`reviewbot app`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.files import checked
from reviewbot.profile import Profile
from reviewbot_cli.options import App
from reviewbot_cli.terminal import show_fields


def app_(
    app: App = None,
    name: Annotated[str | None, typer.Option(help="The app's name, as replies spell it.")] = None,
    category: Annotated[str | None, typer.Option(help="Its category, such as FINANCE.")] = None,
    description: Annotated[str | None, typer.Option(help="What the app does.")] = None,
    contact: Annotated[
        list[str] | None,
        typer.Option(help="ADDRESS for support, NAME=ADDRESS, OLD=NEW, or NAME= to clear one."),
    ] = None,
    sign_off: Annotated[str | None, typer.Option(help="Ends every draft; '' for none.")] = None,
    package: Annotated[str | None, typer.Option(help="On Play, if it is not the app's id.")] = None,
    app_store_id: Annotated[str | None, typer.Option(help="Its number, for `sync`.")] = None,
    never: Annotated[list[str] | None, typer.Option(help="A phrase never to use.")] = None,
    allow: Annotated[list[str] | None, typer.Option(help="Takes a phrase off that list.")] = None,
) -> None:
    """Show or set the app's profile. A change applies to the next draft."""
    with Database() as database:
        app = database.known_app(app)
        old = database.profiles.get(app)
        if unknown := set(allow or ()) - set(old.never):
            raise ReviewbotError(f"{min(unknown)!r} is not among the phrases never to use.")
        given = {
            "name": name,
            "category": category,
            "description": description,
            "package": package,
            "app_store_id": app_store_id,
        }
        changes: dict[str, object] = {k: v for k, v in given.items() if v is not None}
        changes["never"] = [
            p for p in dict.fromkeys([*old.never, *(never or ())]) if p not in (allow or ())
        ]
        if sign_off is not None:
            changes["sign_off"] = sign_off.replace("\\n", "\n")
        if contact:
            old = old.model_copy(update={"contacts": _contacts_in_use(database, app)})
            changes["contacts"] = _changed(old.contacts, contact)
        new = checked(Profile, old.model_dump() | changes, "the profile")
        if new != old or contact:
            database.profiles.set(app, old)  # so that it knows the contacts that are replaced
            database.profiles.set(app, new)
        show_fields({"app": app} | new.model_dump() | {"file": database.profiles.path(app)})


def _contacts_in_use(database: Database, app: str) -> dict[str, str]:
    from reviewbot.drafting.voice import Voice, filled_profile

    return filled_profile(Voice(database.history(app).recent())).contacts


def _changed(contacts: dict[str, str], changes: list[str]) -> dict[str, str]:
    from reviewbot.text.contacts import CONTACT, contact_key

    contacts = dict(contacts)
    for change in changes:
        name, equals, value = change.strip().partition("=")
        if not equals or (
            "?" in name and CONTACT.fullmatch(change.strip()) and "=http" not in change
        ):
            name, value = "support", change
        names = [
            n for n, held in contacts.items() if held and contact_key(held) == contact_key(name)
        ]
        contacts.update(dict.fromkeys(names or [name.strip()], value))
    return contacts
