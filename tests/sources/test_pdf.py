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
