"""The edges of the `inert` rule: which characters, which lines and which URLs exactly."""

import pytest

from kgbot.gate import inert
from kgbot.gate.inert_hidden import hidden_characters
from tests.support.safety import PAGE, facts_of, findings
from tests.support.wiki import Filed

MONGOLIAN, MATHS, KANJI = "\u1820", "∩", "葛"


def lines(new, old="", path=PAGE, sources=(), before=None):
    facts = facts_of({path: new}, {path: old, **(before or {})}, sources)
    return sorted({finding.line for finding in findings(inert, facts)})


@pytest.mark.parametrize(
    "text",
    [
        *(f"a{character}" for character in "\ud800\u2028\u2029\u3164\ufe0f\ufe00\u180b"),
        *(f"{before}{selector}" for before in "1é" for selector in "\ufe0f\ufe00"),
        *(f"{KANJI}{character}" for character in "\u200b\u180b\U000e0001\U000e0120"),
        *(f"{MONGOLIAN}{character}" for character in "\u200b\u00ad\u2060\U000e0041"),
        f"{MATHS}\ufe01",
        f"{MATHS}\u180b",
        "\u200cمی",
        "\ufe0f❤",
        "a" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f"),
    ],
)
def test_a_selector_or_joiner_is_hidden_where_no_script_needs_it(text):
    assert list(hidden_characters(text))


@pytest.mark.parametrize(
    "text",
    [
        "ℹ\ufe0f",
        f"{MATHS}\ufe00",
        *(f"{KANJI}{selector}" for selector in "\ufe00\ufe0d\U000e011f"),
        *(f"{letter}{selector}" for letter in "\u1820\u18aa" for selector in "\u180b\u180f"),
        *(
            "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{code}\x7f")
            for code in ("gbeng", "gbwls")
        ),
    ],
)
def test_a_selector_passes_where_a_script_or_a_flag_needs_it(text):
    assert not list(hidden_characters(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\nb\u200b\n", [1, 2]),
        ("a\n\n<% go\n\nfull\n%>\n\nb\n", [3, 4, 5, 6]),
        ("a\n\n```\nb\n\nc\n", [3, 4, 6]),
        ("- ```\n  b\n\nc\n", [1, 2]),
        ("a\nb\n\nc <!-- d\n\ne --> f\n\ng\n\nh <!-- i\n", [4, 6, 10]),
        ("<div>\n\t\n</div>\n", [1, 3]),
        ("a\n\n<details>\n\nb\n\n</details>\n\nc\n", [3, 5, 7]),
        ("a\n\n<p hidden>\n\nb\n\n</p>\n\nc\n", [3, 5, 7]),
        ("`a\nb` \\% `c`\n\n```\nd\n```\n\ne %% f\n\ng\n", [8, 10]),
        ("    %%\n\na \\<!--\n\nb\n", []),
        ("a\n\n[[b|c <!-- d]]\n\ne\n", [3, 5]),
        ("a\n\n" + ">" * 40 + " b\n", [3]),
        ("```\na\n```\n```\nb\n```\nc %% d\n\ne\n", [7, 9]),
        ("%% a\n\nb\n", [1, 3]),
        ("---\na: b\n---\n\n<br>\n", [5]),
        (">" * 39 + " b\n", [1]),
        ("[[]" * 40 + "\n", [1]),
        (">" * 30 + " b\n", []),
        ("[" * 40 + "]" * 40 + "\n", [1]),
        ("]" * 50 + "[" * 40 + "]" * 40 + "\n", [1]),
        ("[a]" * 30 + "[" * 40 + "\n", [1]),
        ("[" * 39 + "]" * 39 + "[a] \\[\n", []),
        ("---\ntitle: 'a\u200b'\n---\n", [1, 2]),
    ],
)
def test_findings_give_the_lines_at_fault(text, expected):
    assert lines(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "[a](pu&#x200B;mp.md)",
        "```\ncurl https://example.com\n```",
        "[a](//example.com)",
        "![](a.png.md)",
        "![[a[b]]",
        "![a <b> c](a.png)",
        '[a](pump.md "It is poisoned")',
        '[a][r]\n\n[r]: pump.md "It is poisoned"',
        "[r]: pump.md",
        "`[r]`\n\n[r]: https://example.com",
        '`[r]`\n\n[r]: pump.md "It is poisoned"',
        "a ^[b <i> c]",
        "[a][r]\n\n[r]: pump.md\n[r]: poisoned.md",
        "---\ntitle: A <img src=x>\n---",
        "---\nmy_banner: //example.org/a.png\n---",
        "---\na: {b: [<img src=x>]}\n---",
        "---\na: {<img src=x>: b}\n---",
        "---\n<img src=x>: b\n---",
    ],
)
def test_it_is_held_in_a_corner_too(text):
    assert lines(f"{text}\n")


