"""Which characters a page takes back: by a box over them, or by a line through them."""

import ctypes
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kgbot.sources.characters import struck
from kgbot.sources.pdf.drawing import Box, Drawing, Handle, address, colour_of
from kgbot.sources.pdf.overlays import Overlay, overlays_of
from kgbot.sources.pdf.proofs import DARK, Proof
from kgbot.sources.printed.lines import CELL_GAP, Word

REDACTED = "(redacted)"
MIDDLE = 0.3
"""How far above the baseline the middle of a small letter is. This and the next are in sizes."""
STRIKE_BAND = 0.14
MAX_RULE = 0.35
MIN_STRUCK_SHARE = 0.6
"""Of a line's length. A longer one is a chart's or a table's, and meets the text by chance."""
EDGE = 1.0
"""In points. At a box's edge, a pixel is only partly covered."""


class Fate(Enum):
    KEPT = auto()
    COVERED = auto()
    STRUCK = auto()


class Placed(NamedTuple):
    word: Word
    start: int
    end: int
    """Its characters, as the page counts them."""


class _Span(NamedTuple):
    """A box, measured as a `Word` is."""

    left: float
    right: float
    top: float
    bottom: float


class Cancellations:
    def __init__(
        self, page: pdfium.PdfPage, characters: Handle, drawing: Drawing, turns: int
    ) -> None:
        self._page, self._characters, self._drawing, self._turns = page, characters, drawing, turns
        self._bounds: Box = page.get_bbox()
        found = overlays_of(page, drawing, self._bounds)
        self._overlays = [(self._span(overlay.box), overlay) for overlay in found]
        self._sides = [ctypes.c_double() for _ in range(4)]

    def among(self, words: Sequence[Placed], *, is_layer: bool) -> dict[int, Fate]:
        """By the index of a character. `is_layer` is for a scanner's text, which has no ink."""
        covered: list[int] = []
        crossed: list[int] = []
        doubts: list[tuple[int, Box]] = []
        for span, overlay, met in self._meetings(words):
            if overlay.redacts:
                covered += self._along(span, met)
            elif overlay.strikes:
                crossed += self._along(span, met)
            elif span.bottom - span.top > MAX_RULE * met[0].word.size:
                at_risk = (one for one in met if self._may_hide(overlay, one, is_layer))
                doubts += ((at, overlay.box) for at in self._along(span, at_risk))
            elif overlay.is_inked:
                crossed += self._struck(span, met)
        covered += self._unseen(doubts, is_layer)
        return dict.fromkeys(crossed, Fate.STRUCK) | dict.fromkeys(covered, Fate.COVERED)

    def _meetings(self, words: Sequence[Placed]) -> Iterator[tuple[_Span, Overlay, list[Placed]]]:
        """Each overlay with the words of a line through whose middle it passes."""
        lines: dict[tuple[float, float], list[Placed]] = defaultdict(list)
        for one in words if self._overlays else ():
            lines[one.word.base, one.word.size].append(one)
        for (base, size), line in lines.items():
            high, low = base - (MIDDLE + STRIKE_BAND) * size, base - (MIDDLE - STRIKE_BAND) * size
            for span, overlay in self._overlays:
                if span.top <= low and span.bottom >= high and span.right - span.left > size / 4:
                    met = [w for w in line if w.word.left < span.right and w.word.right > span.left]
                    if met and _is_level(span, high, low, size):
                        yield span, overlay, met

    def _may_hide(self, overlay: Overlay, one: Placed, is_layer: bool) -> bool:
        """A shape hides what was drawn before it, and what is written on it in its own colour."""
        if overlay.shape is None:
            return True
        if overlay.is_path and overlay.paint is None:
            return False
        if is_layer:
            return max(overlay.paint or (0,)) < DARK
        for text in map(self._text, (one.start, one.end - 1)):
            ink = colour_of(raw.FPDFPageObj_GetFillColor, text)
            contrast = (abs(a - b) for a, b in zip(ink, overlay.paint or (), strict=False))
            if self._drawing.is_over(overlay.shape, text) or max(contrast, default=255) < DARK:
                return True
        return False

    def _struck(self, span: _Span, met: Sequence[Placed]) -> list[int]:
        """A bar over one sign, or through it, is mathematics."""
        found = list(self._along(span, met))
        boxes = [self._span(self._box(at)) for at in found]
        length = max((b.right for b in boxes), default=0) - min((b.left for b in boxes), default=0)
        codes = (raw.FPDFText_GetUnicode(self._characters, at) for at in found)
        is_digit = any(ord("0") <= code <= ord("9") for code in codes)
        fits = length >= MIN_STRUCK_SHARE * (span.right - span.left)
        return found if fits and (len(found) > 1 or is_digit) else []

    def _unseen(self, doubts: Sequence[tuple[int, Box]], is_layer: bool) -> Iterator[int]:
        if not doubts:
            return
        texts = {address(text): text for at, _ in doubts if (text := self._text(at))}
        proof = Proof(self._page, texts.values())
        for at, (left, bottom, right, top) in doubts:
            a, b, c, d = self._box(at)
            (a, c), (b, d) = _within(a, c, left, right), _within(b, d, bottom, top)
            if a < c and b < d:
                box = a, b, c, d
                if proof.is_dark(box) if is_layer else not proof.shows_text(box):
                    yield at

    def _along(self, span: _Span, words: Iterable[Placed]) -> Iterator[int]:
        for one in words:
            for at in range(one.start, one.end):
                own = self._span(self._box(at))
                if span.left <= (own.left + own.right) / 2 <= span.right:
                    yield at

    def _text(self, index: int) -> Handle:
        return raw.FPDFText_GetTextObject(self._characters, index)

    def _box(self, index: int) -> Box:
        left, right, bottom, top = self._sides
        raw.FPDFText_GetCharBox(self._characters, index, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    def _span(self, box: Box) -> _Span:
        (a, b, c, d), (left, bottom, right, top) = box, self._bounds
        match self._turns:
            case 0:
                return _Span(a, c, top - d, top - b)
            case 1:
                return _Span(b, d, a - left, c - left)
            case 2:
                return _Span(-c, -a, b - bottom, d - bottom)
            case _:
                return _Span(-d, -b, right - c, right - a)


def spelt_out(words: Iterable[tuple[Word, Fate]]) -> list[Word]:
    """Neighbours that share a fate become one word, which says what became of them."""
    runs: list[tuple[Word, Fate]] = []
    for word, fate in words:
        last, before = runs[-1] if runs else (word, Fate.KEPT)
        is_next = abs(word.base - last.base) < last.size / 2 and (
            abs(word.left - last.right) < CELL_GAP * last.size
        )
        if fate is before is not Fate.KEPT and is_next:
            text = last.text + " " * (not word.glued) + word.text
            runs[-1] = last._replace(text=text, right=word.right), fate
        else:
            runs.append((word, fate))
    wording = {Fate.KEPT: "{}", Fate.COVERED: REDACTED, Fate.STRUCK: struck("{}")}
    return [word._replace(text=wording[fate].format(word.text)) for word, fate in runs]


def _is_level(span: _Span, high: float, low: float, size: float) -> bool:
    """A thin line has its middle at the letters', and a box has theirs within it."""
    if span.bottom - span.top <= MAX_RULE * size:
        return high <= (span.top + span.bottom) / 2 <= low
    return span.top <= (high + low) / 2 <= span.bottom


def _within(start: float, end: float, low: float, high: float) -> tuple[float, float]:
    """The part of a character that is well inside a box or, if none is, inside it at all."""
    inner = max(start, low + EDGE), min(end, high - EDGE)
    return inner if inner[0] < inner[1] else (max(start, low), min(end, high))
