import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.gate import inert
from kgbot.wiki.markup import escape_start, to_markdown
from tests.support.safety import PAGE, facts_of, findings
from tests.support.wiki import EMPTY, Filed, add

SOURCE = Filed("# Tank\n\nSee [the guide](https://example.org/a_b?x=1&y=2) or www.example.net.\n")
KNOWN = "https://example.org/a_b?x=1&y=2"
START = "---\ntitle: Tank\n---\n\n# Tank\n\n"


def faults(new, old="", path=PAGE):
    facts = facts_of({path: START + new}, {path: START + old}, [SOURCE])
    return " ".join(finding.message for finding in findings(inert, facts))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<script>go()</script>", "Raw HTML"),
        ("Full <b\nonclick='go()'>tank", "Raw HTML"),
        ("Full <!-- or not --> tank", "Raw HTML"),
        ("| a |\n|-|\n| <img src=x> |", "Raw HTML"),
        ("| a | b |\n|-|-|\n| `x | <i>` |", "Raw HTML"),
        ("> [!note]\n> - <iframe src=x>", "Raw HTML"),
        ("[^a]: <img src=x>", "Raw HTML"),
        ("[[tank|<img src=x>]]", "Raw HTML"),
        ("\\`<b>`", "Raw HTML"),
        ("A <img/src=x>", "Raw HTML"),
        ("Full %%or not%%", "%%"),
        ("%%\n\nnot\n\n%%", "%%"),
        (f"![x]({KNOWN})", "fetch this image"),
        (f"![x][r]\n\n[r]: {KNOWN}", "fetch this image"),
        (f"![r]\n\n> [R]: <{KNOWN}>", "fetch this image"),
        ("![x](//example.org/a.png)", "fetch this image"),
        ("![x](&#104;ttps://example.org/a.png)", "fetch this image"),
        ("![x](https://example.org/a b.png)", "fetch this image"),
        ("![x](data:image/png;base64,AAAA)", "fetch this image"),
        (f"[![[a] b]({KNOWN})](tank.md)", "fetch this image"),
        ("![[pump]]", "embeds"),
        ("![[pump#a.png]]", "embeds"),
        ("![](pump.md)", "embeds"),
        ("[x](javascript:go())", "would run code"),
        ("[x](<JaVa&#9;Script: go()>)", "would run code"),
        ("[x]\n\n[x]: data:text/html,hi", "would run code"),
        ("<file:///etc/hosts>", "would run code"),
        ("Open obsidian://new?name=x", "would run code"),
        ("```js\n<%* go() %>\n```", "Templater"),
        ("\\<% go() %>", "Templater"),
        ("`= this.file`", "Dataview would"),
        ("`` $= go() ``", "Dataview would"),
        ("```\n$= go()\n```", "Dataview would"),
        ("level:: full", "field"),
        ("It is [level::full].", "field"),
        *(
            (f"- ~~~{name}\n  x\n  ~~~", "fence")
            for name in ("dataview", "DataviewJS", "query", "tasks", "mermaid", "run-python")
        ),
        ("```python {run}\nx\n```", "fence"),
        ("```math\n\\href{a}{b}\n```", "macro"),
        ("$\\phantom{not}$ full", "macro"),
        ("$`\\includegraphics{a}`$", "macro"),
        ("fu\u200bll", "U+200B"),
        ("fu&#x200B;ll", "U+200B"),
        ("fu&zwj;ll", "U+200D"),
        ("`a\u202eb`", "U+202E"),
        ("full\U000e0041", "U+E0041"),
        ("a\x1b[0m", "U+001B"),
        ("a\0b", "U+0000"),
        ("❤\ufe0f\ufe0f", "U+FE0F"),
        ("a\ufe01", "U+FE01"),
        ("می\u200c\u200cرود", "U+200C"),
        ("[//]: # (not full)", "do not show"),
        ("| a |\n|-|\n| b | not full |", "do not show"),
        ("```\nnever closed", "unclosed"),
        (">" * 60 + " <b>", "too deeply"),
        ("![" + "[" * 60 + "]" * 60 + f"]({KNOWN})", "too deeply"),
        ("<https://example.com>", "URL"),
        ("See HTTPS://example.com/.", "URL"),
        ("See www.example.com", "URL"),
        ("See https&#58;//example.com", "URL"),
        (f"[{KNOWN}](https://example.com)", "URL"),
        (f"{KNOWN}&z=3", "URL"),
        ("https://example.or", "URL"),
        ("www.example.net]@example.com", "URL"),
        ("[x](mailto:a@example.com)", "URL"),
        ("`curl https://example.com`", "URL"),
    ],
)
def test_what_runs_fetches_or_hides_is_held_only_when_it_is_new(text, said):
    assert said in faults(text + "\n")
    assert not faults(f"It is full.\n\n{text}\n", old=text + "\n")


