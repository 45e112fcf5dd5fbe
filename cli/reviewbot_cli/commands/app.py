"""`reviewbot app`."""

from typing import Annotated

import typer

from reviewbot.database import Database
from reviewbot.database.joining import Joined
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.teaching.profile import change_profile, contacts_in_use
from reviewbot_cli.options import App
from reviewbot_cli.terminal import count, say, show_fields


def app_(
    app: App = None,
    is_new: Annotated[bool, typer.Option("--new", help="Add the app that --app names.")] = False,
    name: Annotated[str | None, typer.Option(help="The app's name, as replies spell it.")] = None,
    category: Annotated[str | None, typer.Option(help="Its category, such as FINANCE.")] = None,
    description: Annotated[str | None, typer.Option(help="What the app does.")] = None,
    contact: Annotated[
        list[str] | None,
        typer.Option(help="ADDRESS for support, NAME=ADDRESS, OLD=NEW, or NAME= to clear one."),
    ] = None,
    sign_off: Annotated[
        str | None, typer.Option(help="The last words of every draft; '' for none.")
    ] = None,
    package: Annotated[
        str | None, typer.Option(help="Its package name, if that is not its id.")
    ] = None,
    app_store_id: Annotated[str | None, typer.Option(help="Its number in the App Store.")] = None,
    never: Annotated[list[str] | None, typer.Option(help="A phrase never to use.")] = None,
    allow: Annotated[list[str] | None, typer.Option(help="A phrase to take off that list.")] = None,
) -> None:
    """Show or set the app's profile. A change applies to the next draft."""
    with Database() as database:
        if not (app and (package is not None or app_store_id is not None)):  # may correct them
            app = _after(join_apps(database), app)
        app = _new_app(database, app) if is_new else _find_app(database, app, app_store_id)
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
            changes["contacts"] = _changed(contacts_in_use(database, app), contact)
        change_profile(database, app, changes)
        if is_new:
            database.profiles.set(app, database.profiles.get(app))
        app = _after(join_apps(database), app) or app
        fields = database.profiles.get(app).model_dump()
        show_fields({"app": app} | fields | {"file": database.profiles.path(app)})


def join_apps(database: Database) -> list[Joined]:
    """Join the apps that a profile shows to be one, and say so."""
    joined = database.join_apps()
    for each in joined:
        say(
            f"{each.app} and {each.into} are one app, now called {each.into}. "
            f"It took {count(each.reviews, 'review')}, of which it had {each.shared:,} already. "
            f"The database as it was before is in {each.snapshot}"
        )
        if versions.latest(database.home, each.app):
            say(
                f"The model of {each.app} is no longer used. "
                f"Run: reviewbot finetune --app {each.into}"
            )
    return joined


def _after(joined: list[Joined], app: str | None) -> str | None:
    """Return the id that the app has after these joins."""
    for each in joined:
        app = each.into if app == each.app else app
    return app


def _new_app(database: Database, app: str | None) -> str:
    if not app:
        raise ReviewbotError("Give the new app's id with --app, such as com.example.yours.")
    if (owner := database.app_for(app)) != app:
        raise ReviewbotError(f"{app} belongs to {owner} already.")
    database.claim_early_settings(app)
    return app


def _find_app(database: Database, app: str | None, app_store_id: str | None) -> str:
    """Find the app. One that has only its App Store id may now be called by its package."""
    names = database.app_names()
    if app and "." in app and app_store_id in names.ids and not names.containing(app):
        return app
    return names.existing(app)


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