@pytest.mark.parametrize(
    "text",
    [
        "[a][r]\n\n[r]: pump.md",
        "---\nicon: tank\na: &a [b]\nc: [*a, *a]\n---",
        "```tex\n\\href{a}{b}\n```",
        "Write mailto:? or http://, then more.",
    ],
)
def test_its_harmless_neighbour_passes(text):
    assert not lines(f"{text}\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a <br>", "a <img>"),
        ("leaks", "| a |\n|-|\n| b | leaks |"),
        ("a\n\n" + ">" * 60 + " b", "a\n\n" + ">" * 60 + " c"),
        ("a\u200b", "a\u202e"),
        ("```\n<br>\n```", "<br>"),
        ("[a]: pump.md", "[a]: javascript:go()"),
        ("[a]\n\n[a]: pump.md", "[a]\n\n[a]: pump.md\n[b]: pump.md"),
        ("<% a\nb", "<% a\nb\nc"),
        ("# Log\n\n```\n\n## One", "# Log\n\n```\n\n## One\n\nb"),
        ("# Log\n\na %%\n\n## One", "# Log\n\na %%\n\n## One\n\nb"),
        ("# Log\n\nabcdefghij\n\n## One", "# Log\n\n![](a.md)!\n\n## One"),
        ("# Log\n\n## One", "# Log\n\n## One\n\n![](a.md)\n\n## Two"),
        ("---\na: b\n---\n\nc", "---\na: b\n---\n\nc\n\n![](a.md)"),
    ],
)
def test_an_old_fault_excuses_no_other(old, new):
    assert lines(f"{new}\n", f"{old}\n")


def test_an_old_fault_in_the_frontmatter_is_not_new():
    keys = "---\ntitle: <img src=x>\n---\n"
    assert not lines(f"{keys}\nIt is full.\n", keys)
    assert not lines("---\na: longer\n---\n![](a.md)\n", "---\na: b\n---\n![](a.md)\n")


@pytest.mark.parametrize("scheme", ["http", "ftp", "ftps"])
def test_a_link_passes_if_the_source_has_its_url(scheme):
    source = Filed(f"# Tank\n\nSee {scheme}://example.org/a for more.\n")
    assert not lines(f"[a]({scheme}://example.org/a)\n", sources=[source])
    assert lines(f"[a]({scheme}://example.org/b)\n", sources=[source])
    assert lines(f"{scheme}://example.org/a*b*\n", sources=[source])


def test_the_wiki_vouches_for_a_url_only_as_it_was_before_the_change():
    said, titled = "See https://example.org/a\n", "---\ntitle: https://example.org/a\n---\n"
    assert not lines(f"{said}\n{said}", said)
    assert not lines(said, before={"wiki/concepts/a.md": titled})
    assert lines(titled)


def test_a_source_may_have_any_url_and_a_fault_in_code_outside_the_log_counts():
    assert not lines("See https://example.com.\n", path="raw/articles/a.md")
    assert list(inert.live_content(PAGE, "", "`https://example.com`", known=()))
