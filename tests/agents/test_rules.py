from dataclasses import replace
from random import Random

import pytest

from kgbot.agents.calls import RuleCheck
from kgbot.agents.rules import check
from kgbot.evidence.claims import claims_of
from kgbot.evidence.planted import FAULTS, Planter
from kgbot.gate.verdict import Ruling
from kgbot.wiki.diff import changed_pages
from kgbot.wiki.quoting import Sources
from tests.support.genome import TANK
from tests.support.wiki import EMPTY, Filed, add

tank = Filed(TANK)


def claims(filed, *edits, base=EMPTY):
    sources = Sources({filed.path: filed.document})
    changes = changed_pages(base, filed.played(base, *edits))
    return [claim for change in changes for _, _, claim in claims_of(base, change, sources)]


def rulings(filed, found):
    return [j.ruling for j in check(RuleCheck(filed.document, tuple(found))).judgements]


QUOTED = add("Rain tank", tank.quotes(1), tank.quotes(2), credited=True)


@pytest.mark.parametrize(
    ("edit", "ruling"),
    [
        (QUOTED, Ruling.SUPPORTED),
        (replace(QUOTED, credited=False), Ruling.OUT_OF_CONTEXT),
        (replace(QUOTED, section=("Lies",)), Ruling.MISPLACED),
        (add("Poison", tank.quotes(1), credited=True), Ruling.MISPLACED),
        (add("Rain tank", tank.quotes(1), credited=True, aliases=("Well",)), Ruling.MISPLACED),
        (add("Rain tank", tank.says("It is big.", 1), credited=True), Ruling.UNSUPPORTED),
    ],
)
def test_only_the_sources_own_text_passes(edit, ruling):
    assert set(rulings(tank, claims(tank, edit))) == {ruling}


@pytest.mark.parametrize(
    ("dates", "ruling"),
    [
        (("", ""), Ruling.CONTRADICTS),
        (("2026-01-01", "2026-01-01"), Ruling.CONTRADICTS),
        (("2026-01-01", "2026-02-01"), Ruling.SUPPORTED),
    ],
)
def test_another_number_is_a_contradiction_unless_its_date_differs(dates, ruling):
    old = Filed(f"---\ndate: {dates[0]}\n---\n{TANK}")
    new = Filed(f"---\ndate: {dates[1]}\n---\n{TANK.replace('200', '300')}", "raw/new.md")
    base = old.played(EMPTY, add("Rain tank", old.quotes(1), credited=True))
    assert rulings(new, claims(new, add("Rain tank", new.quotes(1), credited=True), base=base)) == [
        ruling
    ]


@pytest.mark.parametrize(
    "text",
    [TANK, "Yes.", "```\nls\n```", "| a | b |\n|-|-|\n| 1 | 2 |", "酵母は菌です。パンに使います。"],
)
def test_every_planted_fault_is_false_and_every_control_true(text):
    filed = Filed(text)
    real = claims(filed, add("Rain tank", filed.quotes(1), credited=True)) if text is TANK else []
    for seed in range(60):
        faults, controls = Planter(filed.document, Random(seed)).plant(real)
        assert len(faults) == FAULTS and Ruling.SUPPORTED not in rulings(filed, faults)
        assert set(rulings(filed, controls)) == {Ruling.SUPPORTED}


def test_words_cut_from_behind_a_negation_are_no_name():
    edit = add("Rain tank", tank.quotes(2), credited=True, aliases=("used for drinking",))
    assert rulings(tank, claims(tank, edit)) == [Ruling.MISPLACED]
