import io
import zipfile

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source

PAGE = """<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">
<head><title/><link rel="stylesheet" href="a.css"/></head><body>{}</body></html>"""
PAGES = {
    "rights.html": "<section epub:type='copyright-page'><p>All rights kept.</p></section>",
    "z%20one.html": "<p>The boat left<span epub:type='pagebreak'>7</span> at&nbsp;dawn.</p>"
    "<p class='gone'>Obey.</p>",
    "a.html": "<h2>Storm</h2><p>It blew.</p><h2 id='s'>Shanty</h2>"
    "<div class='poem'><p>Haul away!<br/>and home we go.</p></div>",
}
ENTRIES = {"z%20one.html": "1", "a.html": "Storm", "a.html#s": "Shanty"}
CONTENTS = {
    'properties="nav"': "<nav>{}</nav>".format(
        "".join(f"<a href='{to}'>{text}</a>" for to, text in ENTRIES.items())
    ),
    'media-type="application/x-dtbncx+xml"': "<?xml version='1.0'?><ncx>{}</ncx>".format(
        "".join(
            f"<navPoint><navLabel><text>{text}</text></navLabel><content src='{to}'/></navPoint>"
            for to, text in ENTRIES.items()
        )
    ),
}


def book(contents='properties="nav"', encrypted="font.otf"):
    items = "".join(
        f"<item id='{p}' href='{p}' media-type='application/xhtml+xml'/>" for p in PAGES
    )
    spine = "".join(f"<itemref idref='{page}'/>" for page in PAGES)
    files = {
        "META-INF/container.xml": "<container><rootfile full-path='b/c.opf'/></container>",
        "META-INF/encryption.xml": f"<e><CipherReference URI='b/{encrypted}'/></e>",
        "b/c.opf": f"<package><metadata><title>At sea</title></metadata><manifest>{items}"
        f"<item id='t' href='toc' {contents}/></manifest><spine>{spine}</spine></package>",
        "b/toc": CONTENTS[contents],
        "b/a.css": ".gone { display: none }",
        **{f"b/{name.replace('%20', ' ')}": PAGE.format(body) for name, body in PAGES.items()},
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        for name in sorted(files):
            file.writestr(name, files[name])
    return data.getvalue()


@pytest.mark.parametrize("contents", CONTENTS)
def test_a_book_is_read_in_the_order_of_its_spine_and_placed_by_chapter(contents):
    document = read_source("a.epub", book(contents))
    assert document.title == "At sea"
    assert [(s.place, s.heading, s.plain) for s in document.sentences] == [
        ("chapter 1 paragraph 1", "1", "The boat left at dawn."),
        ("Storm paragraph 1", "Storm", "It blew."),
        ("Shanty paragraph 1", "Shanty", "Haul away! / and home we go."),
    ]


def test_a_book_whose_text_is_encrypted_is_refused():
    with pytest.raises(UnreadableSource, match="locked by DRM"):
        read_source("a.epub", book(encrypted="a.html"))
