"""What a person's approval lifts: the findings that they were shown, and no others."""

import hashlib
from collections.abc import Collection

from kgbot.gate.decision import Decision
from kgbot.gate.tables import NEVER_PUBLISHED

NEVER_LIFTED = NEVER_PUBLISHED | {"base"}


def finding_key(rule: str, path: str, message: str) -> str:
    """Without its line, which moves when the change is replayed on another base."""
    return hashlib.sha256(ascii((rule, path, message)).encode()).hexdigest()


def still_holding(decision: Decision, approved: Collection[str]) -> tuple[str, ...]:
    """The rules that hold the change in spite of the approval."""
    return tuple(
        rule.id
        for rule in decision.blocking
        if rule.id in NEVER_LIFTED
        or not rule.findings
        or any(finding_key(rule.id, f.path, f.message) not in approved for f in rule.findings)
    )
