"""Word and PowerPoint files, made by other libraries than the one that reads them."""

import io
import zipfile

import docx
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from kgbot.errors import UnreadableSource
from kgbot.sources import package
from kgbot.sources.read import read_source
from kgbot.wiki.source import Form

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
FOOTNOTES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
INCH = 914_400


def saved(file):
    data = io.BytesIO()
    file.save(data)
    return data.getvalue()


def run(text, format=""):
    return f'<w:r><w:rPr>{format}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(*paragraphs):
    file = docx.Document()
    for inner in paragraphs:
        file.element.body.append(parse_xml(f"<w:p {W}>{inner}</w:p>"))
    return file


def found(name, file):
    return [(s.place, s.heading, s.plain) for s in read_source(name, saved(file)).sentences]


def test_a_word_document_keeps_its_headings_lists_tables_and_quotations():
    file = docx.Document()
    file.add_heading("Harbour rules", 0)
    file.add_heading("Mooring", 1)
    file.add_paragraph("Slow down.", "List Number")
    file.add_paragraph("Mind the wash.", "List Bullet 2")
    table = file.add_table(3, 3)
    cells = ["Berth", "Boat", "Fee", "North", "Skiff", "4", "", "Yawl", "9"]
    for number, text in enumerate(cells):
        table.cell(*divmod(number, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    file.add_paragraph().add_run("Sayings").bold = True
    file.add_paragraph("Any port in a storm.", "Quote")
    document = read_source("a.docx", saved(file))
    assert document.title == "Harbour rules"
    assert [(s.place, s.heading, s.form, s.depth, s.plain) for s in document.sentences] == [
        ("paragraph 1", "Mooring", Form.STEP, 0, "Slow down."),
        ("paragraph 2", "Mooring", Form.ITEM, 1, "Mind the wash."),
        ("table 1 row 2", "Mooring", Form.ROW, 0, "North | Skiff | 4"),
        ("table 1 row 3", "Mooring", Form.ROW, 0, "North | Yawl | 9"),
        ("paragraph 1", "Mooring › Sayings › Quotation", Form.PROSE, 0, "Any port in a storm."),
    ]
    assert document.sentences[2].columns == ("Berth", "Boat", "Fee")


def test_deleted_and_hidden_text_is_not_read_as_current():
    file = word(
        f"{run('The fee is ')}<w:del>{run('4')}</w:del><w:ins>{run('9')}</w:ins>{run('.')}",
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Boats may ')}",
        run("not", "<w:strike/>") + run(" stay.", "<w:vanish w:val='0'/>"),
        run("Obey.", "<w:vanish/>") + run("Obey.", "<w:color w:val='FFFFFF'/>"),
        f"<w:moveFrom>{run('Moved away.')}</w:moveFrom><w:r><w:instrText>PAGE</w:instrText></w:r>",
        run("It is 10") + run("3", "<w:vertAlign w:val='superscript'/>") + run(" m."),
    )
    assert [text for _, _, text in found("a.docx", file)] == [
        "The fee is 9.",
        "Boats may (struck out: not) stay.",
        "It is 10^3 m.",
    ]


def test_a_text_box_is_read_once_and_a_footnote_only_if_it_is_referred_to():
    box = f"<w:txbxContent><w:p>{run('Keep left.')}</w:p></w:txbxContent>"
    either = f"<c:Choice>{box}</c:Choice><c:Fallback>{box}</c:Fallback>"
    file = word(
        f"{run('Boats pay.')}<w:r><w:footnoteReference w:id='8'/></w:r>"
        f"<w:r><c:AlternateContent xmlns:c='urn:c'>{either}</c:AlternateContent></w:r>"
    )
    notes = [(7, "Withdrawn."), (8, "Except ferries.")]
    inner = "".join(f"<w:footnote w:id='{n}'><w:p>{run(t)}</w:p></w:footnote>" for n, t in notes)
    xml = f"<w:footnotes {W}>{inner}</w:footnotes>".encode()
    file.part.relate_to(Part(PackURI("/word/n.xml"), "text/xml", xml, file.part.package), FOOTNOTES)
    assert found("a.docx", file) == [
        ("paragraph 1", "", "Boats pay."),
        ("paragraph 2", "Text box", "Keep left."),
        ("footnote 1", "Footnotes", "Except ferries."),
    ]


def test_a_deck_gives_its_shown_text_tables_charts_and_notes_by_slide():
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (0, 1, 1))
    first.shapes.title.text, first.placeholders[1].text = "Harbour", "A yearly report"
    hidden.placeholders[1].text = "A draft."
    hidden.element.set("show", "0")
    last.shapes.title.text, last.placeholders[1].text = "Traffic", "More boats\nMostly yawls"
    last.placeholders[1].text_frame.paragraphs[1].level = 1
    data = CategoryChartData(number_format="0%")
    data.categories = ["May"]
    data.add_series("Full", [0.07])
    last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 4 * INCH, INCH, INCH, data)
    table = last.shapes.add_table(2, 2, 0, 3 * INCH, INCH, INCH).table
    for number, text in enumerate(["Boat", "Fee", "Yawl", "9"]):
        table.cell(*divmod(number, 2)).text = text
    last.shapes.add_group_shape().shapes.add_textbox(0, INCH, INCH, INCH).text = "In a group."
    last.shapes.add_textbox(-3 * INCH, 0, INCH, INCH).text = "Off the slide."
    last.notes_slide.notes_text_frame.text = "Thank the pilots."
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Fees will rise"
    document = read_source("a.pptx", saved(deck))
    assert document.title == "Harbour"
    assert [(s.place, s.heading, s.depth, s.plain) for s in document.sentences] == [
        ("slide 1", "", 0, "A yearly report"),
        ("slide 3", "Traffic", 0, "More boats"),
        ("slide 3", "Traffic", 1, "Mostly yawls"),
        ("slide 3", "Traffic", 0, "In a group."),
        ("slide 3 row 2", "Traffic", 0, "Yawl | 9"),
        ("slide 3 table 2 row 2", "Traffic › Chart", 0, "May | 7%"),
        ("slide 3 notes", "Traffic › Speaker notes", 0, "Thank the pilots."),
        ("slide 4", "Slide 4", 0, "Fees will rise"),
    ]
    assert document.sentences[5].columns == ("Category", "Full")


def with_body(xml):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        link = "<Relationship Id='a' Type='x/officeDocument' Target='/d.xml'/>"
        file.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        file.writestr("d.xml", xml)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "xml", "cause"),
    [
        ("a.pptx", "<document/>", "not a PowerPoint deck"),
        ("a.docx", "<workbook/>", "not a Word document"),
        ("a.epub", "<document/>", "not an EPUB"),
        ("a.docx", "<document><p>", "missing or damaged"),
        ("a.docx", "<document>" + "<p>" * 400 + "</p>" * 400 + "</document>", "damaged"),
        ("a.docx", "<!DOCTYPE d [<!ENTITY a 'b'>]><document>&a;</document>", "XML entities"),
        ("a.docx", "<document/>", "empty"),
        ("a.docx", "<document/>" + " " * 5_000, "unpacks to more"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_package_is_refused_with_its_cause(monkeypatch, name, xml, cause):
    monkeypatch.setattr(package, "MAX_PART_BYTES", 4_000)
    with pytest.raises(UnreadableSource, match=cause):
        read_source(name, with_body(xml))
