"""What the contract suite needs from a forge: a repository on it, and people who act there."""

import subprocess
from dataclasses import dataclass
from typing import Protocol

OPERATOR, BOT, READER = "operator", "bot", "reader"
"""The repository's owner, kgbot's account (write access, no administrator) and one that reads."""


@dataclass
class Seen:
    """A pull request as a person finds it on the forge."""

    number: int
    state: str
    """open, merged or closed"""
    branch: str
    title: str
    body: str
    labels: set[str]
    comments: int


class Site(Protocol):
    """One private repository, empty at first, whose default branch is main."""

    kind: str
    """The value of `forge` in the config."""
    url: str
    """For git over HTTP, with no credentials in it."""
    tokens: dict[str, str]
    """By account."""

    def pulls(self) -> list[Seen]:
        """In every state, oldest first."""

    def gate_status(self, commit: str) -> str | None:
        """The latest kgbot/gate status: success or failure."""

    def close(self, number: int) -> None: ...

    def press_merge(self, number: int, squash: bool = False) -> None:
        """The operator's merge button. Fails if the forge finds it not mergeable."""

    def request_changes(self, number: int, text: str, by: str = OPERATOR) -> None: ...

    def comment(self, number: int, text: str, by: str = OPERATOR) -> None: ...

    def edit(self, number: int, body: str, label: str) -> None:
        """The operator replaces the description, and adds a label."""

    def protect(self, check: str | None = None, approvals: int = 0, exact: bool = True) -> None:
        """Only the operator may push to main. The bot may merge.

        `exact` turns on the setting under which the forge merges only onto the base that was
        checked: fast-forward only, or branches that must be up to date.
        """

    def report(self, commit: str, check: str, state: str) -> None:
        """CI reports success, failure or pending."""

    def approve(self, number: int) -> None: ...


def with_token(url: str, token: str) -> str:
    return url.replace("://", f"://oauth2:{token}@")


def run(*command, **options) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
