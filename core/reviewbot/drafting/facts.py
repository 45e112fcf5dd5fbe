"""Keeps the contacts in past replies up to date with the profile."""

import re

from reviewbot.profile import Rules
from reviewbot.text.contacts import CONTACT, contact_key, contacts_in


class Contacts:
    def __init__(self, rules: Rules) -> None:
        self.named = rules.profile.contacts
        # A contact can also be named by the address that it replaces.
        names = {name: name for name in self.named if CONTACT.fullmatch(name)}
        self.successors = {
            contact_key(old): self.named.get(name, "")
            for old, name in (rules.former_contacts | names).items()
        }
        for value in self.named.values():
            self.successors.pop(contact_key(value), None)

    def cleared_in(self, text: str) -> bool:
        return any(self.successors.get(contact_key(found)) == "" for found in contacts_in(text))

    def current(self, text: str) -> str:
        def successor(found: re.Match[str]) -> str:
            return self.successors.get(contact_key(found[0])) or found[0]

        return CONTACT.sub(successor, text) if self.successors else text

    def first_of(self, *names: str) -> str:
        return next(filter(None, map(self.named.get, names)), "")
