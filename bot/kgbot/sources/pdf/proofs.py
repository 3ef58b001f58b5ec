"""Renders a page with and without some of its text, to learn whether that text can be seen.

Clipping, blending and the outline of a shape all decide what it hides, and only the renderer
knows them all.
"""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kgbot.sources.pdf.drawing import Box, Handle

if TYPE_CHECKING:
    from PIL.Image import Image

SCALE = 2.0
MAX_PIXELS = 3000
FAINT = 24
DARK = 64
"""Of 255 levels of grey."""


class Proof:
    def __init__(self, page: pdfium.PdfPage, texts: Iterable[Handle]) -> None:
        from PIL.ImageChops import difference

        self._page, (self._left, bottom, right, self._top) = page, page.get_bbox()
        self._scale = min(SCALE, MAX_PIXELS / max(1, right - self._left, self._top - bottom))
        self._whole = self._rendered()
        modes = [(text, raw.FPDFTextObj_GetTextRenderMode(text)) for text in texts]
        for text, _ in modes:
            raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        self._ink = difference(self._whole, self._rendered())
        for text, mode in modes:
            raw.FPDFTextObj_SetTextRenderMode(text, mode)

    def shows_text(self, box: Box) -> bool:
        return self._brightest(self._ink, box) > FAINT

    def is_dark(self, box: Box) -> bool:
        return self._brightest(self._whole, box) < DARK

    def _rendered(self) -> "Image":
        upright = -self._page.get_rotation() % 360
        bitmap = self._page.render(scale=self._scale, rotation=upright, grayscale=True)
        return cast("Image", bitmap.to_pil().convert("L"))

    def _brightest(self, image: "Image", box: Box) -> int:
        left, right = self._pixels(box[0] - self._left, box[2] - self._left, image.width)
        top, bottom = self._pixels(self._top - box[3], self._top - box[1], image.height)
        return cast(int, image.crop((left, top, right, bottom)).getextrema()[1])

    def _pixels(self, start: float, end: float, size: int) -> tuple[int, int]:
        first = min(max(math.floor(start * self._scale), 0), size - 1)
        return first, min(max(math.ceil(end * self._scale), first + 1), size)
