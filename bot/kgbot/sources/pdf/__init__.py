"""PDF, through PDFium."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import pypdfium2 as pdfium

from kgbot.errors import NeedsTranscript, UnreadableSource
from kgbot.sources.pdf.opening import bookmarks, damaged, open_pdf, stated_title
from kgbot.sources.pdf.words import PageText, page_text
from kgbot.sources.printed.flow import document_of
from kgbot.sources.printed.lines import Page, Word, lines_of
from kgbot.wiki.source import BY_OCR, Document

if TYPE_CHECKING:
    from PIL.Image import Image

Ocr = Callable[["Image"], tuple[float, list[Word]]]

PLATES = 0.1
"""Under this share of a document, pages without text are its cover and its pictures."""
STAMP = 100
"""So many characters on a picture that fills the page are a scanner's stamp or a caption."""
OUTLINED = 200
"""So many shapes and no text: letters that were turned into curves."""
RENDERED_PIXELS = 3300


def read(data: bytes) -> Document:
    return read_with(data, None)


def read_with(data: bytes, ocr: Ocr | None) -> Document:
    with closing(open_pdf(data)) as pdf:
        try:
            return _read(pdf, ocr)
        except pdfium.PdfiumError:
            raise damaged() from None


def _read(pdf: pdfium.PdfDocument, ocr: Ocr | None) -> Document:
    outline, pages, scanned, layered = bookmarks(pdf), [], [], 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            text = page_text(page)
        words = [] if text.is_garbled else text.shown
        if _is_scanned(text) and text.invisible and not text.is_garbled:
            words, layered = text.invisible, layered + 1
        elif _is_scanned(text):
            scanned.append(index)
        pages.append(Page(f"p. {index + 1}", text.height, lines_of(words), outline[index]))
    if needs_ocr := bool(scanned) and len(scanned) >= PLATES * len(pages):
        from kgbot.sources.image import refuse_many_pages

        refuse_many_pages(len(scanned))
        if ocr is None:
            raise NeedsTranscript("it is a scan, and no run has read it yet.")
        for index in scanned:
            height, words = ocr(_rendered(pdf, index))
            pages[index] = replace(pages[index], height=height, lines=lines_of(words))
    if not any(page.lines for page in pages):
        raise UnreadableSource("it has no text that can be read. Export or scan it again.")
    document = document_of(pages, stated_title(pdf))
    return replace(document, status=BY_OCR) if needs_ocr or layered else document


def _is_scanned(text: PageText) -> bool:
    is_bare = sum(len(word.text) for word in text.shown) < STAMP
    return text.is_garbled or (is_bare and text.pictured > 0.5) or text.shapes > OUTLINED


def _rendered(pdf: pdfium.PdfDocument, index: int) -> "Image":
    with closing(pdf[index]) as page:
        scale = RENDERED_PIXELS / max(1, *page.get_size())
        return cast("Image", page.render(scale=scale, grayscale=True).to_pil())
