"""A title, heading or table header, against all the text of its sources."""

import pytest

from kgbot.evidence.labels import name_faults_in
from kgbot.evidence.literal import LONGEST_STATEMENT

TEXTS = [
    "RFC 812: The Crate Label Format",
    "2012-09-20",
    "Version 1.10 allows three labels and 1,500 crates.",
    "See https://example.org/crates or write to help@example.org.",
]


@pytest.mark.parametrize(
    "label",
    [
        "Why Crates Never Lose Their Labels",
        "Two Ways to Start: First Steps",
        "What May Change",
        "RFC 812",
        "Changes in `1.10`",
        "The 3 Labels",
        "1500 Crates",
        "September 2012",
        "The Format of 2012",
        "Mirror at https://example.org/crates",
        "",
    ],
)
def test_a_label_may_use_its_own_words_and_the_sources_figures(label):
    assert name_faults_in(label, TEXTS) == ()


@pytest.mark.parametrize(
    ("label", "lacking"),
    [
        ("RFC 813", "number 813"),
        ("Changes in 1.1", "number 1.1"),
        ("Changes in `2.0`", "number 2.0"),
        ("The ４ Labels", "number 4"),
        ("October 2012", "date October 2012"),
        ("The Format of 2013", "number 2013"),
        ("Mirror at https://example.com/crates", "link https://example.com/crates"),
        ("Write to sales@example.org", "address sales@example.org"),
    ],
)
def test_what_the_sources_lack_is_named(label, lacking):
    assert name_faults_in(label, TEXTS) == (f"The {lacking} is not in the sources.",)


def test_a_label_without_sources_may_have_no_figure():
    assert name_faults_in("Overview", []) == ()
    assert name_faults_in("Top 10", []) != ()


def test_an_overlong_label_is_refused():
    (fault,) = name_faults_in("word " * LONGEST_STATEMENT, TEXTS)
    assert "Shorten it" in fault
