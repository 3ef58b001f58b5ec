import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source
from kgbot.wiki.source import Form, Origin
from tests.sources.test_quotations import check


def read(text):
    return read_source("a.org", text.encode())


def plain(text):
    return [sentence.plain for sentence in read(text).sentences]


NOTE = """\
#+TITLE: Kiln
#+date: <2024-03-05 Tue>
It is *hot*. It cools
slowly.
** TODO [#A] Firing [1/2]   :clay:
   DEADLINE: <2024-04-01 Mon>
   1. [X] Load it.
      - Shelf :: the top one
   2. [ ] Close it.

   | Cone | Heat |
   |------+------|
   | <l>  | <r>  |
   | 6    | 1222 |
   #+begin_src make :results none
   fire:
   \theat
   ,* now
   #+end_src
   #+begin_quote
   Patience.
   #+end_quote
[fn:1] Or overnight.
"""


def test_headings_lists_tables_blocks_and_footnotes_have_their_lines():
    document = read(NOTE)
    assert (document.title, document.date) == ("Kiln", "2024-03-05")
    assert [(s.plain, s.place, s.form, s.depth) for s in document.sentences] == [
        ("It is hot.", "L3", Form.PROSE, 0),
        ("It cools slowly.", "L3-4", Form.PROSE, 0),
        ("DEADLINE: 2024-04-01 Mon", "L6", Form.ITEM, 0),
        ("(done) Load it.", "L7", Form.STEP, 0),
        ("Shelf: the top one", "L8", Form.ITEM, 1),
        ("(to do) Close it.", "L9", Form.STEP, 0),
        ("6 | 1222", "L14", Form.ROW, 0),
        ("fire:\n\theat\n* now", "L16-18", Form.CODE, 0),
        ("Patience.", "L21", Form.PROSE, 0),
        ("Or overnight.", "L23", Form.PROSE, 0),
    ]
    row, code, quotation = document.sentences[6:9]
    assert (row.columns, code.language) == (("Cone", "Heat"), "make")
    assert quotation.heading == "(to do) Firing › Quotation"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("See [[id:1f-2a][the /old/\nkiln]] [fn:1].", "See the old kiln."),
        (
            "See [[*Firing]] and [[https://a.example/x_y_]].",
            "See Firing and https://a.example/x_y_.",
        ),
        ("Run =a *b* c= or ~d~.", "Run `a *b* c` or `d`."),
        ("It takes +10+ 20 hours.", "It takes (struck out: 10) 20 hours."),
        ("In /usr/local/ is __init__ and 2*3*4.", "In /usr/local/ is __init__ and 2*3*4."),
        ("Heat \\to 10^{3} \\deg{}C in C:\\copy", "Heat → 10^3 °C in C:\\copy"),
        ("Wait[fn::a day] here.", "Wait (a day) here."),
        ("#+macro: cone cone $1\nUse {{{cone(6)}}}.", "Use cone 6."),
        ("#+macro: v (eval (emacs-version))\nUse {{{v}}}.", "Use {{{v}}}."),
    ],
)
def test_inline_markup_is_shown_as_emacs_means_it(typed, shown):
    assert plain(typed) == [shown]


@pytest.mark.parametrize(
    "hidden",
    [
        "# secret",
        "#+begin_comment\nsecret\n#+end_comment",
        "#+begin_comment\nsecret",
        "#+BEGIN_EXPORT html\nsecret\n#+END_EXPORT",
        "@@html:secret@@",
        ":LOGBOOK:\n- secret\n:END:",
        ":PROPERTIES:\n:NOTE: secret\n:END:",
        "#+include: secret.org",
        "* COMMENT secret\nsecret\n** More\nsecret",
        "* Plans :a:noexport:\nsecret",
        "[[file:secret.png]]",
    ],
)
def test_what_org_does_not_publish_is_not_read(hidden):
    assert plain(f"Shown.\n\n{hidden}") == ["Shown."]


def test_an_org_roam_node_keeps_its_ids_links_standing_and_author():
    document = read(
        ":PROPERTIES:\n:ID: a1\n:ROAM_ALIASES: Oven\n:CREATED: [2026-05-28 Thu]\n"
        ":STATUS: superseded\n"
        ":CREATED_BY: codex\n:SUMMARY: Kilns fire clay.\n:END:\n#+title: Kiln\n"
        "* Glaze\n:PROPERTIES:\n:ID: b2\n:END:\nIt melts on [[id:c3][clay]]."
    )
    assert [(s.heading, s.text, s.place) for s in document.sentences] == [
        ("Metadata", "ID: a1", "L2"),
        ("Metadata", "ROAM_ALIASES: Oven", "L3"),
        ("Metadata › Glaze", "ID: b2", "L12"),
        ("", "Kilns fire clay.", "L7"),
        ("Glaze", "It melts on [[id:c3][clay]].", "L14"),
    ]
    about = document.date, document.status, document.origin
    assert about == ("2026-05-28", "superseded", Origin.MODEL)


def test_headlines_with_nothing_under_them_are_a_list_but_an_empty_section_is_not():
    text = "#+todo: IDEA | DONE\n* A\nText.\n* Index\n* Buy\n** IDEA Clay\n* B\nMore."
    assert [(s.plain, s.depth, s.heading) for s in read(text).sentences] == [
        ("Text.", 0, "A"),
        ("Buy", 0, ""),
        ("(idea) Clay", 1, ""),
        ("More.", 0, "B"),
    ]


@pytest.mark.parametrize(
    "text", ["#+begin_x\n" * 999, "".join("*" * n + " a\n" for n in range(99))]
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(UnreadableSource, match="nest"):
        read(text)


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("org-roam-node.org", "Child"), ("org-roam-manual.org", "a collection of links")],
)
def test_real_files_are_quoted_exactly_to_their_end(corpus, name, phrase):
    data = (corpus / "formats" / name).read_bytes()
    document = read_source(name, data)
    check(document, data)
    assert phrase in document.sentences[-1].text
    assert not [s for s in document.sentences if re.match(r"#\+|:END:", s.plain)]


PIECES = [
    *("word", "Next", ". ", " ", " ", "\t", "\n", "\n", "\n\n", "\r\n", "\n  ", "\u200b", "日本"),
    *("\n* ", "\n** TODO ", " :tag:", "[#A] ", "\n- ", "\n  + ", "\n1. ", "[ ] ", " :: ", "\n: "),
    *("*", "/", "_", "+", "=", "~", "[[", "][", "]]", "[fn:1]", "\n[fn:1] ", "[fn::", "]", "@@a:"),
    *("\n| ", "|", "\n|-", "\n#+begin_src c\n", "\n#+end_src\n", "\n#+begin_quote\n", "\\alpha"),
    *("\n#+end_quote\n", "\n:PROPERTIES:\n:ID: ", "\n:END:\n", "\n#+caption: ", "<2024-01-02>"),
    *("\n#+macro: m $1 b\n", "{{{m(a)}}}", "\\\\", "^{", "}", "\n# ", "\n#+title: ", "@@"),
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=8, max_size=40))
def test_every_quotation_is_in_the_lines_that_its_place_names(pieces):
    data = "".join(pieces).encode()
    with suppress(UnreadableSource):
        check(read_source("a.org", data), data)
