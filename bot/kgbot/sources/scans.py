"""Pictures and scanned pages as a document, by OCR."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from PIL import Image

from kgbot.sources import image, pdf
from kgbot.sources.printed.flow import document_of
from kgbot.sources.printed.lines import Page, Word, lines_of
from kgbot.sources.tesseract import Engine, Seen
from kgbot.wiki.source import BY_OCR, Document

ILLEGIBLE = "[illegible]"
SURE, SURE_OF_A_NUMBER = 40, 70
"""Tesseract's confidence, out of 100. A misread word shows itself, but a misread number cannot."""
SHORT_SIDE, LONG_SIDE = 2000, 5000
"""In pixels. Small type is read far better once it is enlarged."""

_POINTS_ACROSS = 600
_SAME_SIZE = 0.25
_TALL = re.compile(r"[A-Z\dbdfhkl]")
_DEEP = re.compile(r"[gjpqyQ,;()\[\]/]")
_BULLET = re.compile(r"[e¢«»°©®+*=•.-]")


def read_picture(data: bytes, engine: Engine) -> Document:
    pages = []
    for number, frame in enumerate(image.frames(data), 1):
        height, words = recognised(frame, engine)
        pages.append(Page(f"p. {number}", height, lines_of(words)))
    return replace(document_of(pages), status=BY_OCR)


def read_pdf(data: bytes, engine: Engine) -> Document:
    return pdf.read_with(data, lambda picture: recognised(picture, engine))


def recognised(picture: Image.Image, engine: Engine) -> tuple[float, list[Word]]:
    """The page's height and its words, as if it were a sheet of the usual width."""
    zoom = min(max(1, SHORT_SIDE / min(picture.size)), 3, 32_000 / max(picture.size))
    zoom = min(zoom, LONG_SIDE / min(picture.size))
    width, height = (max(1, round(side * zoom)) for side in picture.size)
    grey = picture.convert("L").resize((width, height), Image.Resampling.LANCZOS)
    lines = [list(run) for _, run in groupby(engine.words(grey), key=lambda seen: seen.line)]
    lines = [line for line in lines if 2 * sum(map(_is_sure, line)) > len(line)]
    scale = _POINTS_ACROSS / width
    usual = median([_size([seen]) for line in lines for seen in line] or [1])
    return height * scale, [word for line in lines for word in _words(line, usual, scale)]


def _is_sure(seen: Seen) -> bool:
    has_digit = any(map(str.isdigit, seen.text))
    return seen.confidence >= (SURE_OF_A_NUMBER if has_digit else SURE)


def _size(line: Sequence[Seen]) -> float:
    """A word's box is only as high as its own letters."""
    return median(
        seen.height / (0.5 + 0.22 * bool(_TALL.search(seen.text)) + 0.22 * _is_deep(seen))
        if seen.text.isascii()
        else seen.height
        for seen in line
    )


def _is_deep(seen: Seen) -> bool:
    return bool(_DEEP.search(seen.text))


def _words(line: Sequence[Seen], usual: float, scale: float) -> Iterator[Word]:
    size = _size(line)
    size = usual if abs(size - usual) < _SAME_SIZE * usual else size
    base = median(seen.top + seen.height - 0.22 * size * _is_deep(seen) for seen in line)
    for at, seen in enumerate(line):
        text = seen.text if _is_sure(seen) else ILLEGIBLE
        if at == 0 and len(line) > 1 and _BULLET.fullmatch(seen.text) and line[1].text.istitle():
            text = "•"
        left, right = seen.left * scale, (seen.left + seen.width) * scale
        yield Word(text, left, right, base * scale, max(1.0, round(size * scale, 1)))
