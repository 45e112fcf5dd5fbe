"""What the developer says about an app, and has decided about its drafts."""

from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from reviewbot.text.contacts import CONTACT


def _contact(value: str) -> str:
    if value and not CONTACT.fullmatch(value):
        raise ValueError(f"{value!r} is not an email address, a link, a phone number or a handle")
    return value


class Profile(BaseModel):
    """The fields of the profile's file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True
    )

    name: str = ""
    category: Annotated[str, StringConstraints(to_upper=True)] = ""
    description: Annotated[str, StringConstraints(max_length=4000)] = ""
    # None leaves past replies' own sign-offs as they are, and "" takes them off.
    sign_off: Annotated[str, StringConstraints(max_length=100)] | None = None
    never: tuple[Annotated[str, StringConstraints(min_length=1)], ...] = ()
    package: Annotated[str, StringConstraints(pattern=r"^[\w.]*$")] = ""  # if not the app's id
    app_store_id: Annotated[str, StringConstraints(pattern=r"^\d*$")] = ""
    since: date | None = None
    contacts: dict[str, Annotated[str, AfterValidator(_contact)]] = {}


class Rules(BaseModel, frozen=True, defer_build=True):
    """A profile, with what the store remembers beside it."""

    profile: Profile = Field(default_factory=Profile)
    former_contacts: dict[str, str] = {}  # every contact that the profile has held, to its name
    former_sign_offs: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()
