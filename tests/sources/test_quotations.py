"""The contract that the gate rests on, for any input."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.errors import UnreadableSource
from kgbot.sources.decoding import decode_lines
from kgbot.sources.read import read_source
from kgbot.wiki.source import Document, Form

PIECES = [
    *("word", "Next", "e.g.", "1.0", "日本語", "。", ". ", ".", "?", '"', "(", ")", ":", "::"),
    *(" ", "  ", "    ", "\t", "\f", "\xa0", "\u2028", "\u200b", "\u202e", "\x1c", "\x85"),
    *("\n", "\n", "\n\n", "\n\n", "\r\n", "\r", "\n  ", "\n   ", "\n\n    ", "\n\t"),
    *("\n- ", "\n* ", "\n1. ", "\n> ", "\n# ", "\n===\n", "\n---\n", "\n```\n", "\n~~~py\n"),
    *("*", "**", "_", "__", "`", "``", "~~", "==", "\\", "$", "%%", "|", "&amp;", "&#10;"),
    *("[", "]", "](u)", "![", "[[", "]]", "[^1]", "\n[^1]: ", "[!note]", "[ ] ", "<http://a.b>"),
    *("<!--", "-->", "<b>", "<sup>", "</sup>", "<br>", "\n<div>", "<li>", "\n<pre>", "</pre>"),
    *("\n<table><tr><td>", "<td>", "</tr>", "<del>", "<h2>", "\n!!! note\n    ", "<script>"),
    *("\na | b\n-|-\n", "\n.. ", "\n.. note:: ", "\n.. code:: c\n\n  ", ":pep:`8`", "[1]_", "`_"),
    *("\n:Field: ", "\n| ", "\n>>> ", "\n\n== ==\n", "\n== ==\n", "\n.. math:: ", "Title: "),
    *("\n\n+--+\n|ab|\n+--+\n", "\n.. list-table::\n\n  * - ", "\n.. csv-table::\n\n  a,"),
]


def check(document: Document, data: bytes) -> None:
    lines = decode_lines(data)
    blocks = [sentence.block for sentence in document.sentences]
    assert blocks == sorted(blocks)
    for number, sentence in enumerate(document.sentences, 1):
        assert sentence.number == number
        place = re.fullmatch(r"L(\d+)(?:-(\d+))?", sentence.place)
        assert place
        first, last = int(place[1]), int(place[2] or place[1])
        assert 1 <= first <= last <= len(lines)
        assert sentence.text
        assert sentence.text == " ".join(sentence.text.split())
        placed = " ".join(lines[first - 1 : last]).replace("\u200b", "")
        assert sentence.text in " ".join(placed.split())
        assert sentence.plain.strip()
        allowed = "\u200c\u200d" + ("\n\t" if sentence.form is Form.CODE else "")
        shown = sentence.plain + sentence.heading + "".join(sentence.columns) + document.title
        assert not [
            c for c in shown if unicodedata.category(c) in ("Cc", "Cf") and c not in allowed
        ]
        assert len(sentence.cells) == len(sentence.columns)
        if sentence.form is Form.ROW:
            assert sentence.plain == " | ".join(sentence.cells)


@pytest.mark.parametrize("path", ["a.md", "a.rst", "a.txt"])
@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(pieces=st.lists(st.sampled_from(PIECES), min_size=8, max_size=40))
def test_every_quotation_is_in_the_lines_that_its_place_names(path, pieces):
    data = "".join(pieces).encode()
    with suppress(UnreadableSource):
        check(read_source(path, data), data)


@pytest.fixture
def peps() -> list[Path]:
    if "KGBOT_CORPUS" not in os.environ:
        pytest.skip("KGBOT_CORPUS is not set")
    paths = sorted(Path(os.environ["KGBOT_CORPUS"], "peps").glob("*.rst"))
    assert paths
    return paths


def test_real_peps_are_quoted_exactly_and_described(peps):
    for path in peps:
        document = read_source(path.name, path.read_bytes())
        check(document, path.read_bytes())
        assert document.name == f"PEP {int(path.stem[4:])}"
        assert document.title.startswith(f"{document.name}: ")
        assert document.date
        assert document.status
