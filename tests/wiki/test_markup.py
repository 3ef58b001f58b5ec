import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from kgbot.wiki.layout import GENOME
from kgbot.wiki.markup import fold, visible, words
from kgbot.wiki.parse import parse_page
from kgbot.wiki.source import Form
from kgbot.wiki.statement import Citation, Statement
from kgbot.wiki.typeset import Typesetter, labels_of

PIECES = [*'`*_[]()<>!#|\\^&$%=~-+:".1 a—', "``", "[[", "]]", "[^k]", "&amp;", "<b>", "tank", "1."]
HOSTILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join).map(fold)
TEXT = HOSTILE.filter(words)
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)
PAGE = "wiki/concepts/page.md"


def set_on_page(statements, credit=""):
    setter = Typesetter(GENOME, PAGE, {"tank": "wiki/concepts/tank.md"})
    notes = [s.citations[0].footnote(labels_of(s, credit)[0], PAGE) for s in statements]
    return "\n".join(["# Page", "", *setter.passage(statements, credit), "", *notes, ""])


@settings(max_examples=400)
@given(TEXT, TEXT, st.sampled_from(list(Form)), st.sampled_from(["", "Notes"]), st.booleans())
def test_any_text_comes_back_from_its_page_as_the_bots_and_stays_text(
    text, other, form, credit, opens
):
    cited = (Citation("raw/a.md", "L1", words(other), other),)
    cells = (text, other) if form is Form.ROW else ()
    first = Statement(form, "" if cells else text, cited, cells=cells, columns=cells)
    second = Statement(Form.PROSE, other, (Citation("raw/a.md", "L2", "", text),), opens=opens)
    markdown = set_on_page([first, second], credit)

    found = parse_page(markdown).statements
    assert [(s.words, s.citations, s.is_bots) for s in found] == [
        (first.words, first.citations, True),
        (second.words, second.citations, True),
    ]
    blocks = RENDERER.parse(markdown)
    inline = {child.type for token in blocks for child in token.children or ()}
    assert inline <= {"text", "code_inline", "footnote_ref"}
    assert not {token.type for token in blocks} & {"html_block", "hr", "code_block"}


@pytest.mark.parametrize(
    "path",
    ["raw/a b.md", "raw/[x] (1).md", "raw/-a#b|c^.md", "raw/日本.md", "raw/a\nb.md", "raw/ a.md"],
)
def test_a_footnote_leads_back_to_a_source_of_any_name(path):
    statement = Statement(Form.PROSE, "Yes.", (Citation(path, "L1", "", "Yes."),))
    assert parse_page(set_on_page([statement])).statements[0].citations[0].path == path


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ("A #tag.", " #tag"),
        ("A %%note%% b.", "%%"),
        ("Run `$= dv.pages()`.", "`$="),
        ("$x$", "$x$"),
    ],
)
def test_obsidians_own_syntax_stays_text(text, live):
    statement = Statement(Form.PROSE, text, (Citation("raw/a.md", "L1", "", text),))
    assert live not in set_on_page([statement]).replace("\\`", "'")


def test_a_fence_that_a_plugin_would_run_loses_its_language():
    cited = (Citation("raw/a.md", "L1", "", "x"),)
    for language, fence in (("dataviewjs", "```\nx"), ("Python", "```python\nx")):
        assert fence in set_on_page([Statement(Form.CODE, "x", cited, language=language)])


def test_hidden_characters_are_taken_out_of_model_text():
    assert visible("a\u202eb\x1b[0m\u200b\n c\ud800") == "ab[0m c"
