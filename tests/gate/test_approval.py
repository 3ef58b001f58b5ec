from dataclasses import replace

import pytest

from kgbot.gate import reverts
from kgbot.gate.approval import finding_key, still_holding
from kgbot.gate.decide import decide
from kgbot.gate.decision import Action, Decision, Finding, RuleResult, Status
from kgbot.gate.facts import Account
from kgbot.gate.policy import Policy
from kgbot.gate.tables import RULES
from kgbot.wiki.changes import ChangeKind
from tests.support.gate import BASE, HEAD, facts_for, places
from tests.support.safety import PAGE, facts_of

FINDING = Finding(PAGE, "It is wrong.", 3)


def holding(rule, *findings, status=Status.FAIL):
    results = RuleResult("log", Status.PASS), RuleResult(rule, status, findings)
    return Decision(Action.HOLD, ChangeKind.INGEST, results)


@pytest.mark.parametrize("rule", RULES)
def test_an_approval_lifts_every_rule_but_four(rule):
    held = still_holding(holding(rule, FINDING), [finding_key(rule, PAGE, "It is wrong.")])
    assert held == ((rule,) if rule in ("base", "paths", "privacy", "secrets") else ())


def test_a_finding_stays_approved_on_another_line_and_nowhere_else():
    approved = [finding_key("review", PAGE, "It is wrong.")]
    assert still_holding(holding("review", replace(FINDING, line=9)), approved) == ()
    assert still_holding(holding("support", FINDING), approved) == ("support",)
    for other in (replace(FINDING, path="wiki/other.md"), replace(FINDING, message="So is this.")):
        assert still_holding(holding("review", FINDING, other), approved) == ("review",)


def test_a_rule_that_fails_without_a_word_is_not_lifted():
    assert still_holding(holding("review", status=Status.ERROR), []) == ("review",)


def test_a_revert_is_always_held_and_takes_nothing_of_a_persons():
    before = {PAGE: "# Tank\n\nMine.\n\nAlso mine.\n"}
    facts = facts_of({PAGE: "# Tank\n\n## Moved\n\nMine.\n"}, before, account=Account(undoes=True))
    decision = decide(facts, Policy.model_construct())
    results = {rule.id: rule for rule in decision.rules}
    assert (decision.kind, results["policy"].status) == (ChangeKind.REVERT, Status.FAIL)
    (finding,) = results["preservation"].findings
    assert (finding.path, finding.line, "Also mine." in finding.message) == (PAGE, 5, True)
    exempt = {rule.id for rule in decision.rules if rule.exemption}
    assert exempt == {
        "log",
        "schema",
        "links",
        "citations",
        "conflicts",
        "review",
        "support",
        "coverage",
    }
    assert results["paths"].status is Status.PASS and list(reverts.a_person_confirms(facts, None))


def test_a_revert_may_take_the_bots_statements():
    facts = facts_for(BASE, HEAD, account=Account(undoes=True))
    assert any(change.removed for change in facts.pages)
    assert not places(reverts.only_the_bots_statements_go, facts)
