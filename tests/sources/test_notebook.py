import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source


def notebook(*cells):
    about = {"kernelspec": {"language": "python"}}
    return json.dumps({"nbformat": 4, "metadata": about, "cells": cells}, ensure_ascii=False)


def markdown(text, *tags):
    return {"cell_type": "markdown", "source": text.splitlines(True), "metadata": {"tags": tags}}


def code(text, *outputs):
    return {"cell_type": "code", "source": text, "outputs": outputs}


def read(text, encoding="utf-8"):
    return read_source("a.ipynb", text.encode(encoding))


FIRING = notebook(
    markdown("# The *kiln*\n\nIt is in the café.\n\n## Heat\n\n```\n# no heading\n```"),
    markdown("Hidden.", "remove-cell"),
    code(
        "heat()",
        {"output_type": "stream", "name": "stdout", "text": ["10%\r100%\n", "\x1b[1mdone\n"]},
        {"output_type": "stream", "name": "stderr", "text": "a warning"},
        {"output_type": "display_data", "data": {"image/png": "AA", "text/plain": "<Figure>"}},
        {"output_type": "error", "ename": "ValueError", "evalue": "cold", "traceback": ["x"]},
    ),
    markdown("It worked. <!-- Hidden. -->"),
)


def test_cells_and_their_text_outputs_stand_under_the_headings_of_earlier_cells():
    document = read(FIRING)
    assert document.title == "The kiln"
    assert [(s.plain, s.place, s.heading, s.language) for s in document.sentences] == [
        ("It is in the café.", "cell 1", "", ""),
        ("# no heading", "cell 1", "Heat", ""),
        ("heat()", "cell 3", "Heat", "python"),
        ("100%\ndone", "cell 3", "Heat › Output", "text"),
        ("ValueError: cold", "cell 3", "Heat › Output", "text"),
        ("It worked.", "cell 4", "Heat", ""),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_makes_no_difference(encoding):
    assert read(FIRING, encoding) == read(FIRING)


def test_a_long_output_is_read_at_both_ends():
    printed = {"output_type": "stream", "text": [f"step {n}\n" for n in range(1000)]}
    _, start, end = read(notebook(code("train()", printed))).sentences
    assert (start.plain.split("\n")[-1], end.plain.split("\n")[0]) == ("step 49", "step 950")


def test_version_3_is_read():
    cells = [{"cell_type": "heading", "level": 1, "source": "Kiln"}]
    cells += [{"cell_type": "code", "input": ["1 + 1"], "outputs": [{"text": ["2"]}]}]
    document = read(json.dumps({"worksheets": [{"cells": cells}]}))
    assert (document.title, [s.plain for s in document.sentences]) == ("Kiln", ["1 + 1", "2"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [(FIRING[:-9], "cut short"), ("[" * 99_999, "JSON"), ("[1]", "no cells"), ("", "empty")],
    ids=range(4),
)
def test_what_is_no_notebook_is_refused(text, reason):
    with pytest.raises(UnreadableSource, match=reason):
        read(text)


def test_a_real_notebook_is_read_to_its_last_cell(corpus):
    document = read_source("a.ipynb", (corpus / "formats/python-intro.ipynb").read_bytes())
    assert [s.place for s in document.sentences if "start our tour" in s.text] == ["cell 11"]


KEYS = "source", "outputs", "metadata", "tags", "data", "text", "text/plain", "ename", "level"
VALUES = st.recursive(
    st.sampled_from([None, 3, "", "Word.", "# A\n", "\ud800", "```"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=5,
)


@settings(max_examples=60)
@given(st.sampled_from(["code", "markdown", "heading"]), VALUES, VALUES)
def test_a_cell_of_any_shape_is_read_or_refused(kind, source, outputs):
    cell = {"cell_type": kind, "source": source, "outputs": outputs, "metadata": outputs}
    with suppress(UnreadableSource):
        sentences = read(json.dumps({"cells": [cell]})).sentences
        assert all(s.place == "cell 1" and s.text.encode() for s in sentences)
