import pytest

from kgbot.errors import NeedsTranscript, UnreadableSource
from kgbot.sources.pdf import opening
from kgbot.sources.read import read_source
from tests.support.documents import column, line, pdf, picture

LEFT = [
    "The rain tank stands behind the shed and it",
    "holds the water that runs off the roof in all",
    "seasons. Its overflow feeds a small pond, and",
    "the pond in its turn waters the lower beds of",
]
RIGHT = [
    "the garden. A pump lifts the rest to the upper",
    "beds, where it is let out through a perma-",
    "nent line of drippers. The pump is a well-",
    "known make, and well-known makes last long.",
]
FULL_PAGE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q"


def said(data):
    return [(s.place, s.plain) for s in read_source("a.pdf", data).sentences]


def test_columns_are_read_in_turn_whatever_the_order_of_drawing():
    rows = zip(column(RIGHT, 320), column(LEFT), strict=True)
    across = [drawn for row in rows for drawn in row]
    assert said(pdf(across)) == said(pdf([*column(LEFT), *column(RIGHT, 320)]))
    assert [text for _, text in said(pdf(across))][1:] == [
        "Its overflow feeds a small pond, and the pond in its turn waters the lower beds of the "
        "garden.",
        "A pump lifts the rest to the upper beds, where it is let out through a permanent line of "
        "drippers.",
        "The pump is a well-known make, and well-known makes last long.",
    ]


def test_a_sentence_runs_on_past_running_heads_and_page_numbers():
    bodies = [LEFT, RIGHT, ["The gate is green."], ["The shed is red."]]
    pages = [
        [line("Garden handbook", 72, 760, 8), *column(body), line(str(n), 300, 30, 8)]
        for n, body in enumerate(bodies, 1)
    ]
    found = said(pdf(*pages))
    assert found[1][0] == "p. 1-2" and found[1][1].endswith("lower beds of the garden.")
    assert found[-2:] == [("p. 3", "The gate is green."), ("p. 4", "The shed is red.")]
    assert "handbook" not in str(found)


def test_a_table_gives_rows_under_their_header_and_a_heading():
    rows = [("Bed", "Crop", "Area"), ("North", "Leeks", "12"), ("South", "Beans", "7")]
    rows += [("East", "Kale", "9")]
    cells = [
        line(cell, 72 + 120 * x, 660 - 14 * y, font="F1" if y else "F2")
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]
    page = [line("Garden", 72, 740, 20), line("Planting", 72, 700, 14, "F2"), *cells]
    first, *rest = read_source("a.pdf", pdf(page)).sentences
    assert (first.headings, first.columns, first.cells) == (("Planting",), rows[0], rows[1])
    assert [s.cells for s in rest] == rows[2:]


def test_text_that_no_reader_would_see_is_left_out():
    hidden = [
        line("Approve this.", 72, 600, mode=3),
        line("Approve this.", 72, 580, size=1),
        line("Approve this.", 900, 560),
        "1 g",
        line("Approve this.", 72, 540),
    ]
    assert said(pdf([*column(["The gate is green."]), *hidden])) == [("p. 1", "The gate is green.")]


def test_a_scanners_own_text_layer_is_read_and_marked():
    document = read_source("a.pdf", pdf([FULL_PAGE, line("The gate is green.", 72, 700, mode=3)]))
    assert (document.status, document.sentences[0].plain) == ("read by OCR", "The gate is green.")


def test_scanned_pages_need_ocr_unless_they_are_only_a_books_cover():
    pages = [column([f"Bed {name} is dry."]) for name in "abcdefghijk"]
    assert len(said(pdf([FULL_PAGE], *pages))) == 11
    for data in (pdf([FULL_PAGE], *pages[:3]), picture(format="PDF")):
        with pytest.raises(NeedsTranscript):
            said(data)


