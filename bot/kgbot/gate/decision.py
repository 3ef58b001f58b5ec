"""What the gate answers."""

from dataclasses import dataclass
from enum import StrEnum

from kgbot.wiki.changes import ChangeKind


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"


class Action(StrEnum):
    MERGE = "merge"
    HOLD = "hold"


@dataclass(frozen=True)
class Finding:
    path: str
    message: str
    """What is wrong, and what to do about it."""
    line: int | None = None

    def __str__(self) -> str:
        place = self.path + (f":{self.line}" if self.line else "")
        return f"{place}: {self.message}" if place else self.message


@dataclass(frozen=True)
class RuleResult:
    id: str
    status: Status
    findings: tuple[Finding, ...] = ()
    exemption: str = ""
    """Why the rule does not apply to this change, if it does not."""


@dataclass(frozen=True)
class Decision:
    decision: Action
    kind: ChangeKind
    rules: tuple[RuleResult, ...]

    @property
    def blocking(self) -> tuple[RuleResult, ...]:
        return tuple(rule for rule in self.rules if rule.status is not Status.PASS)

    @property
    def reason(self) -> str:
        """Every rule that did not pass, and the first finding. Empty for a merge."""
        if not self.blocking:
            return ""
        return f"{', '.join(rule.id for rule in self.blocking)}: {self.blocking[0].findings[0]}"


def excerpt(text: str, limit: int = 160) -> str:
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= limit else f'"{line[:limit]}…"'
