"""Words, and the lines that they form. Lengths are in points, and `base` grows downwards."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

CELL_GAP = 0.85
"""In font sizes: wider than the spaces of all but the loosest lines."""

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·►▶➢➤✓❖◆*–—\uf000-\uf0ff-]")
NUMBER = re.compile(r"\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{1,4}|\d{1,2})\)")
_NOTE_MARK = re.compile(r"[\d,*∗†‡§–\[\]-]+")
_BEFORE_A_NOTE = re.compile(r"(?:[^\W\d_]{4}|[.,;:!?”’\"])$")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    mono: bool = False
    glued: bool = False
    """No space parts it from the one before: only its font is another."""


class Cell(NamedTuple):
    """A part of a line with a wide gap on either side."""

    text: str
    left: float
    right: float
    bold: bool


@dataclass(frozen=True, slots=True)
class Line:
    cells: tuple[Cell, ...]
    base: float
    size: float
    mono: bool
    order: int
    """When it was drawn."""

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return min(cell.left for cell in self.cells)

    @property
    def right(self) -> float:
        return max(cell.right for cell in self.cells)

    @property
    def bold(self) -> bool:
        return all(cell.bold for cell in self.cells)


@dataclass
class Page:
    place: str
    height: float
    lines: list[Line]
    bookmarks: dict[str, int] = field(default_factory=dict)
    """The depth of each entry of the document's outline that points here."""


def lines_of(words: Iterable[Word]) -> list[Line]:
    """In the order in which they were drawn, which need not be the order of reading."""
    return [_line(run, order) for order, run in enumerate(_runs(words))]


def rows_of(lines: Iterable[Line]) -> list[Line]:
    """Top to bottom, with lines that stand side by side made one."""
    rows: list[Line] = []
    for line in sorted(lines, key=lambda line: line.base):
        if rows and line.base - rows[-1].base < 0.35 * min(line.size, rows[-1].size):
            main = max(rows[-1], line, key=lambda one: len(one.text))
            cells = sorted((*rows[-1].cells, *line.cells), key=lambda cell: cell.left)
            rows[-1] = Line(tuple(cells), main.base, main.size, main.mono, main.order)
        else:
            rows.append(line)
    return rows


def usual_size(lines: Iterable[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def _runs(words: Iterable[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    base = size = 0.0
    for word in words:
        if run and abs(word.base - base) > 0.55 * max(size, word.size):
            yield run
            run = []
        if not run or word.size > size:
            base, size = word.base, word.size
        run.append(word)
    if run:
        yield run


def _line(words: Sequence[Word], order: int) -> Line:
    sizes: Counter[float] = Counter()
    for word in [word for word in words if not word.mono] or words:  # Code is often set smaller.
        sizes[word.size] += len(word.text)
    size = max(sizes, key=lambda one: (sizes[one] * one, one))
    base = next(word.base for word in words if word.size == size)
    groups = [[words[0]]]
    for word in words[1:]:
        last = groups[-1][-1]
        is_marker = last is words[0] and (
            BULLET.fullmatch(last.text) or NUMBER.fullmatch(last.text)
        )
        if max(word.left - last.right, last.left - word.right) > size * (
            3 if is_marker else CELL_GAP
        ):
            groups.append([])
        groups[-1].append(word)
    cells = tuple(_cell(group, base, size) for group in groups)
    mono = all(word.mono or len(word.text) == 1 for word in words) and words[0].mono
    return Line(cells, base, size, mono, order)


def _is_note_mark(mark: str, before: str) -> bool:
    """After a word, a 2 or a 3 may as well square or cube a unit, so it is kept."""
    is_power = mark in ("2", "3") and before[-1].isalpha()
    return bool(_NOTE_MARK.fullmatch(mark) and _BEFORE_A_NOTE.search(before[-4:])) and not is_power


def _cell(words: Sequence[Word], base: float, size: float) -> Cell:
    text, right, level = "", words[0].left, 0
    for word in words:
        is_small = word.size < 0.87 * size and word.left - right < 0.2 * size
        shift = (base - word.base) / size if is_small and text else 0.0
        before, level = level, 1 if shift > 0.2 else -1 if shift < -0.08 else 0
        is_glued = word.left - right < 0.12 * size if before else word.glued
        right = word.right
        if level == 0:
            text += word.text if is_glued or not text else f" {word.text}"
        elif level > 0 and _is_note_mark(word.text, text):
            continue
        elif level == before or word.text in ("st", "nd", "rd", "th", "®", "™"):
            text += word.text
        else:
            text += ("^" if level > 0 else "_") + word.text
    worded = [word for word in words if any(map(str.isalpha, word.text))] or words
    bold = sum(len(word.text) for word in worded if word.bold) > 0.9 * sum(
        len(word.text) for word in worded
    )
    return Cell(text, min(word.left for word in words), max(word.right for word in words), bold)