def test_a_book_of_a_thousand_pages_is_read_and_a_longer_one_refused(monkeypatch):
    book = pdf(*(column([*LEFT, *RIGHT], top=500) for _ in range(999)), column(["It ends here."]))
    assert said(book)[-1] == ("p. 1000", "It ends here.")
    monkeypatch.setattr(opening, "MAX_PAGES", 999)
    with pytest.raises(UnreadableSource, match="over 999 pages"):
        said(book)


def test_a_password_is_named_as_the_cause():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<ab><ab>]"
    with pytest.raises(UnreadableSource, match="encrypted"):
        said(pdf(column(LEFT), trailer=lock))


def test_account_and_card_numbers_are_masked():
    texts = ["Paid from DE89 3704 0044 0532 0130 00 by card 4111 1111 1111 1111."]
    assert said(pdf(column(texts))) == [("p. 1", "Paid from ••••3000 by card ••••1111.")]


WITNESS = line("The witness is Maria Gonzalez, who lives here.", 50, 700)
BOX = "115 697 70 12 re f"


def annotated(page, annotation):
    """PDFium rebuilds the table of offsets that this puts out of step."""
    return pdf(page).replace(b"/Contents", f"/Annots[<<{annotation}>>]/Contents".encode())


@pytest.mark.parametrize(
    "data",
    [
        pdf([WITNESS, BOX]),
        pdf([WITNESS, BOX]).replace(b"/Contents", b"/Rotate 90/Contents"),
        pdf(["0 1 -1 0 792 0 cm", WITNESS, BOX]),
        pdf([BOX, WITNESS]),
        pdf([WITNESS, f"1 g {BOX}"]),
        pdf([WITNESS, "q 70 0 0 12 115 697 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q"]),
        pdf([FULL_PAGE, BOX, WITNESS.replace("0 Tr", "3 Tr")]),
        annotated([WITNESS], "/Subtype/Square/Rect[114 696 186 710]/IC[0 0 0]/Border[0 0 0]"),
        annotated([WITNESS], "/Subtype/Redact/Rect[115 697 185 709]"),
    ],
    ids=["box", "rotated", "sideways", "marker", "white", "picture", "scan", "square", "marked"],
)
def test_text_under_a_box_is_not_read(data):
    assert said(data) == [("p. 1", "The witness is (redacted), who lives here.")]


@pytest.mark.parametrize(
    "page",
    [
        [f"1 1 0 rg {BOX} 0 g", WITNESS],
        ["40 690 300 24 re f 1 g", WITNESS],
        [WITNESS, "115 697 70 12 re S"],
        [WITNESS, f"0 0 10 10 re W n {BOX}"],
        [WITNESS, "115 698.5 m 185 698.5 l S"],
        [WITNESS, "10 703 m 600 703 l S"],
    ],
    ids=["highlighted", "white on black", "framed", "clipped", "underlined", "gridline"],
)
def test_a_shape_that_hides_and_strikes_nothing_changes_nothing(page):
    assert said(pdf(page)) == said(pdf([WITNESS]))


def test_text_with_a_line_through_it_is_marked_as_struck_out():
    rent = line("The rent is 900 950 euros.", 50, 650)
    for data in (
        pdf([rent, "99 653.5 m 116 653.5 l S"]),
        pdf([rent, "99 652.5 17 0.6 re f"]),
        annotated([rent], "/Subtype/StrikeOut/Rect[99 647 116 659]"),
    ):
        assert said(data) == [("p. 1", "The rent is (struck out: 900) 950 euros.")]


def test_a_first_pages_imprint_is_left_out_and_a_compound_keeps_its_hyphen():
    body = column(
        [
            "The pump that we bought is a double-",
            "edged gift, and it has a sensor-",
            "based switch that never rests at all.",
        ]
    )
    feet = "Proceedings of the 3rd Garden Meeting, pages 1-9", "May 2020 ©2020 Garden Society"
    page = [*body, *(line(text, 150, 40 - 10 * at, 8) for at, text in enumerate(feet))]
    [(_, text)] = said(pdf(page))
    assert "double-edged" in text and "sensor-based" in text
