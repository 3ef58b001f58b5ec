"""Opens a PDF, or says why it cannot be read."""

from collections import defaultdict

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kgbot.errors import UnreadableSource
from kgbot.sources.printed.headings import spelling

MAX_PAGES = 5_000
MAX_BOOKMARKS = 20_000

_HEADER_WITHIN = 1024


def open_pdf(data: bytes) -> pdfium.PdfDocument:
    if not data:
        raise UnreadableSource("it is empty. Download or export it again.")
    if b"%PDF-" not in data[:_HEADER_WITHIN]:
        raise UnreadableSource(
            "it is not a PDF, despite its name. Give it the right extension, or download it again."
        )
    # PDFium would rebuild what it can, and the pages that are missing would go unnoticed.
    if not data.endswith(b"%%EOF") and b"%%EOF" not in data[-(1 << 16) :].rstrip(b"\0"):
        raise UnreadableSource("it is truncated. Download or export it again.")
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableSource(
                "it is encrypted. Save a copy without the password, and commit that: "
                "under raw/private/ if it is confidential."
            ) from None
        raise damaged() from None
    if len(pdf) > MAX_PAGES:
        pdf.close()
        raise UnreadableSource(f"it has over {MAX_PAGES:,} pages. Split it into smaller files.")
    return pdf


def damaged() -> UnreadableSource:
    return UnreadableSource("it is a damaged PDF. Download or export it again.")


def bookmarks(pdf: pdfium.PdfDocument) -> dict[int, dict[str, int]]:
    """By page, the depth of each entry of the outline."""
    found: dict[int, dict[str, int]] = defaultdict(dict)
    for _, entry in zip(range(MAX_BOOKMARKS), pdf.get_toc(), strict=False):
        target = entry.get_dest()
        if target and (index := target.get_index()) is not None:
            try:
                found[index][spelling(entry.get_title())] = entry.level
            except UnicodeError:
                continue
    return found


def stated_title(pdf: pdfium.PdfDocument) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeError:
        return ""
