"""Puts a page's lines in the order of reading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from kgbot.sources.printed.lines import Cell, Line, rows_of, usual_size

MAX_DEPTH = 4
EDGES_TRIED = 4
MIN_LINES = 3
MAX_LINES_IN_A_CELL = 12

_Band = tuple[list[Line], ...]
"""A stretch of the page: one list for what spans it, or two for its columns."""


def columns_of(lines: Sequence[Line], depth: int = 0) -> Iterator[list[Line]]:
    """Runs of rows, each to be read from top to bottom."""
    size = usual_size(lines)
    edges = _edges(lines, size) if depth < MAX_DEPTH else []
    best = max((_bands(lines, edge, size) for edge in edges), key=_in_columns, default=[])
    if not _in_columns(best):
        if lines:
            yield rows_of(lines)
        return
    for band in best:
        for part in band:
            yield from columns_of(part, depth + 1)


def _edges(lines: Sequence[Line], size: float) -> list[float]:
    """Where a second column might begin."""
    start = min((line.left for line in lines), default=0.0) + 6 * size
    lefts = (cell.left for line in lines for cell in line.cells if cell.left > start)
    common = Counter(round(left / size) for left in lefts).most_common(EDGES_TRIED)
    return sorted(step * size for step, count in common if count >= 2)


def _in_columns(bands: Sequence[_Band]) -> int:
    return sum(len(part) for band in bands if len(band) == 2 for part in band)


def _bands(lines: Sequence[Line], edge: float, size: float) -> list[_Band]:
    def spans(line: Line | Cell) -> bool:
        return line.left < edge - 2.5 * size and line.right > edge + size

    bands: list[_Band] = []
    ordered = sorted(_unzipped(lines, edge, size), key=lambda line: line.base)
    rows = [line for line in ordered if spans(line) and not any(map(spans, line.cells))]
    for is_wide, group in groupby(ordered, spans):
        run = list(group)
        left = [line for line in run if line.left < edge - 2.5 * size]
        right = [line for line in run if line.left >= edge - 2.5 * size]
        is_a_row = max(len(left), len(right)) <= MAX_LINES_IN_A_CELL and any(
            run[0].base - 3 * size < row.base < run[-1].base + 3 * size for row in rows
        )
        if not (is_wide or is_a_row) and _are_columns(left, right):
            above = _end_of_what_is_above(bands, left, right)
            bands[-1:] = [([*bands[-1][0], *above],)] if above else bands[-1:]
            bands.append((left[len(above) :], right))
        elif bands and len(bands[-1]) == 1:
            bands[-1][0].extend(run)
        else:
            bands.append((run,))
    return bands


def _end_of_what_is_above(
    bands: Sequence[_Band], left: list[Line], right: list[Line]
) -> list[Line]:
    """A wide paragraph's short last line, or a heading over both columns."""
    return [line for line in left if bands and line.base < right[0].base - 1.1 * line.size][:-1]


def _unzipped(lines: Sequence[Line], edge: float, size: float) -> list[Line]:
    """Some programs draw both columns a line at a time, as they would a table's rows."""
    halves = {}
    for line in lines:
        before = tuple(cell for cell in line.cells if cell.right < edge)
        after = tuple(cell for cell in line.cells if cell.left > edge - size)
        if before and after and len(before) + len(after) == len(line.cells):
            halves[line] = replace(line, cells=before), replace(line, cells=after)
    if not (halves and all(map(_is_prose, zip(*halves.values(), strict=True)))):
        return list(lines)
    return [half for line in lines for half in halves.get(line, [line])]


def _are_columns(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """And not the two halves of a table."""
    if not (left and right) or max(len(left), len(right)) < MIN_LINES:
        return False
    if max(left[0].base, right[0].base) > min(left[-1].base, right[-1].base) + left[0].size:
        return False
    if _is_prose(left) and _is_prose(right):
        return True
    ours, theirs = [line.order for line in left], [line.order for line in right]
    late = sum(order > median(theirs) for order in ours)
    early = sum(order < median(ours) for order in theirs)
    is_drawn_apart = late + early <= 0.1 * (len(ours) + len(theirs)) and max(ours) != max(theirs)
    bases = {round(line.base) for line in left}
    is_paired = len(left) - len(right) in (0, 1) and all(round(r.base) in bases for r in right)
    is_terse = min(median(len(line.text) for line in side) for side in (left, right)) < 12
    return is_drawn_apart and not (is_paired and is_terse)


def _is_prose(lines: Sequence[Line]) -> bool:
    """Its lines are long, and most run on into the next."""
    texts = [line.text for line in lines]
    running = sum(text[0].islower() or text[0] >= "\u2e80" for text in texts)
    is_wide = median(line.right - line.left for line in lines) > 10 * lines[0].size
    is_whole = sum(len(line.cells) == 1 for line in lines) > len(lines) / 2
    return len(lines) >= MIN_LINES and is_wide and is_whole and running >= 0.35 * len(lines)
