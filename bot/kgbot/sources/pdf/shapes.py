"""What a page draws besides text: pictures, backgrounds and bullets."""

import ctypes
from collections.abc import Iterator, Sequence

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kgbot.sources.pdf.drawing import Box, Drawing
from kgbot.sources.printed.lines import Word

MAX_OBJECTS = 5_000
"""A page with more is a drawing, whose dots are no bullets."""


def backdrops(page: pdfium.PdfPage) -> list[Box]:
    """What white text can be seen against."""
    return [box for shape, box in _shapes(page) if _is_tinted(shape)]


def pictured(page: pdfium.PdfPage) -> float:
    left, bottom, right, top = page.get_bbox()
    boxes = (box for shape, box in _shapes(page) if shape.type == raw.FPDF_PAGEOBJ_IMAGE)
    area = sum((c - a) * (d - b) for a, b, c, d in boxes)
    return float(area / max(abs((right - left) * (top - bottom)), 1.0))


def with_bullets(drawing: Drawing, height: float, words: list[Word]) -> list[Word]:
    """A browser draws a list's bullets as small shapes."""
    dots = list(_dots(drawing, height))
    if not 0 < len(dots) < 200:
        return words
    marked: list[Word] = []
    for word in words:
        if not marked or abs(marked[-1].base - word.base) > word.size / 2:
            marked += _bullet(word, dots)
        marked.append(word)
    return marked


def _bullet(word: Word, dots: Sequence[tuple[float, float]]) -> list[Word]:
    for x, y in dots:
        if 0.3 < (word.left - x) / word.size < 2 and 0 < (word.base - y) / word.size < 0.7:
            return [Word("•", x, x, word.base, word.size)]
    return []


def _dots(drawing: Drawing, height: float) -> Iterator[tuple[float, float]]:
    for shape in drawing.shapes if drawing.count <= MAX_OBJECTS else ():
        left, bottom, right, top = shape.box
        is_dot = 2 < right - left < 8 and abs(right - left - top + bottom) < 1
        if is_dot and shape.is_path and not shape.is_nested:
            yield (left + right) / 2, height - (top + bottom) / 2


def _shapes(page: pdfium.PdfPage) -> Iterator[tuple[pdfium.PdfObject, Box]]:
    kinds = raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING
    for shape in page.get_objects(kinds):
        box, form = shape.get_bounds(), shape.container
        while form is not None:
            box, form = form.get_matrix().on_rect(*box), form.container
        yield shape, box


def _is_tinted(shape: pdfium.PdfObject) -> bool:
    if shape.type != raw.FPDF_PAGEOBJ_PATH:
        return True
    fill, stroke, colour = ctypes.c_int(), ctypes.c_int(), [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPath_GetDrawMode(shape, fill, stroke)
    raw.FPDFPageObj_GetFillColor(shape, *colour)
    return bool(fill.value and colour[3].value) and any(part.value < 235 for part in colour[:3])
