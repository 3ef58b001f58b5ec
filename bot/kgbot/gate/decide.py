"""The decision: merge only on a positive pass from every rule."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from kgbot.gate.decision import Action, Decision, Finding, RuleResult, Status
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.gate.tables import NEVER_PUBLISHED, RULES, TABLES, DoesNotApply
from kgbot.wiki.changes import ChangeKind

__all__ = ["NEVER_PUBLISHED", "decide"]

Limit = Callable[[], AbstractContextManager[object]]
"""Raises `TimeoutError` in or after work that takes too long. The clock is the caller's."""


def decide(facts: Facts, policy: Policy, limit: Limit = nullcontext) -> Decision:
    try:
        with limit():
            kind = facts.kind
    except Exception as error:
        return Decision(Action.HOLD, ChangeKind.OTHER, tuple(_broken(r, error) for r in RULES))
    results = tuple(_apply(rule, facts, policy, limit) for rule in RULES)
    passed = all(result.status is Status.PASS for result in results)
    return Decision(Action.MERGE if passed else Action.HOLD, kind, results)


def _apply(rule: str, facts: Facts, policy: Policy, limit: Limit) -> RuleResult:
    checks = TABLES.get(facts.kind, {}).get(rule)
    if rule == "coverage" and facts.account is None and isinstance(checks, tuple) and checks:
        checks = DoesNotApply("kgbot did not write this change.")
    if isinstance(checks, DoesNotApply):
        return RuleResult(rule, Status.PASS, exemption=checks.because)
    if not checks:
        return _error(rule, "The rule is missing.")
    try:
        with limit():
            findings = tuple(finding for check in checks for finding in check(facts, policy))
    except Exception as error:
        return _broken(rule, error)
    return RuleResult(rule, Status.FAIL if findings else Status.PASS, findings)


def _broken(rule: str, error: Exception) -> RuleResult:
    if isinstance(error, TimeoutError):
        return _error(rule, "The rule ran out of time.")
    return _error(rule, f"The rule crashed with {type(error).__name__}.")


def _error(rule: str, what: str) -> RuleResult:
    return RuleResult(rule, Status.ERROR, (Finding("", f"{what} Review the change yourself."),))
