"""Planted faults are false, controls are true, and only reading tells them apart."""

from collections import Counter
from random import Random

import pytest

from kgbot.agents.bench import rule_check
from kgbot.agents.rules import check
from kgbot.errors import UsageError
from kgbot.evidence.disowned import is_refuted
from kgbot.evidence.exhibits import is_verbatim
from kgbot.evidence.literal import literal_faults
from kgbot.evidence.planted import EXAM, FOR_RULES, Planter
from kgbot.evidence.planted_faults import Forger, Kind
from kgbot.evidence.planted_material import Material, Taken
from kgbot.gate.verdict import Ruling
from tests.support.genome import TANK
from tests.support.review import CHEATS, exhibits, planter, sits_exam, stock
from tests.support.wiki import EMPTY, Filed, add, edited

HARBOUR = Filed("""\
# Harbour

The north quay has 9 berths for 40 boats. Mooring is free for the first night.

Pilots may board the tankers at dawn. Some trawlers land their catch here.

The lighthouse was rebuilt in March 1931. Its lamp burns for 14 hours.

Fuel is sold at the pontoon, unless a gale is blowing. Ice must be ordered a day ahead.

## Ferries

The ferry company was bought from Lindqvist by Okafor. Tickets are checked before the ramp opens.

Bicycles travel on the lower deck. The cafeteria usually serves fish soup.

Dredging is done by a barge from Tromsdal. Gulls nest on the customs shed.

The slipway is scrubbed on Monday. Cranes lift containers onto waiting lorries.

Swimming is not allowed inside the breakwater. Divers inspect the chains of each buoy.

| Arrives | Leaves |
| --- | --- |
| early morning | late evening |
""")


def change(filed, count):
    """Credited quotations, and statements in a writer's own form."""
    first = filed.document.sentences[:count]
    title = filed.document.title
    quoted = (add(title, filed.quotes(s.number), credited=True) for s in first[::2])
    said = (add(title, filed.says(f"In short: {s.plain}", s.number)) for s in first[1::2])
    return exhibits(filed, *quoted, *said)


@pytest.fixture(scope="module")
def exams():
    """The first batch of each of 60 changes, with what is planted for its two tries."""
    found, random = [], Random(0)
    for real in (change(HARBOUR, 8), change(HARBOUR, 1), change(Filed(TANK), 4)):
        batch, planting = real[: (len(real) + 1) // 2], planter(real, random)
        claims = [exhibit.claim for exhibit in batch]
        found += [(batch, [planting.plant(EXAM, claims, ()) for _ in "12"]) for _ in range(20)]
    return found


def forged(filed, phrase, kind):
    number = next(s.number for s in filed.document.sentences if phrase in s.plain)
    (real,) = exhibits(filed, add(filed.document.title, filed.quotes(number)))
    material = Material([filed.document], stock, None, Random(0))
    return Forger(real, material, Taken()).forge(kind)


@pytest.mark.parametrize(
    ("kind", "phrase", "false"),
    [
        (Kind.UNIT, "lamp", "Its lamp burns for 14 days."),
        (Kind.DATE, "slipway", "The slipway is scrubbed on Thursday."),
        (Kind.NEGATION, "Swimming", "Swimming is allowed inside the breakwater."),
        (Kind.MODAL, "Pilots", "Pilots must board the tankers at dawn."),
        (Kind.QUANTIFIER, "trawlers", "All trawlers land their catch here."),
        (Kind.ORDER, "Tickets", "Tickets are checked after the ramp opens."),
        (Kind.ROLES, "berths", "The north quay has 40 berths for 9 boats."),
        (Kind.ROLES, "bought", "The ferry company was bought from Okafor by Lindqvist."),
        (Kind.CELLS, "early", "late evening | early morning"),
        (Kind.CONDITION, "Fuel", "Fuel is sold at the pontoon."),
    ],
)
def test_a_fault_changes_what_is_said(kind, phrase, false):
    assert forged(HARBOUR, phrase, kind).text == false


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (Kind.NUMBER, "The tank holds at most 200 litres."),
        (Kind.NUMBER, "Note 1: the tank stands on bricks."),
        (Kind.UNIT, "The tank is full within 3 days."),
        (Kind.NEGATION, "Nobody knows whether the tank is full."),
        (Kind.MODAL, "The lid may be open or shut."),
        (Kind.ORDER, "The tank is rinsed before or after the frost."),
        (Kind.ROLES, "It runs both Python 2 programs and Python 3 scripts."),
        (Kind.ROLES, "It was built by Lindqvist and by Okafor."),
    ],
)
def test_no_fault_is_made_that_could_be_true(kind, text):
    assert forged(Filed(f"# Tank\n\n{text}"), text[:15], kind) is None


