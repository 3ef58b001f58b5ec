from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.errors import UnreadableSource
from kgbot.sources.code import read_named
from kgbot.sources.read import read_source
from kgbot.wiki.source import Form
from tests.sources.test_quotations import check

PYTHON = '''\
#!/usr/bin/env python
# Copyright 2024 The Studio.
"""Fires pots."""

class Kiln:
    @cache
    def fire(self, cone):
        """Heats the kiln
        slowly.

        Args:
            cone: How hot. By number.

        >>> kiln.fire(6)
        1222
        """
        # Never faster.
        return """
# Not a comment.
"""

# heat = 1300
# cool()
'''
GO = """\
package kiln

// Fire heats the kiln. It gives
// the peak.
func (k *Kiln) Fire() int {
\tk.close()  \x20
\t// Wait here.
\treturn 1
}
"""


def found(name, text):
    return [(s.plain, s.place, s.heading) for s in read_named(name, text.encode()).sentences]


def test_docstrings_are_prose_under_the_names_that_they_describe():
    assert found("kiln.py", PYTHON) == [
        ("#!/usr/bin/env python", "L1", ""),
        ("Copyright 2024 The Studio.", "L2", "Copyright"),
        ("Fires pots.", "L3", ""),
        ("class Kiln:", "L5", "Kiln"),
        ("@cache\ndef fire(self, cone):", "L6-7", "Kiln › fire"),
        ("Heats the kiln slowly.", "L8-9", "Kiln › fire"),
        ("Args:", "L11", "Kiln › fire"),
        ("cone: How hot. By number.", "L12", "Kiln › fire"),
        (">>> kiln.fire(6)\n1222", "L14-15", "Kiln › fire"),
        ("Never faster.", "L17", "Kiln › fire"),
        ("\n".join(PYTHON.split("\n")[17:23]), "L18-23", "Kiln › fire"),
    ]


def test_a_body_is_kept_byte_for_byte_with_its_comments_and_its_language():
    document = read_named("kiln.go", GO.encode())
    *_, first, second, body = document.sentences
    assert (first.plain, second.plain) == ("Fire heats the kiln.", "It gives the peak.")
    assert body.plain == GO[GO.index("func") : -1]
    assert (document.title, body.form, body.language) == ("kiln.go", Form.CODE, "go")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rs", "/// It heats.\n#[inline]\npub fn fire() {}"),
        ("a.js", "class K {\n  /**\n   * It heats.\n   * @param n\n   */\n  fire(n) {\n  }\n}"),
        ("a.c", "#include <a.h>\n/* It heats. */\nint fire(void)\n{\n}"),
        ("a.sh", "# shellcheck disable=SC1\n# It heats.\nfire() {\n  :\n}"),
        ("a.el", ";; It heats.\n(defun fire ())"),
    ],
)
def test_a_comment_belongs_to_the_definition_below_it(name, text):
    sentences = read_named(name, text.encode()).sentences
    prose = [(s.plain, s.headings[-1:]) for s in sentences if s.form is Form.PROSE]
    assert prose == [("It heats.", ("fire",))]


@pytest.mark.parametrize("saved", [GO.encode("utf-16"), GO.replace("\n", "\r\n").encode()])
def test_encoding_and_line_ends_make_no_difference(saved):
    assert read_named("a.go", saved) == read_named("a.go", GO.encode())


def test_minified_code_is_refused():
    with pytest.raises(UnreadableSource, match="minified"):
        read_named("a.js", b"a();" * 9999)


PIECES = [
    *("word", "Next", ". ", " ", "\t", "\n", "\n", "\n\n", "\n    ", "\f", "\u200b", "x = 1;"),
    *("\n# ", "\n// ", "\n/** ", "\n * ", "*/", '\n"""', '"""\n', "'", "```", ">>> ", "> ", "- "),
    *("\ndef f():\n    ", "\nclass C {\n", "\n}\n", "@param ", "@example", "Args:", "a: b", "---"),
]


@settings(max_examples=120)
@given(
    st.sampled_from(["a.py", "a.rs"]), st.lists(st.sampled_from(PIECES), min_size=8, max_size=40)
)
def test_every_quotation_is_in_the_lines_that_its_place_names(name, pieces):
    data = "".join(pieces).encode()
    with suppress(UnreadableSource):
        check(read_source(name, data), data)
