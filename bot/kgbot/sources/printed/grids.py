"""Finds tables by how their cells line up. Ruled lines are not looked at."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kgbot.sources.outline import MAX_COLUMNS
from kgbot.sources.printed.lines import Cell, Line

_FIGURE = re.compile(r"[^\w]*(?:[A-Z]{3} )?\d[\d\W]*(?:\w{1,3}\W*)?")
_Span = tuple[float, float]


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def with_grids(rows: Sequence[Line], join: Callable[[str, str], str]) -> Iterator[Line | Grid]:
    """`join` puts together the lines of one cell."""
    at = 0
    while at < len(rows):
        end, spans = _extent(rows, at)
        split = sum(len(row.cells) > 1 for row in rows[at:end])
        is_headed = split == 2 and (rows[at].bold or len(spans) > 2) and _is_airy(rows[at], spans)
        if (split >= 3 or is_headed) and 2 <= len(spans) <= MAX_COLUMNS:
            yield _grid(rows[at:end], spans, join)
            at = end
        else:
            yield rows[at]
            at += 1


def _is_airy(row: Line, spans: Sequence[_Span]) -> bool:
    """Two loose lines of prose can have gaps that line up by chance."""
    return len(row.cells) == len(spans) and all(len(cell.text) < 30 for cell in row.cells)


def _extent(rows: Sequence[Line], start: int) -> tuple[int, list[_Span]]:
    """Where the rows stop fitting one set of columns, and those columns."""
    if len(rows[start].cells) < 2 or rows[start].mono:
        return start, []
    spans, end = _spans([], rows[start].cells), start + 1
    while end < len(rows):
        row, pitch = rows[end], (rows[end].base - rows[end - 1].base) / rows[end].size
        wider = _spans(spans, row.cells)
        if pitch > 3.5 or any(len(_under(cell, spans)) > 1 for cell in row.cells):
            break
        if len(row.cells) == 1 and (pitch > 1.45 or len(wider) != len(spans)):
            break
        if len({_under(cell, wider)[0] for cell in row.cells}) < min(2, len(row.cells)):
            break
        spans, end = wider, end + 1
    return end, spans


def _spans(spans: Iterable[_Span], cells: Iterable[Cell]) -> list[_Span]:
    merged: list[_Span] = []
    for left, right in sorted([*spans, *((cell.left, cell.right) for cell in cells)]):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _under(cell: Cell, spans: Sequence[_Span]) -> list[int]:
    return [at for at, (a, b) in enumerate(spans) if a <= cell.right and cell.left <= b]


def _grid(lines: Sequence[Line], spans: Sequence[_Span], join: Callable[[str, str], str]) -> Grid:
    rows: list[list[str]] = []
    pitches = [b.base - a.base for a, b in pairwise(lines)]
    for at, line in enumerate(lines):
        texts = [""] * len(spans)
        for cell in line.cells:
            column = _under(cell, spans)[0]
            texts[column] = f"{texts[column]} {cell.text}".strip()
        if at and _goes_on(texts, pitches[at - 1] / line.size, max(pitches) / line.size):
            rows[-1] = [
                join(a, b) if a and b else a or b for a, b in zip(rows[-1], texts, strict=True)
            ]
        else:
            rows.append(texts)
    rows = _without_lone_headers(rows)
    first = [text for text in rows[0] if text]
    has_figures = any(_FIGURE.fullmatch(text) for row in rows[1:] for text in row)
    is_worded = not any(_FIGURE.fullmatch(text) or text.endswith(":") for text in first)
    is_bolder = lines[0].bold and not lines[-1].bold
    if len(rows) > 1 and (is_bolder or (is_worded and (has_figures or len(rows[0]) > 2))):
        return Grid(rows[0], rows[1:])
    return Grid((), rows)


def _goes_on(texts: Sequence[str], pitch: float, widest: float) -> bool:
    """Whether these are the next lines of the cells above. A figure starts a row of its own."""
    filled = [text for text in texts if text]
    if pitch > 1.45 or (len(filled) > 1 and any(map(_FIGURE.fullmatch, filled))):
        return False
    return len(filled) == 1 or not texts[0] or widest > 1.25 * pitch


def _without_lone_headers(rows: list[list[str]]) -> list[list[str]]:
    """A header that is flush left over figures that are flush right seems a column by itself."""
    for at in reversed(range(len(rows[0]) - 1)):
        is_lone = rows[0][at] and not any(row[at] for row in rows[1:])
        if is_lone and not rows[0][at + 1]:
            rows = [[*row[:at], row[at] or row[at + 1], *row[at + 2 :]] for row in rows]
    return rows
