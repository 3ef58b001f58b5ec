from kgbot.sources.blocks import Blocks, Piece, in_place
from kgbot.wiki.source import Form
from kgbot.wiki.statement import Citation


def test_a_sentence_across_two_places_is_named_by_both():
    blocks = Blocks(span=lambda first, last: f"{first}-{last.removeprefix('p. ')}")
    blocks.paragraph(Piece("It is hot. It cools", "p. 1"), Piece("slowly. It is cold.", "p. 2"))
    assert [(s.text, s.place) for s in blocks.document().sentences] == [
        ("It is hot.", "p. 1"),
        ("It cools slowly.", "p. 1-2"),
        ("It is cold.", "p. 2"),
    ]


def test_rows_items_and_embedded_markdown_keep_their_shape():
    blocks = Blocks()
    blocks.table(["Kiln", "Cone"], [(["Gas", "10"], "row 2")])
    blocks.heading(1, "Firing", "cell 1")
    with blocks.item(Form.STEP):
        blocks.paragraph(Piece("Load *it*.", "cell 1"))
    blocks.markdown("# Cooling\n\nWait **a day**.", "cell 2")
    row, step, wait = blocks.document().sentences
    assert (row.text, row.columns, row.place) == ("Gas | 10", ("Kiln", "Cone"), "row 2")
    assert (step.form, step.plain) == (Form.STEP, "Load *it*.")
    assert (wait.number, wait.plain, wait.place) == (3, "Wait a day.", "cell 2")
    assert wait.headings == ("Firing", "Cooling")
    assert row.block < step.block < wait.block


def test_any_name_can_stand_in_a_footnotes_place():
    citation = Citation("raw/a.xlsx", in_place('Q1, <b>"net"</b>: [[x]]') + " row 2", "", "1 | 2")
    assert Citation.parse(citation.footnote("k", "wiki/a.md").removeprefix("[^k]: ")) == citation