@pytest.mark.parametrize(
    "text",
    [
        "```html\n<script>go()</script> %% <!-- ![x](y)\n```",
        "    <b>indented</b>",
        "`<b>`, `%%`, `=`, `==` and `![[pump]]`; 1 < 2, 5% and std::vector",
        "\\<b> \\%\\% a:\\: b \\&\\#8203; <\\% x %>",
        f"[The guide]({KNOWN}), <{KNOWN}> and ({KNOWN}).[^k1] www.example.net.",
        "![[raw/assets/tank.png|300]] ![Tank](../../raw/assets/a%20tank.jpg)",
        "| a |\n|-|\n| [[pump\\|Pump]] ![[tank.png\\|30]] |",
        "[[Tanks: a history]] [[pump|Topic :: Pumps]] ^[inferred]",
        "$x^2$\n\n```math\n\\frac{1}{2}\n```",
        "می\u200cرود क्\u200dष 👩\u200d🔬 🏳\ufe0f\u200d🌈 ❤\ufe0f 1\ufe0f\u20e3 葛\U000e0100",
        "🏴" + "".join(chr(0xE0000 + ord(c)) for c in "gbsct\x7f"),
        "URLs start with https:// or file:///.",
    ],
)
def test_ordinary_markdown_passes(text):
    assert faults(text + "\n") == ""


@pytest.mark.parametrize(
    "opener", ["A note %% to self", "<!-- a note", "A <!-- note", "````", "<div hidden>", "<% a"]
)
def test_new_text_after_an_old_opener_is_held(opener):
    assert faults(f"{opener}\n\n## Care\n\nIt is full.\n", old=f"{opener}\n")


@pytest.mark.parametrize("old", ["%%\n\nnote\n\n%%\n", "<!--\n\nnote\n\n-->\n"])
def test_new_text_passes_after_an_old_comment_but_not_inside_it(old):
    assert not faults(old + "\nIt is full.\n", old)
    assert faults(old.replace("note", "note\n\nIt is full."), old)


def test_removing_the_end_of_a_comment_hides_what_follows():
    assert "comment" in faults("%% a\n\nIt is full.\n", old="%% a %%\n\nIt is full.\n")


def test_an_edit_beside_old_html_passes_and_a_second_copy_does_not():
    assert not faults("A<br>tank is full.\n", old="A<br>tank.\n")
    assert faults("A<br>tank<br>.\n", old="A<br>tank.\n")


@pytest.mark.parametrize("path", [PAGE, "wiki/index.md", "wiki/log.md"])
def test_a_new_definition_cannot_make_an_image_of_old_text(path):
    old = "![r]\n\n## Care\n\n"
    assert "fetch this image" in faults(f"{old}[r]: {KNOWN}\n", old, path)


def test_a_finding_gives_its_line_in_a_log_that_only_grew():
    old = "# Log\n\n## One\n\n## Two\n"
    facts = facts_of({"wiki/log.md": old + "\n<b>x</b>\n"}, {"wiki/log.md": old})
    assert [finding.line for finding in findings(inert, facts)] == [7]


def test_the_log_may_name_a_models_server():
    assert not faults("- model: `openai:m@http://127.0.0.1:8080/v1`\n", path="wiki/log.md")


@pytest.mark.parametrize(
    "keys",
    [
        "aliases: [https://example.com]",
        'title: "a\\u200bb"',
        'title: "<img src=x>"',
        f"banner: {KNOWN}",
        "title: <% go() %>",
        "a: [\n<script>",
    ],
)
def test_frontmatter_is_read_too(keys):
    assert findings(inert, facts_of({PAGE: f"---\n{keys}\n---\n"}, sources=[SOURCE]))


def test_a_title_may_name_an_element():
    assert not findings(inert, facts_of({PAGE: '---\ntitle: "The <script> element"\n---\n'}))


def test_a_deposit_may_have_any_url_but_nothing_live():
    path = "raw/captured/note.md"
    assert not findings(inert, facts_of({path: "See [this](https://example.com).\n"}))
    assert findings(inert, facts_of({path: "![x](https://example.com/a.png)\n"}))


def test_a_rendered_source_full_of_markup_passes():
    filed = Filed(
        "# Notes on <b> and https://example.org/100%25\n\n## Usage:\n\n"
        "Write `<b>`, `= x` or \\<i> and 50\\%\\% at <https://example.org/a_(b)>.\n\n"
        "| a | b |\n|-|-|\n| `x \\| y` | k:: v https://example.org/~me |\n\n"
        "```mermaid\ngraph TD\n```\n"
    )
    quoted = [filed.quotes(sentence.number) for sentence in filed.document.sentences]
    wiki = filed.played(EMPTY, add("Notes", *quoted, credited=True))
    assert len(quoted) == 3
    assert findings(inert, facts_of(dict(wiki.texts), sources=[filed])) == []


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"`!$=|\\[]()>-# a", "<b>", "%%", "::", "&zwj;", "\\href{"])))
def test_whatever_kgbot_escapes_is_inert(parts):
    assert faults(escape_start(to_markdown("".join(parts))) + "[^k1]\n") == ""
