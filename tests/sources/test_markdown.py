import pytest

from kgbot.sources.read import read_source
from kgbot.wiki.source import Form, Origin


def read(source: str):
    return read_source("note.md", source.encode())


def seen(source: str, *fields: str):
    return [tuple(getattr(s, field) for field in fields) for s in read(source).sentences]


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("***Very*** _hot_ ==clay==", "Very hot clay"),
        ("Use `` a`b `` or <code>c</code>", "Use ``a`b`` or `c`"),
        ("[The *log*](a.md), <http://a.b/c_d>, ![a pot](p.png)", "The log, http://a.b/c_d, a pot"),
        ("See [[pots/Glaze#Ash|ash]][^1] and [[Clay#Red]] ^block1", "See ash and Clay › Red"),
        (r"A \*star\* &amp; a&nbsp;gap&#x202e;", "A *star* & a gap"),
        ("It is 10<sup>6</sup> of H<sub>2</sub>O", "It is 10^6 of H_2O"),
        ("It costs ~~10~~ <del>15</del> 20", "It costs (struck out: 10) (struck out: 15) 20"),
        ("Not 2*3*4, __init__.py or List<String>", "Not 2*3*4, __init__.py or List<String>"),
        ("So $a*b*c$ holds", "So $a*b*c$ holds"),
        ("One<br>two <!-- no -->three %%no%%", "One two three"),
    ],
)
def test_inline_markup_is_shown_as_a_reader_sees_it(source, plain):
    assert seen(source, "plain") == [(plain,)]


@pytest.mark.parametrize("source", ["~~It is hot. It is wet.~~", "<del>\n\nIt is hot. It is wet."])
def test_each_sentence_of_a_struck_passage_says_so(source):
    assert seen(source, "plain") == [("(struck out: It is hot.)",), ("(struck out: It is wet.)",)]


def test_comments_scripts_and_badges_are_not_sentences():
    source = (
        "[![build](a.svg)](b)\n\nOne. %% Hidden.\n\nHidden too. %%\n\n<!--\n\nHidden.\n-->\n"
        "<script>\n\nrun()\n</script>\n\nTwo `%%` and `%%`.\n\n```\n<!-- three -->\n```\n"
    )
    assert seen(source, "plain", "place") == [
        ("One.", "L3"),
        ("Two `%%` and `%%`.", "L16"),
        ("<!-- three -->", "L19"),
    ]


def test_lists_keep_their_shape_without_their_markers():
    source = "1. Load it. Close\n   it.\n   - [ ] Sweep\n2. Fire.\n\nDone."
    assert seen(source, "plain", "place", "form", "depth", "block") == [
        ("Load it.", "L1", Form.STEP, 0, 1),
        ("Close it.", "L1-2", Form.PROSE, 0, 1),
        ("(to do) Sweep", "L3", Form.ITEM, 1, 2),
        ("Fire.", "L4", Form.STEP, 0, 3),
        ("Done.", "L6", Form.PROSE, 0, 4),
    ]


def test_headings_leave_out_a_lone_title():
    document = read("# Kiln\n\nA.\n\n## The `door`\n\n### Seal\n\nB.\n\n## Flue\n\nC.")
    assert document.title == "Kiln"
    assert [s.headings for s in document.sentences] == [(), ("The door", "Seal"), ("Flue",)]


def test_a_section_is_not_mistaken_for_the_title():
    assert seen("# One\n\nA.\n\n# Two\n\nB.", "heading") == [("One",), ("Two",)]
    assert seen("A.\n\n## Rejected\n\nB.", "heading") == [("",), ("Rejected",)]


def test_quotations_and_callouts_add_a_heading():
    source = "> It is\n> hot.\n\n> [!warning]\n> Gloves.\n\n> [!tip] Vent\n> Open.\n\nMine."
    assert seen(source, "text", "heading") == [
        ("It is > hot.", "Quotation"),
        ("Gloves.", "Warning"),
        ("Open.", "Vent"),
        ("Mine.", ""),
    ]


def test_table_rows_have_cells_and_columns():
    source = "| Name | *Use* |\n|--|--|\n| `a|b` | [[c|d]] |\n| 1 \\| 2 |"
    assert seen(source, "text", "cells", "columns") == [
        ("| `a|b` | [[c|d]] |", ("`a|b`", "d"), ("Name", "Use")),
        ("| 1 \\| 2 |", ("1 | 2", ""), ("Name", "Use")),
    ]


def test_html_blocks_keep_their_shape():
    source = (
        "<h2>A</h2><ol><li>One<li>Two</ol>\n<table><tr><th>K</th></tr>\n<tr><td>v</td></tr>\n"
        "</table><blockquote>Said.</blockquote><h2>B</h2><pre>a &lt; b</pre>"
    )
    assert seen(source, "plain", "form", "heading", "place") == [
        ("One", Form.STEP, "A", "L1"),
        ("Two", Form.STEP, "A", "L1"),
        ("v", Form.ROW, "A", "L3"),
        ("Said.", Form.PROSE, "A › Quotation", "L4"),
        ("a < b", Form.CODE, "B", "L4"),
    ]


def test_code_keeps_its_bytes():
    source = "- Build:\r\n\r\n  ```make title=x\r\n  all:\r\n  \tcc  *.c \r\n  ```\r\n"
    assert seen(source, "plain", "text", "place", "language")[1:] == [
        ("all:\n\tcc  *.c ", "all: cc *.c", "L4-5", "make")
    ]


def test_long_code_is_split_at_blank_lines():
    function = "def f():\n" + "\n".join(["    pass"] * 24)
    parts = seen("```\n" + "\n\n".join([function] * 5) + "\n```", "plain")
    assert [plain.count("def") for (plain,) in parts] == [2, 2, 1]
    assert "\n\n".join(plain for (plain,) in parts) == "\n\n".join([function] * 5)


@pytest.mark.parametrize(
    "frontmatter",
    [
        '---\ntitle: "Kiln: `log`"\ncreated: 2024-03-05T10:00\nstatus: [no]\norigin: model\n---',
        "---\ntitle: Kiln: log\npublished: March 5, 2024\nstatus: no\nOrigin: Model\n---",
        '+++\ntitle = "Kiln: log"\ndate = 2024-03-05\nstatus = "no"\norigin = "model"\n+++',
    ],
    ids=["yaml", "broken yaml", "toml"],
)
def test_frontmatter_describes_the_source_and_is_not_sentences(frontmatter):
    document = read(f"{frontmatter}\nHot.")
    assert (document.title, document.date, document.status) == ("Kiln: log", "2024-03-05", "no")
    assert document.origin is Origin.MODEL
    assert [(s.text, s.place) for s in document.sentences] == [("Hot.", "L7")]


def test_an_ambiguous_date_is_not_guessed():
    assert read("---\ndate: 01/02/2024\n---\nHot.").date == ""


def test_title_name_and_status_are_bounded():
    document = read(f"---\ntitle: {'word ' * 99}\nstatus: {'x' * 99}\n---\nHot.")
    assert 100 < len(document.title) <= 120
    assert 40 < len(document.name) <= 60
    assert len(document.status) == 30


def test_yaml_bombs_do_not_go_off():
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
    for bomb in (f"a0: &a0 x\n{aliases}title: *a30", "tags: " + "[" * 20_000):
        document = read(f"---\norigin: user\n{bomb}\n---\nHot.")
        assert (document.title, document.origin) == ("note", Origin.USER)


def test_prose_between_two_rules_is_not_frontmatter():
    assert seen("---\n\nIt is hot.\n\n---\n\nDone.", "text") == [("It is hot.",), ("Done.",)]
