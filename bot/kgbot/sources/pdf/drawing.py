"""Everything that a page draws, gone through once and in the order of drawing."""

import ctypes
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_DEPTH = 15
MIN_SIDE = 2.0

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, as PDF has them."""
Handle = Any
"""PDFium's pointer to an object."""


class Shape(NamedTuple):
    handle: Handle
    is_path: bool
    box: Box
    order: int
    """How many pieces of text were drawn before it."""
    is_nested: bool


class Drawing:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.shapes: list[Shape] = []
        self.count: int = raw.FPDFPage_CountObjects(page)
        self._texts: list[Handle] = []
        self._sides = [ctypes.c_float() for _ in range(4)]
        self._walk(page.raw, raw.FPDFPage_GetObject, self.count, None, 0)

    def is_over(self, shape: Shape, text: Handle) -> bool:
        return shape.order > self._orders.get(address(text), len(self._texts))

    @cached_property
    def _orders(self) -> dict[int, int]:
        return {address(text): order for order, text in enumerate(self._texts)}

    def _walk(
        self,
        parent: Handle,
        child: Callable[[Handle, int], Handle],
        count: int,
        matrix: pdfium.PdfMatrix | None,
        depth: int,
    ) -> None:
        for index in range(count):
            handle = child(parent, index)
            kind = raw.FPDFPageObj_GetType(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._texts.append(handle)
            elif kind != raw.FPDF_PAGEOBJ_FORM:
                self._add(handle, kind == raw.FPDF_PAGEOBJ_PATH, matrix)
            elif depth < MAX_DEPTH and raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX()):
                inner = pdfium.PdfMatrix.from_raw(own)
                inner = inner.multiply(matrix) if matrix else inner
                within = raw.FPDFFormObj_CountObjects(handle)
                self._walk(handle, raw.FPDFFormObj_GetObject, within, inner, depth + 1)

    def _add(self, handle: Handle, is_path: bool, matrix: pdfium.PdfMatrix | None) -> None:
        left, bottom, right, top = self._sides
        if raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            box = left.value, bottom.value, right.value, top.value
            box = matrix.on_rect(*box) if matrix else box
            if box[2] - box[0] > MIN_SIDE or box[3] - box[1] > MIN_SIDE:
                self.shapes.append(Shape(handle, is_path, box, len(self._texts), bool(matrix)))


def address(handle: Handle) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def colour_of(getter: Callable[..., int], handle: Handle) -> tuple[int, ...]:
    """Red, green, blue and opacity. A pattern has no one colour, and counts as black."""
    parts = [ctypes.c_uint(255 * (at == 3)) for at in range(4)]
    getter(handle, *parts)
    return tuple(part.value for part in parts)
