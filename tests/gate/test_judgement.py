from dataclasses import replace

import pytest
from pydantic import ValidationError

from kgbot.gate import judgement, statements, validation
from kgbot.gate.facts import Account, Validation
from kgbot.gate.policy import Policy
from kgbot.gate.verdict import Judge, Judgement, Ruling, Verdict
from kgbot.wiki.changes import Conflict, Retire
from kgbot.wiki.parse import parse_page
from kgbot.wiki.source import Form
from tests.support.gate import (
    BASE,
    DEFAULT,
    GOOD,
    HEAD,
    NEW,
    OLD,
    facts_for,
    places,
    spoilt,
    tank,
    with_verdict,
)
from tests.support.genome import TANK
from tests.support.wiki import Filed, add, edited

FACTS = facts_for(HEAD)
PASS = Judgement(Ruling.SUPPORTED)
SUPPORT = statements.statements_are_supported


@pytest.mark.parametrize(
    "fault", [{"void": "junk."}, {"planted": 0, "caught": 0}, {"caught": 2}, {"caught": 4}]
)
def test_a_verdict_counts_only_if_every_planted_fault_was_caught(fault):
    check = judgement.reviewer_passed_everything
    assert places(check, with_verdict(FACTS, **fault)) == [("", None)]
    assert not places(check, with_verdict(FACTS, planted=1, caught=1))


@pytest.mark.parametrize("verdict", [{"void": "junk."}, {"judgements": {}}])
def test_a_paraphrase_is_supported_only_by_a_pass_that_counts(verdict):
    assert places(SUPPORT, with_verdict(FACTS, **verdict)) == [(NEW, 15)]


@pytest.mark.parametrize("ruling", Ruling)
def test_only_one_ruling_is_a_pass(ruling):
    verdict = replace(FACTS.verdict, judgements={"key": Judgement(ruling)})
    assert verdict.passes("key") is (ruling is Ruling.SUPPORTED)
    assert list(verdict.objections()) == ([] if ruling is Ruling.SUPPORTED else ["key"])


def test_a_statement_without_a_true_quotation_has_no_support():
    facts = spoilt(NEW, "]] L3", "]] L4")
    passed = dict.fromkeys(facts.verdict.judgements, ())
    assert places(SUPPORT, replace(facts, literal_faults=passed)) == [(NEW, 15)]


def test_a_credit_lets_no_paraphrase_pass_as_a_quotation():
    edit = add("Pump", tank.says("It is washed every spring.", 3), credited=True)
    facts = with_verdict(facts_for(tank.played(BASE, edit)), judge=Judge.RULES)
    assert places(SUPPORT, facts)


@pytest.mark.parametrize("judge", Judge)
def test_a_quotation_out_of_its_setting_needs_a_language_model(judge):
    head = tank.played(BASE, add("Pump", tank.quotes(2), credited=True))
    assert bool(places(SUPPORT, with_verdict(facts_for(head), judge=judge))) is (
        judge is not Judge.MODEL
    )
    assert places(SUPPORT, facts_for(head, verdict=None))


def test_an_uncredited_quotation_needs_a_model_under_the_strict_policy_but_no_second_judge():
    facts = facts_for(tank.played(BASE, replace(GOOD[1], credited=False)))
    assert not places(SUPPORT, facts, one_judge_is_enough=False)
    assert places(SUPPORT, with_verdict(facts, judge=Judge.ENTAILMENT), one_judge_is_enough=False)


def test_what_a_model_said_needs_no_credit_on_its_own_page_only():
    chat = Filed(f"---\norigin: model\n---\n{TANK}")
    edit = add("Rain tank", chat.says("A rain tank stores 200 litres.", 1))
    head = chat.played(BASE, edit)
    own = edited(head, NEW, "private: false", f"private: false\nsource_path: {chat.path}")
    other = edited(head, NEW, "private: false", "private: false\nsource_path: raw/pump.md")
    assert not places(SUPPORT, facts_for(own, source=chat))
    assert places(SUPPORT, facts_for(other, source=chat))


@pytest.mark.parametrize(("dropped", "holds"), [(2, False), (3, True)])
def test_the_share_that_may_be_dropped_is_of_all_that_was_written(dropped, holds):
    facts = replace(FACTS, account=Account(dropped))
    assert bool(places(judgement.little_was_dropped, facts, max_dropped_share=0.5)) is holds
    assert not places(judgement.little_was_dropped, FACTS, max_dropped_share=0)


def test_a_conflict_that_quotes_nothing_holds():
    facts = replace(FACTS, account=Account(conflicts=(Conflict("", OLD, ()),)))
    assert places(judgement.nothing_is_contradicted, facts) == [(OLD, None)]


@pytest.mark.parametrize(
    ("result", "holds"),
    [
        (Validation("", False, ""), False),
        (Validation("check.sh", True, ""), False),
        (Validation("check.sh", False, ""), True),
        (None, True),
    ],
)
def test_a_script_must_have_run_and_passed(result, holds):
    assert bool(places(validation.script_passed, replace(FACTS, validation=result))) is holds


def test_two_policies_give_the_stricter_of_every_key():
    ours = DEFAULT.model_copy(update={"auto_merge": False, "max_files": 999})
    theirs = DEFAULT.model_copy(update={"max_files": 3})
    both = DEFAULT.model_copy(update={"auto_merge": False, "max_files": 3})
    assert ours.and_also(theirs) == theirs.and_also(ours) == both


def test_a_verdict_claims_nothing_by_default():
    verdict = Verdict("model", Judge.MODEL)
    assert (verdict.planted, verdict.caught, Judgement(Ruling.SUPPORTED).entailed) == (0, 0, False)


def test_a_removal_merges_on_a_pass_of_its_own():
    label = parse_page(BASE.texts[OLD]).lead.labels[0]
    facts = facts_for(tank.played(BASE, *GOOD, Retire(label, OLD)))
    (page,) = (page for page in facts.pages if page.removed)
    passes = {**facts.verdict.judgements, page.key(page.removed[0], removal=True): PASS}
    assert not places(judgement.reviewer_passed_everything, with_verdict(facts, judgements=passes))


def test_code_is_the_sources_whatever_the_literal_check_says():
    code = tank.says("drain --none", 5, form=Form.CODE)
    facts = facts_for(tank.played(BASE, add("Rain tank", code)))
    assert places(SUPPORT, replace(facts, literal_faults=dict.fromkeys(facts.literal_faults, ())))


def test_a_statement_cannot_ride_on_a_footnote_that_comes_with_it():
    label = parse_page(HEAD.texts[NEW]).lead.labels[0]
    facts = spoilt(NEW, "## Sources", f"It holds water.[^{label}]\n\n## Sources")
    assert places(statements.statements_are_cited, facts) == [(NEW, 17)]


@pytest.mark.parametrize("key", [{"auto_merge": "yes"}, {"max_dropped_share": 1.5}])
def test_a_policy_has_no_value_that_needs_guessing(key):
    with pytest.raises(ValidationError):
        Policy(**dict(DEFAULT) | key)


def test_an_old_objection_does_not_stand_in_for_planted_faults():
    judgements = {**FACTS.verdict.judgements, "gone": Judgement(Ruling.UNSUPPORTED)}
    facts = with_verdict(FACTS, judgements=judgements, planted=0, caught=0)
    assert places(judgement.reviewer_passed_everything, facts) == [("", None)]
