"""The four ways to write a table in reStructuredText. Each gives None for a malformed one."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from kgbot.sources.lines import Line, blank_at
from kgbot.sources.outline import MAX_COLUMNS, Row

Table = tuple[Row | None, list[Row]]

GRID_BORDER = re.compile(r"\+(?:[-=]++\+)++$")
SIMPLE_BORDER = re.compile(r"=++(?: ++=++)++$")
_SPAN_UNDERLINE = re.compile(r"-[- ]*+$")
_BULLET = re.compile(r"[-*+](?: +|$)")
_FILLER = "\0"


def grid_table(lines: Sequence[Line]) -> Table | None:
    """A cell that spans columns or rows is given in the first of them."""
    texts = [_widened(line.text) for line in lines]
    if len({len(text) for text in texts}) > 1 or not GRID_BORDER.match(texts[-1]):
        return None
    borders = filter(GRID_BORDER.match, texts)
    edges = sorted({match.start() for text in borders for match in re.finditer(r"\+", text)})
    if len(edges) > MAX_COLUMNS:
        return None
    rows: list[Row] = []
    heads = 0
    start = 1
    for at in range(1, len(texts)):
        ruled = [_is_rule(texts[at][left : right + 1]) for left, right in pairwise(edges)]
        if not any(ruled):
            continue
        # The rule under some cells can pass beside the text of a taller one.
        end = at + bool(texts[at].strip("+-=| "))
        if end > start:
            cells = _grid_cells(texts[start:end], edges)
            rows.append(Row(lines[start].row, lines[end - 1].row, cells))
        if texts[at].startswith("+=") and at < len(texts) - 1:
            heads = len(rows)
        start = at + 1
    return _headed(rows, heads)


def _is_rule(text: str) -> bool:
    return text[:2] in ("+-", "+=", "--", "==") and "+" in text and not text.strip("+-=")


def _grid_cells(texts: Sequence[str], edges: Sequence[int]) -> list[str]:
    cells = [""] * (len(edges) - 1)
    walls = [n for n, edge in enumerate(edges) if all(text[edge] in "|+" for text in texts)]
    for left, right in pairwise(sorted({0, *walls, len(edges) - 1})):
        parts = [text[edges[left] : edges[right] + 1] for text in texts]
        cells[left] = _cell([part[1:-1] for part in parts if not _is_rule(part)])
    return cells


def simple_table_end(lines: Sequence[Line], start: int) -> int:
    """A table ends at its third border, or at one that a blank line follows."""
    borders = 0
    for at in range(start + 1, len(lines)):
        if SIMPLE_BORDER.match(lines[at].text):
            borders += 1
            if borders == 2 or at + 1 == len(lines) or not lines[at + 1].text:
                return at + 1
    return blank_at(lines, start)


def simple_table(lines: Sequence[Line]) -> Table | None:
    starts = [match.start() for match in re.finditer("=+", lines[0].text)]
    if len(lines) < 3 or not SIMPLE_BORDER.match(lines[-1].text) or len(starts) > MAX_COLUMNS:
        return None
    groups: list[list[tuple[int, list[str]]]] = []
    heads = 0
    ruled = True
    for line in lines[1:-1]:
        if SIMPLE_BORDER.match(line.text):
            heads, ruled = len(groups), True
        elif _SPAN_UNDERLINE.match(line.text) and "--" in line.text:
            ruled = True
        elif line.text:
            cells = _simple_cells(_widened(line.text), starts)
            if ruled or cells[0].strip():
                groups.append([])
            groups[-1].append((line.row, cells))
            ruled = False
    rows = [
        Row(g[0][0], g[-1][0], [_cell(parts) for parts in zip(*(c for _, c in g), strict=True)])
        for g in groups
    ]
    return _headed(rows, heads)


def _simple_cells(text: str, starts: Sequence[int]) -> list[str]:
    """Text that runs through the gap before a column belongs to the cell where it began."""
    cells = [""] * len(starts)
    walls = [n for n, start in enumerate(starts) if not n or not text[start - 1 : start].strip()]
    for left, right in zip_longest(walls, walls[1:]):
        cells[left] = text[starts[left] : None if right is None else starts[right]]
    return cells


def list_table(lines: Sequence[Line], heads: int) -> Table | None:
    rows = []
    for item in _items(lines):
        cells = [_cell([line.text for line in cell]) for cell in _items(item)]
        if not cells:
            return None
        rows.append(Row(item[0].row, item[-1].row, cells))
    return _headed(rows, heads) if rows else None


def _items(lines: Sequence[Line]) -> list[list[Line]]:
    items: list[list[Line]] = []
    filled = [line for line in lines if line.text]
    margin = filled[0].indent if filled else 0
    for line in filled:
        if bullet := line.indent <= margin and _BULLET.match(line.text, line.indent):
            unmarked = " " * bullet.end() + line.text[bullet.end() :]
            items.append([line._replace(text=unmarked.rstrip())])
        elif items:
            items[-1].append(line)
        else:
            return []
    return items


def csv_table(lines: Sequence[Line], heads: int, header: str) -> Table | None:
    reader = csv.reader((f"{line.text}\n" for line in lines), skipinitialspace=True)
    rows = []
    start = 0
    try:
        for cells in reader:
            if cells:
                rows.append(Row(lines[start].row, lines[reader.line_num - 1].row, cells))
            start = reader.line_num
        names = next(csv.reader([header], skipinitialspace=True), [])
    except csv.Error:
        return None
    if not rows:
        return None
    return (rows[0]._replace(cells=names), rows) if names else _headed(rows, heads)


def _headed(rows: list[Row], heads: int) -> Table:
    """Several header rows are read downwards, as one."""
    head = rows[:heads]
    if not head:
        return None, rows
    names = [_cell(parts) for parts in zip_longest(*(row.cells for row in head), fillvalue="")]
    return Row(head[0].first, head[-1].last, names), rows[heads:]


def _cell(parts: Sequence[str]) -> str:
    text = "\n".join(filter(None, (part.replace(_FILLER, "").strip() for part in parts)))
    return "" if text in ("..", "\\") else text


def _widened(text: str) -> str:
    """Chinese and Japanese characters take two columns."""
    if text.isascii():
        return text
    return "".join(c + _FILLER * (unicodedata.east_asian_width(c) in "WF") for c in text)
