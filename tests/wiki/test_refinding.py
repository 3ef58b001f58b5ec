from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from kgbot.sources.read import read_source
from kgbot.wiki.changes import Add, ChangeSet, Provenance, Topic
from kgbot.wiki.layout import PageType
from kgbot.wiki.locating import locate, quoted_run
from kgbot.wiki.refinding import Finder, recited
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.source import Source
from kgbot.wiki.statement import Citation, Statement

PATH = "raw/tank.txt"
NOW = read_source(PATH, b"The filter is fine. It holds 12 0 litres.\n\nThe lid is green.")


def once(quotation, place="p. 9"):
    return Citation(PATH, place, "", quotation)


@given(st.lists(st.integers(0, 18), max_size=4))
def test_a_quotation_is_found_again_however_it_was_spaced(gaps):
    text = "The ﬁlter is fine."
    for at in gaps:
        text = f"{text[:at]} {text[at:]}"
    assert quoted_run(once(text), NOW) == NOW.sentences[:1]
    assert Finder(NOW).same(once(text)) == NOW.sentences[0]


def test_one_that_is_now_cut_otherwise_is_shown_in_its_sentences_but_is_not_the_same():
    across = once("is fine.It holds")
    assert quoted_run(across, NOW) == NOW.sentences[:2]
    assert Finder(NOW).same(across) is None
    assert Finder(NOW).same(once("The lid is")) is None


def test_other_words_or_numbers_are_not_found():
    assert not quoted_run(once("It holds 120 litres."), NOW)
    assert not quoted_run(once("The lid is red."), NOW)


def test_a_new_statement_still_needs_its_exact_quotation():
    assert locate(once("The lid isgreen.", "L3"), NOW) is None


def test_a_stored_change_set_cites_its_source_as_it_is_read_today():
    today = Statement.quoting(PATH, NOW.sentences[2])
    stale = replace(today, text="The lid isgreen.", citations=(once("The lid isgreen."),))
    own, false = (
        replace(stale, text="It has a green lid."),
        replace(today, citations=(once("No."),)),
    )
    source = Source("s", PATH, "0", Sensitivity.ORDINARY)
    add = Add(Topic("Tank", PageType.SOURCE), (), (stale, own, false))
    (edit,) = recited(ChangeSet(Provenance.of(source, NOW), (add,), "r", "w"), NOW).edits
    assert edit.statements == (today, replace(own, citations=today.citations), false)
