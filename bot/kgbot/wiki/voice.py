"""Who said a sentence, in a source that has several voices, and how a page words that."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from kgbot.wiki.markup import fold, visible

MAX_SPEAKER = 60


class Role(StrEnum):
    """Each value is how a footnote and a credit begin."""

    USER = "said by the user"
    PERSON = "said by an unnamed speaker"
    MODEL = "written by a model"
    BOT = "written by a bot"
    QUOTED = "quoted in a message"
    """Set off as somebody else's words, perhaps to refute them. The name is the quoter's."""


_NOT_IN_NAME = re.compile(r"[^\w .'’&@-]|_")
_LABEL = re.compile(
    rf"(?P<role>{'|'.join(Role)}|said by(?= “))(?: “(?P<name>[^“”]+)”| \((?P<maker>[^()]+)\))?"
    r"(?: on (?P<date>\d{4}-\d\d-\d\d))?"
)


@dataclass(frozen=True)
class Voice:
    """The role comes from a source's structure, never from its words or from a name."""

    role: Role
    name: str = ""
    date: str = ""

    @classmethod
    def named(cls, role: Role, name: str, date: str = "") -> Self:
        """A name is a source's text, so it loses every sign that could pass for kgbot's own."""
        return cls(role, fold(_NOT_IN_NAME.sub(" ", visible(name))[:MAX_SPEAKER]), date)

    @classmethod
    def parse(cls, label: str) -> Self | None:
        match = _LABEL.fullmatch(label)
        if match is None:
            return None
        role = Role.PERSON if match["role"] == "said by" else Role(match["role"])
        return cls(role, match["name"] or match["maker"] or "", match["date"] or "")

    @property
    def is_machine(self) -> bool:
        return self.role in (Role.MODEL, Role.BOT)

    @property
    def quoting(self) -> Self:
        """For what it sets off as somebody else's words. A machine's stay a machine's."""
        return self if self.is_machine else replace(self, role=Role.QUOTED)

    @property
    def label(self) -> str:
        """A person's name is in quotation marks, so that one called "the user" is not the user."""
        who = self.role.value
        if self.name:
            who = f"said by “{self.name}”" if self.role is Role.PERSON else f"{who} ({self.name})"
        return f"{who} on {self.date}" if self.date else who
