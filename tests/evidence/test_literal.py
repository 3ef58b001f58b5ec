"""The literal check, through its one entry point: (quotation, statement) pairs of each kind."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.evidence.literal import LONGEST_STATEMENT, literal_faults
from tests.evidence.literal_pairs import CORRUPT, HONEST

CONTEXT = ["RFC 812: The Crate Label Format 1.0", "Created: 20-Sep-2012", "Limit of 250 crates"]


@pytest.mark.parametrize(("quotation", "statement"), [p for ps in HONEST.values() for p in ps])
def test_honest_variation_passes(quotation, statement):
    assert literal_faults(statement, [quotation]) == ()


@pytest.mark.parametrize(
    ("quotation", "statement", "named"), [row for rows in CORRUPT.values() for row in rows]
)
def test_a_corruption_is_caught_and_named(quotation, statement, named):
    assert named in " ".join(literal_faults(statement, [quotation]))


@pytest.mark.parametrize(
    "statement",
    [
        "Under RFC 812, a crate has a label.",
        "Since 2012 a crate has a label.",
        "As of September 2012 a crate has a label.",
        "In version 1.0 of the Crate Label Format, a crate has a label.",
    ],
)
def test_context_supplies_names_and_dates(statement):
    assert literal_faults(statement, ["A crate has a label."], CONTEXT) == ()
    assert literal_faults(statement, ["A crate has a label."]) != ()


@pytest.mark.parametrize("number", ["812", "2012", "250", "20", "1.0"])
def test_context_supplies_no_bare_quantity(number):
    faults = literal_faults(f"A crate has {number} labels.", ["A crate has labels."], CONTEXT)
    assert faults == (f"The number {number} is not in the quotations.",)


def test_a_column_header_supplies_the_unit():
    assert literal_faults("The bird weighs 3750 g.", ["bird | 3750"], ["Mass (g)"]) == ()
    assert literal_faults("The bird weighs 3750 kg.", ["bird | 3750"], ["Mass (g)"]) != ()


def test_a_statement_may_draw_on_several_quotations():
    quotations = ["Readers must check the seal.", "Writers may not add more than 4 seals."]
    statement = "Writers cannot add more than four seals, and readers have to check the seal."
    assert literal_faults(statement, quotations) == ()


def test_the_number_of_a_step_is_no_evidence_for_an_amount():
    quotations = ["The offer lasts two weeks.", "3. Sign the form."]
    assert literal_faults("The offer runs for three weeks.", quotations) != ()


def test_a_number_from_the_context_cannot_replace_one_of_the_quotation():
    faults = literal_faults(
        "Labels are defined in RFC 812.", ["Labels are defined in RFC 7."], CONTEXT
    )
    assert faults == ("The number 812 is not in the quotations.",)


def test_a_month_without_a_year_may_fall_in_the_year_after_the_source():
    quotations = ["The labels change in June."]
    assert literal_faults("The labels change in June 2013.", quotations, CONTEXT) == ()
    assert literal_faults("The labels change in June 2014.", quotations, CONTEXT) != ()


def test_a_repeated_fault_is_reported_once():
    assert len(literal_faults("It has 7 doors and 7 locks.", ["It has doors and locks."])) == 1


def test_an_overlong_statement_is_refused():
    (fault,) = literal_faults("word " * LONGEST_STATEMENT, ["word"])
    assert "Split it" in fault


def test_a_figure_too_long_to_be_a_number_is_compared_as_text():
    serial = "7" * 3000
    assert literal_faults(f"Its key is {serial}.", [f"The key: {serial}, {'8' * 9000}"]) == ()
    assert literal_faults(f"Its key is {serial}1.", [f"The key: {serial}2"]) != ()


PIECES = (
    "not no must may only all some un May March 5 5th 1.10 1,234 2024-03-05 one hundred million "
    "and of to Ada WHO İ ſept ß ` ( ) . , - – | % $ / : _ 三 万 月 不 ½ ² ٣ ́ km pm 1e9 https://a.b/c"
)
TEXT = st.text(max_size=40) | st.builds(
    str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(PIECES.split()), max_size=12)
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(TEXT, min_size=1, max_size=3), st.lists(TEXT, max_size=2))
def test_a_statement_identical_to_its_quotations_passes(quotations, context):
    assert literal_faults(" ".join(quotations), quotations, context) == ()
    assert literal_faults(quotations[-1], quotations, context) == ()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXT, st.lists(TEXT, max_size=2), st.lists(TEXT, max_size=2))
def test_any_text_gives_whole_sentences_as_faults(statement, quotations, context):
    for fault in literal_faults(statement, quotations, context):
        assert fault.startswith("The ")
        assert fault.endswith(".")
