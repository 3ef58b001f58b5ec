"""The shapes and annotations that lie where a page's text does: boxes, bars and lines."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kgbot.sources.pdf.drawing import Box, Drawing, Handle, Shape, colour_of

MAX_PATCH = 0.25
"""Of the page. A larger picture over text is the scan of that text, or a watermark."""
MIN_MARKER = 4.0
"""The width of a stroke that can black a line out."""
OPAQUE = 200

_PAINTING = (
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_CIRCLE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_LINE,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_STAMP,
)


@dataclass
class Overlay:
    box: Box
    shape: Shape | None = None
    """`None` for an annotation, which lies over all that the page draws."""
    redacts: bool = False
    strikes: bool = False
    """What an annotation says of itself."""

    @cached_property
    def paint(self) -> tuple[int, ...] | None:
        """The colour with which a path can hide an area."""
        fills, strokes = self._mode
        handle, width = self.shape and self.shape.handle, ctypes.c_float()
        if fills and (fill := colour_of(raw.FPDFPageObj_GetFillColor, handle))[3] >= OPAQUE:
            return fill[:3]
        if strokes and raw.FPDFPageObj_GetStrokeWidth(handle, width) and width.value >= MIN_MARKER:
            return colour_of(raw.FPDFPageObj_GetStrokeColor, handle)[:3]
        return None

    @property
    def is_path(self) -> bool:
        return bool(self.shape and self.shape.is_path)

    @cached_property
    def is_inked(self) -> bool:
        """Whether it shows on white paper, as a line must to strike anything out."""
        getters = raw.FPDFPageObj_GetFillColor, raw.FPDFPageObj_GetStrokeColor
        used = (getter for getter, is_used in zip(getters, self._mode, strict=True) if is_used)
        colours = (colour_of(getter, self.shape and self.shape.handle) for getter in used)
        return any(colour[3] > 100 and min(colour[:3]) < 200 for colour in colours)

    @cached_property
    def _mode(self) -> tuple[bool, bool]:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        if self.shape and self.shape.is_path:
            raw.FPDFPath_GetDrawMode(self.shape.handle, fill, stroke)
        return bool(fill.value), bool(stroke.value)


def overlays_of(page: pdfium.PdfPage, drawing: Drawing, bounds: Box) -> list[Overlay]:
    most = MAX_PATCH * _area(bounds)
    drawn = (Overlay(s.box, s) for s in drawing.shapes if s.is_path or _area(s.box) < most)
    return [*drawn, *_annotations(page)]


def _annotations(page: pdfium.PdfPage) -> Iterator[Overlay]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        redacts, strikes = kind == raw.FPDF_ANNOT_REDACT, kind == raw.FPDF_ANNOT_STRIKEOUT
        boxes = list(_boxes(annotation)) if redacts or strikes or kind in _PAINTING else []
        raw.FPDFPage_CloseAnnot(annotation)
        yield from (Overlay(box, None, redacts, strikes) for box in boxes)


def _boxes(annotation: Handle) -> Iterator[Box]:
    """One for each line that it marks, or else the one around it."""
    count, quad = raw.FPDFAnnot_CountAttachmentPoints(annotation), raw.FS_QUADPOINTSF()
    for index in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield min(xs), min(ys), max(xs), max(ys)
    if not count and raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF()):
        xs2, ys2 = (rect.left, rect.right), (rect.bottom, rect.top)
        yield min(xs2), min(ys2), max(xs2), max(ys2)


def _area(box: Box) -> float:
    return abs((box[2] - box[0]) * (box[3] - box[1]))
