"""Pictures and scanned pages as a document, by OCR."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median, median_grouped

from PIL import Image, ImageOps

from kgbot.sources import image, pdf
from kgbot.sources.printed.flow import document_of
from kgbot.sources.printed.lines import Page, Word, lines_of
from kgbot.sources.tesseract import Engine, Seen
from kgbot.wiki.source import BY_OCR, ILLEGIBLE, Document

SURE, SURE_OF_A_NUMBER = 40, 70
"""Tesseract's confidence, out of 100. A misread word shows itself, but a misread number cannot."""
SHORT_SIDE, LONG_SIDE = 2000, 5000
"""In pixels. Small type is read far better once it is enlarged."""

_POINTS_ACROSS = 600
_SAME_SIZE = 0.25
_TALL = re.compile(r"[A-Z\dbdfhkl]")
_DEEP = re.compile(r"[gjpqyQ,;()\[\]/]")
_BULLET = re.compile(r"[e¢«»°©®+*=•.#]{1,2}")
_RULE = re.compile(r"[|_]+")
_BOLDER = 1.25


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
    words = [seen for seen in engine.words(grey) if not _RULE.fullmatch(seen.text)]
    # What is mostly noise is a picture. In text, a doubtful word leaves a mark: it may be a "not".
    blocks = [list(run) for _, run in groupby(words, key=lambda seen: seen.line[:2])]
    words = [
        seen for block in blocks if 2 * sum(map(_is_text, block)) > len(block) for seen in block
    ]
    if not words:
        return _POINTS_ACROSS, []
    scale, usual, runs = _POINTS_ACROSS / width, _size(words), _runs(words)
    strokes = [_stroke(grey, run) for run in runs]
    found: list[Word] = []
    for run, stroke in zip(runs, strokes, strict=True):
        is_clean, size = all(map(_is_sure, run)), _size(run)  # Noise must not become a heading.
        size = size if is_clean and abs(size - usual) >= _SAME_SIZE * usual else usual
        is_bold = is_clean and stroke > _BOLDER * median(strokes)
        for _, line in groupby(run, key=lambda seen: seen.line):
            found += _words(list(line), size, scale, is_bold)
    return height * scale, found


def _runs(words: Sequence[Seen]) -> list[list[Seen]]:
    """Lines that must be in one type, since each goes on with the sentence of the one before."""
    runs: list[list[Seen]] = [[]]
    for seen in words:
        if runs[-1] and runs[-1][-1].line != seen.line and not seen.text[0].islower():
            runs.append([])
        runs[-1].append(seen)
    return runs


def _stroke(grey: Image.Image, line: Sequence[Seen]) -> float:
    """How many pixels wide its letters' strokes are."""
    widths: list[int] = []
    for seen in line:
        box = grey.crop((seen.left, seen.top, seen.left + seen.width, seen.top + seen.height))
        ink = ImageOps.autocontrast(box).point(lambda value: 255 * (value > 127))
        widths += map(len, re.findall(rb"\0+", ink.tobytes()))
    return median_grouped(widths or [0])


def _is_text(seen: Seen) -> bool:
    return _is_sure(seen) and any(map(str.isalnum, seen.text))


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


def _words(line: Sequence[Seen], size: float, scale: float, is_bold: bool) -> Iterator[Word]:
    base = median(seen.top + seen.height - 0.22 * size * _is_deep(seen) for seen in line)
    for at, seen in enumerate(line):
        text = seen.text if _is_sure(seen) else ILLEGIBLE + "." * seen.text.endswith(".")
        if at == 0 and len(line) > 1 and _BULLET.fullmatch(seen.text) and line[1].text[0].isupper():
            text = "•"
        left, right = seen.left * scale, (seen.left + seen.width) * scale
        yield Word(text, left, right, base * scale, max(1.0, round(size * scale, 1)), is_bold)
