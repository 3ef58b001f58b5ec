"""PDF, through PDFium."""

from contextlib import closing

import pypdfium2 as pdfium

from kgbot.errors import UnreadableSource
from kgbot.sources.pdf.opening import bookmarks, damaged, open_pdf, stated_title
from kgbot.sources.pdf.words import page_text
from kgbot.sources.printed.flow import document_of
from kgbot.sources.printed.lines import Page, lines_of
from kgbot.wiki.source import Document


def read(data: bytes) -> Document:
    with closing(open_pdf(data)) as pdf:
        try:
            outline, pages = bookmarks(pdf), []
            for index in range(len(pdf)):
                with closing(pdf[index]) as page:
                    text = page_text(page)
                place = f"p. {index + 1}"
                pages.append(Page(place, text.height, lines_of(text.shown), outline[index]))
        except pdfium.PdfiumError:
            raise damaged() from None
        if not any(page.lines for page in pages):
            raise UnreadableSource("it has no text. Add a text layer with an OCR program.")
        return document_of(pages, stated_title(pdf))
