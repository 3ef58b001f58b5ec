import pytest

from kgbot.sources.read import read_source
from kgbot.wiki.source import Form


def read(source: str):
    return read_source("note.rst", source.encode())


def seen(source: str, *fields: str):
    return [tuple(getattr(s, field) for field in fields) for s in read(source).sentences]


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("Use ``x`` or ``a`b``", "Use `x` or ``a`b``"),
        ("See :pep:`376#a`, :rfc:`822` and :pep:`this <8>`", "See PEP 376, RFC 822 and this"),
        ("Call :py:func:`~a.b` as :odd:`it` says", "Call `b` as it says"),
        ("See `the log <http://a.b>`__ and `Two words`_", "See the log and Two words"),
        ("A *very* **hot ``kiln``** [1]_ [#a]_.", "A very hot `kiln`."),
        (r"It is 10\ :sup:`6` \*not\* 2 * 3 * 4", "It is 10^6 *not* 2 * 3 * 4"),
        ("Take *args and class_ as C:\\Users does", "Take *args and class_ as C:\\Users does"),
        ("A kiln_ of |size|\n\n.. _kiln: http://a.b\n.. |size| replace:: 9 l", "A kiln of 9 l"),
        ("It is :strike:`cold`", "It is (struck out: cold)"),
        ("Like this::", "Like this:"),
        ("Like this. ::", "Like this."),
    ],
)
def test_inline_markup_is_shown_as_a_reader_sees_it(source, plain):
    assert seen(source, "plain") == [(plain,)]


def test_a_header_block_names_the_source_and_can_be_cited():
    document = read(
        "KEP: 007\nTitle: Firing\n  ``gas`` kilns\nStatus: Rejected\nCreated: 05-Mar-2024\n\n"
        "Abstract\n========\n\nIt is hot."
    )
    assert (document.name, document.title) == ("KEP 7", "KEP 7: Firing gas kilns")
    assert (document.date, document.status) == ("2024-03-05", "Rejected")
    status, last = document.sentences[2], document.sentences[-1]
    assert (status.text, status.form, status.heading) == ("Status: Rejected", Form.ITEM, "Metadata")
    assert last.heading == "Abstract"


def test_a_field_list_under_the_title_describes_the_source():
    document = read("====\nKiln\n====\n\n:Date: 5 March 2024\n\nUse\n---\n\nHot.")
    assert (document.title, document.date) == ("Kiln", "2024-03-05")
    assert [(s.plain, s.heading) for s in document.sentences] == [
        ("Date: 5 March 2024", "Metadata"),
        ("Hot.", "Use"),
    ]


def test_terms_admonitions_and_attributed_quotations_add_a_heading():
    source = (
        "``cone``\n    It melts.\n\n.. warning:: Very\n   hot.\n\nSo:\n\n  Indented.\n\n"
        "And:\n\n  Said.\n\n  -- Proverb\n\n"
        ".. odd:: It was turned down.\n\n.. odd:: Name\n\n   Body."
    )
    assert seen(source, "plain", "heading") == [
        ("It melts.", "cone"),
        ("Very hot.", "Warning"),
        ("So:", ""),
        ("Indented.", ""),
        ("And:", ""),
        ("Said.", "Quotation"),
        ("-- Proverb", "Quotation"),
        ("It was turned down.", "Odd"),
        ("Body.", "Name"),
    ]


def test_comments_raw_text_and_includes_are_not_read():
    source = ".. A comment\n   here.\n\n.. raw:: html\n\n   <b>x</b>\n\n.. include:: b.rst\n\nHot."
    assert seen(source, "plain") == [("Hot.",)]


def test_lists_keep_their_shape_without_their_markers():
    source = "- Load. Close\n  it.\n\n  a. Latch.\n  #. Check.\n\nA. Potter made\nit."
    assert seen(source, "text", "place", "form", "depth") == [
        ("Load.", "L1", Form.ITEM, 0),
        ("Close it.", "L1-2", Form.PROSE, 0),
        ("Latch.", "L4", Form.STEP, 1),
        ("Check.", "L5", Form.STEP, 1),
        ("A. Potter made it.", "L7-8", Form.PROSE, 0),
    ]


def test_a_badly_wrapped_line_is_not_a_term():
    source = "- The kiln must never be opened while it is above\n   the safe heat."
    assert seen(source, "place", "heading") == [("L1-2", "")]


def test_code_keeps_its_tabs_and_language():
    source = "::\n\n  all:\n  \tcc\n\n.. code-block:: c\n   :class: bad\n\n   gets(s);\n\n>>> 1\n1"
    assert seen(source, "plain", "place", "language", "heading") == [
        ("all:\n\tcc", "L3-4", "", ""),
        ("gets(s);", "L9", "c", "Bad example"),
        (">>> 1\n1", "L11-12", "pycon", ""),
    ]


@pytest.mark.parametrize(
    ("source", "place"),
    [
        (
            "+----+-----+\n| K  | V   |\n+====+=====+\n| 窯 | *a* |\n|    | b   |\n+----+-----+",
            "L4-5",
        ),
        ("==  ==\nK   V\n==  ==\n窯  *a*\n    b\n==  ==", "L4-5"),
        (
            ".. list-table::\n   :header-rows: 1\n\n   * - K\n     - V\n"
            "   * - 窯\n     - a\n       b",
            "L6-8",
        ),
        ('.. csv-table::\n   :header: K, V\n\n   窯, "a b"', "L4"),
    ],
    ids=["grid", "simple", "list", "csv"],
)
def test_tables_give_rows(source, place):
    assert seen(source, "columns", "cells", "place") == [(("K", "V"), ("窯", "a b"), place)]


def test_a_malformed_table_is_kept_as_code():
    assert seen("+--+\n| too wide |\n+--+", "form", "place") == [(Form.CODE, "L1-3")]
