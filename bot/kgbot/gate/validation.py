"""The `validation` rule: the genome's own script passed, or it has none."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy


def script_passed(facts: Facts, policy: Policy) -> Iterator[Finding]:
    validation = facts.validation
    if validation is None:
        yield Finding("", "The genome's validation script was not run. Gate the change again.")
    elif validation.script and not validation.passed:
        yield Finding(validation.script, validation.detail or "The script failed.")


CHECKS = (script_passed,)
