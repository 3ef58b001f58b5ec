"""One small file of each format, each with a sentence about a café."""

import io
import json
import zipfile

import docx
import pptx

from tests.support.documents import column, pdf, picture, workbook

SAID = "The café opens at nine, and its garden closes at dusk."

_CHAT = {"uuid": "1", "name": "Hours", "chat_messages": [{"sender": "human", "text": SAID}]}
_TURN = {
    "type": "user",
    "uuid": "1",
    "sessionId": "s",
    "message": {"role": "user", "content": SAID},
}
_CELL = {"cell_type": "markdown", "metadata": {}, "source": [SAID]}
_PAGE = (
    f"<html><head><title>Hours</title></head>\n<body><article><p>{SAID}</p></article></body></html>"
)


def _json(value, indent=1):
    return json.dumps(value, ensure_ascii=False, indent=indent) + "\n"


TEXTS = {
    "a.md": f"# Hours\n\n{SAID} See [the map](m.md) and [[Tank]].[^1]\n\n[^1]: Ask.\n",
    "a.txt": f"Hours\n\n{SAID}\n",
    "a.rst": f"Hours\n=====\n\n{SAID}\n",
    "a.org": f":PROPERTIES:\n:ID: a1\n:END:\n#+title: Hours\n\n* Summer\n{SAID} [[id:b2][Tank]]\n",
    "a.py": f'"""{SAID}"""\n\n\ndef hours():\n    return 9\n',
    "a.html": _PAGE,
    "a.csv": f'Date,Note,Amount\n2026-01-03,"{SAID}",-12.50\n2026-02-03,Tea,-3.00\n',
    "a.srt": f"1\n00:00:01,000 --> 00:00:04,000\n{SAID}\n\n2\n00:00:05,000 --> 00:00:06,000\nNo.\n",
    "a.vtt": f"WEBVTT\n\n00:01.000 --> 00:04.000\n<v Host>{SAID}\n",
    "a.eml": "From: shop@example.org\nSubject: Hours\nDate: Sat, 3 Jan 2026 09:00:00 +0000\n"
    f"Content-Type: text/plain; charset=utf-8\n\n{SAID}\n",
    "a.ipynb": _json({"nbformat": 4, "metadata": {}, "cells": [_CELL]}),
    "a.json": _json([_CHAT]),
    "a.jsonl": _json(_TURN, None),
}


def _saved(document):
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _word():
    (document := docx.Document()).add_paragraph(SAID)
    return _saved(document)


def _slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = SAID
    return _saved(deck)


def _book():
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/epub+zip")
        book.writestr(
            "META-INF/container.xml",
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="a.opf"/></rootfiles></container>',
        )
        book.writestr(
            "a.opf",
            '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml" '
            'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine>'
            "</package>",
        )
        book.writestr("a.xhtml", _PAGE)
    return saved.getvalue()


SAMPLES = {
    **{name: text.encode() for name, text in TEXTS.items()},
    "a.pdf": pdf(column([SAID])),
    "a.docx": _word(),
    "a.pptx": _slides(),
    "a.xlsx": workbook([["Note", "Cost"], [SAID, 3], ["Tea", 4]]),
    "a.epub": _book(),
    "a.png": picture(),
}