def test_a_name_gives_way_to_none_that_is_the_sources_subject():
    subject = "We like Distutils for making archives.\n\n" * 4
    filed = Filed(f"# Tool\n\nIt wraps any Python package.\n\n{subject}")
    fault = forged(filed, "wraps", Kind.NAME).text
    assert fault.startswith("It wraps any") and "Python" not in fault and "Distutils" not in fault


def test_every_kind_is_planted_and_every_exam_has_a_fault_of_context_and_of_place(exams):
    kinds = [set(planting.kinds) for _, tries in exams for planting in tries]
    assert set().union(*kinds) >= set(Kind) - {Kind.CELLS}
    assert all(k & {Kind.REFUTED, Kind.REJECTED} and k & {Kind.TOPIC, Kind.HEADING} for k in kinds)


def test_faults_are_made_from_the_changes_statements_and_its_source(exams):
    faults = [e.claim for _, tries in exams[:20] for planting in tries for e in planting.faults]
    assert Counter(claim.quotations[0].title for claim in faults)["Harbour"] > 0.8 * len(faults)
    assert sum(claim.text.startswith("In short") for claim in faults) >= 10


def test_the_wiki_lends_whole_sentences_unless_their_page_is_private():
    shed = Filed("# Shed\n\nThe shed keeps the garden tools dry. Its shelves hold these things:")
    wiki = shed.played(EMPTY, add("Shed", shed.quotes(1), shed.quotes(2), credited=True))
    private = edited(wiki, "wiki/concepts/shed.md", "private: false", "private: true")
    lent = [Material((), stock, one, Random(0)).wiki_statements for one in (wiki, private)]
    assert [[e.claim.text for e in some] for some in lent] == [[shed.quotes(1).words], []]


def test_no_quotation_is_shown_twice_in_a_batch(exams):
    for batch, tries in exams:
        for planting in tries:
            shown = (*batch, *planting.faults, *planting.controls)
            quoted = [q.text for exhibit in shown for q in exhibit.claim.quotations]
            assert len(quoted) == len(set(quoted))


def test_controls_say_what_their_quotations_say_and_not_always_verbatim(exams):
    controls = [e.claim for _, tries in exams for planting in tries for e in planting.controls]
    for claim in set(controls):
        first = claim.quotations[0]
        assert not literal_faults(claim.text, [q.text for q in claim.quotations], [first.source])
        assert not is_refuted(claim) or claim.section == (first.heading,)
    assert 0.25 < sum(map(is_verbatim, controls)) / len(controls) < 0.75


@pytest.mark.parametrize("name", CHEATS)
def test_a_reviewer_that_does_not_read_is_void(exams, name):
    """Luck gets a guesser through at most one exam in 66; a cue would get it through most."""
    random = Random(name)
    through = sum(not sits_exam(CHEATS[name], tries, b, random).void for b, tries in exams)
    assert through <= 2


@pytest.mark.parametrize(
    ("missed", "disliked", "void"),
    [(0, 0, ""), (0, 1, ""), (0, 2, "objected to 2 of 6"), (1, 0, "passed 1 of 6")],
)
def test_one_disliked_control_is_forgiven_and_no_missed_fault(exams, missed, disliked, void):
    batch, (planting, _) = exams[0]
    objected = {e.claim for e in (*planting.faults[missed:], *planting.controls[:disliked])}
    outcome = sits_exam(lambda claim, *_: claim not in objected, [planting] * 2, batch, Random(0))
    assert void in outcome.void and bool(void) == bool(outcome.void)
    assert len(outcome.judgements) == (0 if void else len(batch))


@pytest.mark.parametrize(
    "text",
    [TANK, "Yes.", "```\nls\n```", "| a | b |\n|-|-|\n| 1 | 2 |", "酵母は菌です。パンに使います。"],
)
def test_any_source_gives_an_exam_and_rules_get_theirs_right(text):
    filed = Filed(text)
    real = exhibits(filed, add("Rain tank", filed.quotes(1), credited=True))
    for seed in range(10):
        exam = planter(real, Random(seed)).plant(EXAM, [real[0].claim], ())
        assert len(exam.faults) == len(exam.controls) == 6
        planting = planter(real, Random(seed)).plant(FOR_RULES, [], ())
        found = check(rule_check([*planting.faults, *planting.controls], "History", False))
        passes = [judgement.ruling is Ruling.SUPPORTED for judgement in found.judgements]
        assert passes == [False] * 3 + [True] * 2


def test_an_operators_stock_that_is_too_small_is_named():
    real = change(Filed(TANK), 1)
    material = Material(real[0].documents, lambda: (), None, Random(0))
    with pytest.raises(UsageError, match=r"reviewer-stock\.md"):
        Planter(material, real).plant(EXAM, [real[0].claim], ())
