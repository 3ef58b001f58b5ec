"""The words that a page of a PDF shows, with their positions and fonts."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kgbot.errors import UnreadableSource
from kgbot.sources.pdf.cancelling import Cancellations, Fate, Placed, spelt_out
from kgbot.sources.pdf.drawing import Box, Drawing
from kgbot.sources.pdf.shapes import backdrops, pictured, with_bullets
from kgbot.sources.printed.lines import Word

MAX_CHARACTERS = 200_000
MIN_SIZE = 2.0
MAX_SLANT = 0.15
"""In quarter turns. Text at a steeper angle is a watermark or a label."""

_WORD = re.compile(r"[^\s\x00\x02]+\x02?|\x02")
"""PDFium gives a hyphen at a line's end as U+0002."""
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf|ec)\w{0,2}bx|\.b\b|-bd")
_MONO = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|nimbusmon|(?:cm|sf|ec)\w{0,2}tt")
_FORCE_BOLD = 1 << 18
_UNKNOWN = re.compile("[\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_ACCENTS = dict(zip("¨´ˆ˜ˇ", "\u0308\u0301\u0302\u0303\u030c", strict=True))
_LOOSE_ACCENT = re.compile("([¨ˆ˜ˇ]|´(?=[aeiouAEIOU]))([A-Za-z])")


class _Font(NamedTuple):
    size: float
    bold: bool
    mono: bool
    turns: int | None
    is_invisible: bool
    is_white: bool


@dataclass(frozen=True)
class PageText:
    height: float
    shown: list[Word]
    invisible: list[Word]
    """Drawn with no ink, as the text layer that a scanner puts over its picture is."""
    pictured: float
    """The share of the page that images cover."""
    is_garbled: bool
    """Its fonts do not say which characters they draw."""
    shapes: int


def page_text(page: pdfium.PdfPage) -> PageText:
    with closing(page.get_textpage()) as characters:
        return _Reading(page, characters).result()


class _Reading:
    def __init__(self, page: pdfium.PdfPage, characters: pdfium.PdfTextPage) -> None:
        self._page, self._handle, self._count = page, characters.raw, characters.count_chars()
        self._bounds: Box = page.get_bbox()
        self._fonts: dict[int, _Font] = {}
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        self._name = ctypes.create_string_buffer(256)

    def result(self) -> PageText:
        if self._count > MAX_CHARACTERS:
            raise UnreadableSource(
                f"a page has over {MAX_CHARACTERS:,} characters. Export it with smaller pages."
            )
        text = self._text()
        runs = list(self._runs(text))
        directions: Counter[int] = Counter()
        for start, end, font, _ in runs:
            if font.turns is not None:
                directions[font.turns] += end - start
        turns = max(directions, key=directions.__getitem__, default=0)
        inked: list[Placed] = []
        layer: list[Placed] = []
        for start, end, font, glued in runs:
            if font.turns == turns and (word := self._word(text, start, end, font, glued)):
                (layer if font.is_invisible else inked).append(Placed(word, start, end))
        drawing = Drawing(self._page)
        cancellations = Cancellations(self._page, self._handle, drawing, turns)
        shown = self._amended(text, inked, cancellations.among(inked, is_layer=False))
        invisible = self._amended(text, layer, cancellations.among(layer, is_layer=True))
        left, bottom, right, top = self._bounds
        letters = sum(end - start for start, end, _, _ in runs)
        is_sparse = sum(len(word.text) for word in shown) < 400
        return PageText(
            abs(right - left if turns % 2 else top - bottom),
            shown if turns else with_bullets(drawing, top, shown),
            invisible,
            pictured(self._page) if is_sparse else 0.0,
            len(_UNKNOWN.findall(text)) + text.count("\0") > 0.3 * letters + 10,
            0 if shown else drawing.count,
        )

    def _text(self) -> str:
        """One character for each index. Asked for all at once, PDFium may leave some out."""
        units = (ctypes.c_ushort * (2 * self._count + 1))()
        if raw.FPDFText_GetText(self._handle, 0, self._count, units) == self._count + 1:
            text = bytes(units)[: 2 * self._count].decode("utf-16-le", "replace")
            if len(text) == self._count and not _UNKNOWN.search(text.replace("\ufffe", "")):
                return text.replace("\ufffe", "\x02")
        codes = map(partial(raw.FPDFText_GetUnicode, self._handle), range(self._count))
        return "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])

    def _amended(self, text: str, words: list[Placed], fates: dict[int, Fate]) -> list[Word]:
        """A word is cut where a box or a line starts or ends within it."""
        if not fates:
            return [one.word for one in words]
        parts: list[tuple[Word, Fate]] = []
        for word, start, end in words:
            font = self._font(start, self._object(start))
            for fate, group in groupby(range(start, end), lambda at: fates.get(at, Fate.KEPT)):
                indices = list(group)
                glued = word.glued or indices[0] != start
                if part := self._word(text, indices[0], indices[-1] + 1, font, glued):
                    parts.append((part, fate))
        return spelt_out(parts)

    def _runs(self, text: str) -> Iterator[tuple[int, int, _Font, bool]]:
        """Words, cut where the font changes, and whether each is glued to the one before."""
        for match in _WORD.finditer(text):
            start, end = match.span()
            first = self._object(start)
            if end - start == 1 or first == self._object(end - 1):
                yield start, end, self._font(start, first), False
                continue
            for font, group in groupby(
                range(start, end), lambda at: self._font(at, self._object(at))
            ):
                indices = list(group)
                yield indices[0], indices[-1] + 1, font, indices[0] != start

    def _object(self, index: int) -> int:
        pointer = raw.FPDFText_GetTextObject(self._handle, index)
        return ctypes.addressof(pointer.contents) if pointer else 0

    def _font(self, index: int, key: int) -> _Font:
        if key not in self._fonts:
            handle, matrix, flags = self._handle, raw.FS_MATRIX(), ctypes.c_int()
            raw.FPDFText_GetMatrix(handle, index, matrix)
            self._name.value = b""
            raw.FPDFText_GetFontInfo(handle, index, self._name, len(self._name), flags)
            name, scale = self._name.value.rpartition(b"+")[2], math.hypot(matrix.a, matrix.b)
            height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / scale if scale else 0.0
            size = abs(raw.FPDFText_GetFontSize(handle, index)) * height
            angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
            is_readable = MIN_SIZE <= size < 1e4 and abs(angle - round(angle)) < MAX_SLANT
            mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index))
            *colour, alpha = parts = [ctypes.c_uint(255 * (at == 3)) for at in range(4)]
            raw.FPDFText_GetFillColor(handle, index, *parts)
            is_filled = mode == raw.FPDF_TEXTRENDERMODE_FILL
            self._fonts[key] = _Font(
                round(size, 1),
                bool(_BOLD.search(name) or flags.value & _FORCE_BOLD),
                bool(_MONO.search(name)),
                round(angle) % 4 if is_readable else None,
                mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (is_filled and alpha.value < 8),
                is_filled and all(part.value > 248 for part in colour),
            )
        return self._fonts[key]

    def _word(self, text: str, start: int, end: int, font: _Font, glued: bool) -> Word | None:
        raw.FPDFText_GetCharOrigin(self._handle, start, self._x, self._y)
        x, y, box = self._x.value, self._y.value, self._box
        left, bottom, right, top = self._bounds
        if not (left - font.size <= x <= right and bottom - font.size <= y <= top):
            return None
        if font.is_white and not any(a <= x <= c and b <= y <= d for a, b, c, d in self._backdrops):
            return None
        raw.FPDFText_GetLooseCharBox(self._handle, end - 1, box)
        along, ends, base = (
            (x, (box.left, box.right), top - y),
            (y, (box.bottom, box.top), x - left),
            (-x, (-box.left, -box.right), y - bottom),
            (-y, (-box.bottom, -box.top), right - x),
        )[font.turns or 0]
        spelt = _spelt(text[start:end])
        if not (spelt and math.isfinite(sum(ends))):
            return None
        first, last = min(along, *ends), max(along, *ends)
        return Word(spelt, first, last, base, font.size, font.bold, font.mono, glued)

    @cached_property
    def _backdrops(self) -> list[Box]:
        return backdrops(self._page)


def _spelt(text: str) -> str:
    text = text.replace("\x02", "-")
    if text.isascii():
        return text if text.isprintable() else _UNKNOWN.sub("", text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _LOOSE_ACCENT.sub(lambda match: match[2] + _ACCENTS[match[1]], text)
    if len(text) == 1 and "\uf000" <= text <= "\uf0ff":
        return "•"  # From a symbol font, as Word draws its bullets.
    return unicodedata.normalize("NFC", _UNKNOWN.sub("", text))
