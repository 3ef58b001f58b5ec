"""What kgbot needs from the place where pull requests live."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol

from kgbot.errors import KgbotError


class PullState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"
    """By a person, which rejects its source."""
    WITHDRAWN = "withdrawn"
    """By kgbot, because that version of its source is gone."""


@dataclass(frozen=True)
class Proposal:
    """One commit for one version of one source."""

    branch: str
    base: str
    head: str
    source: str
    source_hash: str
    title: str
    description: str
    reason: str
    """Why it is held. Empty once the gate has passed it."""
    conflict: str = ""
    """The ID of the conflict that it records. If it has one, it is no ingest of its source."""


@dataclass(frozen=True)
class PullRequest:
    number: int
    state: PullState
    target: str
    """The base branch."""
    proposal: Proposal
    version: Literal[1] = 1


class BaseMoved(KgbotError):
    """The base is no longer the commit that the change was checked on."""


class MustWait(KgbotError):
    """Merging now would disturb somebody's work. A later run finishes the merge."""


class Forge(Protocol):
    def tip(self) -> str:
        """The base branch's commit."""

    def pull_requests(self) -> list[PullRequest]:
        """Those for the base branch, oldest first, as they stand now that people have acted."""

    def branch_head(self, branch: str) -> str | None: ...

    def is_in_use(self, pull: PullRequest) -> bool:
        """Whether a person has pushed to its branch or is working on it."""

    def propose(
        self,
        proposal: Proposal,
        replacing: PullRequest | None,
        records: Mapping[str, object | None],
    ) -> PullRequest:
        """Opens a pull request, or moves one to a new commit, and keeps `records` with it."""

    def merge(self, pull: PullRequest) -> PullRequest:
        """Fast-forwards the base to that very commit, or raises `BaseMoved` or `MustWait`."""

    def finish(self, pull: PullRequest, state: PullState) -> PullRequest:
        """Records how it ended, and deletes its branch unless that is in use."""

    def settle(self) -> None:
        """Finishes the books on whatever was merged or closed since the last run."""
