from kgbot.sources.read import read_source
from kgbot.wiki.source import Form


def test_paragraphs_bullets_and_underlined_headings_are_found():
    source = "Kiln\n====\n\nIt is *hot*.\n\nUse\n---\n1. Load\n   it.\n   • Sweep\n\nDone.\n> Said."
    document = read_source("a.txt", source.encode())
    assert document.title == "Kiln"
    assert [(s.plain, s.place, s.form, s.depth, s.heading) for s in document.sentences] == [
        ("It is *hot*.", "L4", Form.PROSE, 0, ""),
        ("Load it.", "L8-9", Form.STEP, 0, "Use"),
        ("Sweep", "L10", Form.ITEM, 1, "Use"),
        ("Done.", "L12", Form.PROSE, 0, "Use"),
        ("Said.", "L13", Form.PROSE, 0, "Use › Quotation"),
    ]


def test_a_number_wrapped_to_the_start_of_a_line_is_not_a_step():
    source = b"The limits that apply to every firing are those listed in section\n7. They bind."
    assert [s.place for s in read_source("a.txt", source).sentences] == ["L1-2", "L2"]


def test_a_saved_mail_gives_its_subject_and_date():
    document = read_source("mail", b"Subject: Kiln\nDate: Tue, 5 Mar 2024 10:00 +0100\n\nHot.")
    assert (document.title, document.date) == ("Kiln", "2024-03-05")


def test_a_dialogue_is_not_a_header():
    document = read_source("a.txt", b"Q: Is it hot?\nA: Yes.")
    assert [s.heading for s in document.sentences] == ["", ""]
