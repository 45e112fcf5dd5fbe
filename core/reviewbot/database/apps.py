"""Finds the app that a name means: its id, its profile's name, its package or its App Store id."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from reviewbot.database.profiles import Profiles
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Profile
from reviewbot.reviews import normalised

DEFAULT_APP = "default"  # for reviews that name no app
SHORTEST_SLIP = 3  # letters. Shorter words resemble others by chance.


def package_of(app: str, profile: Profile) -> str:
    return profile.package or (app if "." in app else "")


def app_store_id_of(app: str, profile: Profile) -> str:
    return app if app.isdecimal() else profile.app_store_id


class Apps:
    def __init__(self, ids: Sequence[str], profiles: Profiles) -> None:
        self.ids, self._saved = ids, profiles

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        return {app: self._profile(app) for app in self.ids}

    @cached_property
    def joined(self) -> dict[str, str]:
        return self._saved.joined()

    def owner(self, name: str) -> str | None:
        """Return the app that has exactly this id, package or App Store id, or had the id."""
        if name in self.ids:
            return name
        found = [app for app in self.ids if name and name in self._store_ids(app)]
        if len(found) > 1 and not all(self._agree(*pair) for pair in combinations(found, 2)):
            raise ReviewbotError(_conflict(found, name))
        return found[0] if found else self.joined.get(name)

    def existing(self, wanted: str | None, *, exact: bool = False) -> str:
        """Return the app with this name, or else the only one that has it as a part of a name."""
        if not wanted or not self.ids:
            return wanted or self._only()
        if wanted in self.ids:
            return wanted
        found = [] if exact else self.named(wanted) or self.containing(wanted)
        if not found:
            raise ReviewbotError(f"reviewbot has no app {wanted}. It has: {', '.join(self.ids)}.")
        return self._one(wanted, found)

    def existing_or_new(self, wanted: str | None) -> str:
        """Return an app's id, or `wanted` for a new app. Refuse a name that may be a slip."""
        if not wanted or wanted in self.ids:
            return wanted or self._only()
        if found := self.named(wanted):
            return self._one(wanted, found)
        part = normalised(wanted)
        if "." in part and any(name.startswith(f"{part}.") for name in self._all_names()):
            return wanted  # a whole package, such as com.acme beside com.acme.pro
        word = re.compile(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])")
        if found := [app for app in self.ids if any(map(word.search, self._names(app)))]:
            return self._one(wanted, found)
        if found := [app for app in self.ids if any(_slip(part, n) for n in self._names(app))]:
            raise ReviewbotError(
                f"reviewbot has no app {wanted}. Did you mean {' or '.join(found)}? "
                f"If it is a new app, add it first: reviewbot app --new --app {wanted}"
            )
        return wanted

    def named(self, wanted: str) -> list[str]:
        """List the apps that have this whole name, in any letter case."""
        name = normalised(wanted)
        by_id = [app for app in self.ids if name == normalised(app)]
        return by_id or [app for app in self.ids if name in self._names(app)]

    def containing(self, wanted: str) -> list[str]:
        part = normalised(wanted)
        return [app for app in self.ids if part and any(part in n for n in self._names(app))]

    def with_profile(self, app: str, profile: Profile) -> "Apps":
        """Return the apps as they would be after a change to one profile."""
        changed = Apps(sorted({*self.ids, app}), self._saved)
        changed.profiles[app] = profile
        return changed

    def same_pair(self) -> tuple[str, str] | None:
        """Find two apps that share a package or an App Store id, and differ in neither."""
        return next(((a, b) for a, b, _ in self._sharing() if self._agree(a, b)), None)

    def check(self, app: str | None = None) -> None:
        """Refuse different apps that claim one package or App Store id, if `app` is among them."""
        for one, other, shared in self._sharing():
            if app in (None, one, other) and not self._agree(one, other):
                raise ReviewbotError(_conflict((one, other), shared))

    def _profile(self, app: str) -> Profile:
        try:
            return self._saved.get(app)
        except ReviewbotError:  # a mistake in one app's file must not stop work on the others
            return Profile()

    def _store_ids(self, app: str) -> tuple[str, str]:
        return package_of(app, self.profiles[app]), app_store_id_of(app, self.profiles[app])

    def _sharing(self) -> Iterator[tuple[str, str, str]]:
        for one, other in combinations(self.ids, 2):
            for shared in set(self._store_ids(one)) & set(self._store_ids(other)) - {""}:
                yield one, other, shared

    def _agree(self, one: str, other: str) -> bool:
        pairs = zip(self._store_ids(one), self._store_ids(other), strict=True)
        return all(a == b or not (a and b) for a, b in pairs)

    def _names(self, app: str) -> list[str]:
        old_ids = (old for old, into in self.joined.items() if into == app)
        names = (app, self.profiles[app].name, *self._store_ids(app), *old_ids)
        return [normalised(name) for name in names if name]

    def _all_names(self) -> list[str]:
        return [name for app in self.ids for name in self._names(app)]

    def _only(self) -> str:
        if len(self.ids) > 1:
            raise ReviewbotError(
                f"There are several apps: {', '.join(self.ids)}. Choose one with --app."
            )
        return self.ids[0] if self.ids else DEFAULT_APP

    def _one(self, wanted: str, found: Sequence[str]) -> str:
        if len(found) > 1:
            names = {app: self.profiles[app].name for app in found}
            listed = ", ".join(f"{app} ({name})" if name else app for app, name in names.items())
            raise ReviewbotError(f"{wanted} matches several apps: {listed}. Give more of the name.")
        return found[0]


def _slip(wanted: str, name: str) -> bool:
    """Tell whether `wanted` is the name cut in mid-word, or with one letter wrong."""
    from rapidfuzz.distance import OSA

    if wanted in name:
        return len(wanted) >= SHORTEST_SLIP
    changed = set(re.findall(r"[^\W\d_]+", wanted)) ^ set(re.findall(r"[^\W\d_]+", name))
    return OSA.distance(wanted, name) == 1 and any(len(word) >= SHORTEST_SLIP for word in changed)


def _conflict(apps: Sequence[str], shared: str) -> str:
    return (
        f"{' and '.join(apps)} cannot both have {shared}, since their ids in the other store "
        "differ. Correct that with `reviewbot app --package` or `--app-store-id`."
    )
