"""Reads pages from first to last, across their columns and page breaks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import reduce

from kgbot.sources.blocks import Blocks, Piece
from kgbot.sources.printed.columns import columns_of
from kgbot.sources.printed.furniture import strip_furniture
from kgbot.sources.printed.grids import Grid
from kgbot.sources.printed.headings import heading_levels, spelling
from kgbot.sources.printed.hyphens import Joiner
from kgbot.sources.printed.lines import Line, Page, usual_size
from kgbot.sources.printed.paragraphs import Paragraph, has_ended, paragraphs_of, usual_pitch
from kgbot.wiki.source import Document, Form

MAX_LIST_DEPTH = 6
LOOK_BACK = 8
"""How many footnotes, captions and tables may stand between the halves of a paragraph."""

_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Tab(?:le|elle|\.)|Abb(?:ildung|\.)) ?\d[\d.]*[:. ]")


@dataclass
class _Block:
    place: str
    parts: list[Paragraph]
    """One for each column that it stands in. A table has none."""
    grid: Grid | None = None
    level: int = 0


def document_of(pages: Sequence[Page], title: str = "") -> Document:
    """`title` is what the file's properties say. Often a leftover, it counts only if printed."""
    every = [line for page in pages for line in page.lines]
    body = usual_size(every)
    if sum(len(line.text) for line in every if line.mono) > 0.8 * sum(len(x.text) for x in every):
        for page in pages:  # A typescript, and not code.
            page.lines = [replace(line, mono=False) for line in page.lines]
    strip_furniture(pages, body)
    columns = [(page, rows) for page in pages for rows in columns_of(page.lines)]
    joiner = Joiner(row.text for _, rows in columns for row in rows)
    pitch = usual_pitch([rows for _, rows in columns])
    found = [
        (page.place, at == 0, part)
        for page, rows in columns
        for at, part in enumerate(paragraphs_of(page, rows, pitch, joiner.join))
    ]
    _keep_lone_numbers([part for _, _, part in found if isinstance(part, Paragraph)])
    blocks = Blocks(_span)
    merged = _merged(found, body)
    _write(blocks, merged, joiner)
    if len(spelling(title)) > 3 and any(
        spelling(part.text) == spelling(title) for block in merged[:20] for part in block.parts
    ):
        blocks.metadata.add("title", title)
    opening = [block.level for block in merged[:10] if block.level]
    return blocks.document(title_level=opening[0] if opening else None)


def _span(first: str, last: str) -> str:
    return f"{first}-{last.removeprefix('p. ')}"


def _keep_lone_numbers(paragraphs: Sequence[Paragraph]) -> None:
    """`31. Dezember` is no step, and must not lose its number: a list has the next or the last."""
    steps = [
        (part, int(match[0]))
        for part in paragraphs
        if part.form is Form.STEP and (match := re.match(r"\d+", part.text))
    ]
    for at, (part, number) in enumerate(steps):
        before, after = steps[max(0, at - LOOK_BACK) : at], steps[at + 1 : at + LOOK_BACK]
        if all(n != number - 1 for _, n in before) and all(n != number + 1 for _, n in after):
            part.form = Form.PROSE


def _merged(found: Sequence[tuple[str, bool, Paragraph | Grid]], body: float) -> list[_Block]:
    paragraphs = [part for _, _, part in found if isinstance(part, Paragraph)]
    levels = {id(paragraphs[at]): level for at, level in heading_levels(paragraphs, body).items()}
    blocks: list[_Block] = []
    column = 0
    for place, is_first, part in found:
        column = len(blocks) if is_first else column
        if isinstance(part, Grid):
            blocks.append(_Block(place, [], _under_its_header(part, blocks, is_first)))
        elif id(part) in levels:
            blocks.append(_Block(place, [part], level=levels[id(part)]))
        elif _is_code(part) and blocks and blocks[-1].parts and _is_code(blocks[-1].parts[0]):
            blocks[-1].parts.append(part)
        elif len(part.text) == 1:
            continue  # A label in a figure.
        elif begun := _begun(blocks, column, part):
            begun.parts.append(part)
        else:
            blocks.append(_Block(place, [part]))
    return blocks


def _under_its_header(grid: Grid, blocks: Sequence[_Block], is_first: bool) -> Grid:
    """A table that goes on from the page before keeps that one's header."""
    before = blocks[-1].grid if blocks and is_first else None
    if before and not grid.header and len(before.header) == len(grid.rows[0]):
        return Grid(before.header, grid.rows)
    return grid


def _is_code(paragraph: Paragraph) -> bool:
    return all(line.mono for line in paragraph.lines)


def _begun(blocks: Sequence[_Block], column: int, part: Paragraph) -> _Block | None:
    """The paragraph of an earlier column that this is the rest of."""
    if part.form is not Form.PROSE or _is_code(part) or _CAPTION.match(part.text):
        return None
    for at in reversed(range(max(0, len(blocks) - LOOK_BACK), len(blocks))):
        block = blocks[at]
        if block.level:
            return None
        last = block.parts[-1] if block.parts else None
        if last is None or abs(last.size - part.size) > 0.07 * part.size:
            if last and _is_code(last):
                return None
            continue
        if _CAPTION.match(block.parts[0].lines[0].text) or last.text.isdecimal():
            continue
        is_open = not has_ended(last.text) and not _is_code(last)
        is_running = last.is_full and len(last.lines[-1].text) > 25 and len(last.lines) > 1
        return block if at < column and is_open and (is_running or part.text[0].islower()) else None
    return None


def _write(blocks: Blocks, merged: Sequence[_Block], joiner: Joiner) -> None:
    items: list[tuple[float, ExitStack]] = []
    for block in merged:
        first = block.parts[0] if block.parts else None
        form = first.form if first and not block.level else Form.PROSE
        left = first.lines[0].left - first.size / 2 if first and form is not Form.PROSE else -1e9
        while items and (
            items[-1][0] >= left or left - items[-1][0] > 60 or len(items) == MAX_LIST_DEPTH
        ):
            items.pop()[1].close()
        if block.grid:
            blocks.table(block.grid.header, [(row, block.place) for row in block.grid.rows])
        elif block.level and first:
            text = reduce(joiner.join, (line.text for line in first.lines))
            blocks.heading(block.level, text.removesuffix(":"), block.place)
        elif first and _is_code(first):
            for page in {id(part.page): part.page for part in block.parts}.values():
                lines = [line for part in block.parts if part.page is page for line in part.lines]
                blocks.code(_listing(lines), page.place)
        elif first:
            if form is not Form.PROSE:
                items.append((first.lines[0].left, ExitStack()))
                items[-1][1].enter_context(blocks.item(form))
            blocks.paragraph(*_pieces(block.parts, joiner))


def _pieces(parts: Sequence[Paragraph], joiner: Joiner) -> Iterator[Piece]:
    """A word that a page break divides goes with the page on which it starts."""
    lines = [(line.text, part.page.place) for part in parts for line in part.lines]
    text, place = lines[0]
    if parts[0].form is not Form.PROSE:
        text = text[1:].lstrip() if parts[0].form is Form.ITEM else text.partition(" ")[2]
    for following, at in lines[1:]:
        if at == place:
            text = joiner.join(text, following)
            continue
        word, _, rest = following.partition(" ")
        joined = joiner.join(text, word)
        is_divided = joined != f"{text} {word}"
        yield Piece(joined if is_divided else text, place)
        text, place = rest if is_divided else following, at
    yield Piece(text, place)


def _listing(lines: Sequence[Line]) -> str:
    """Spaces are not drawn, so they are worked out from where the words stand."""
    margin, texts = min(line.left for line in lines), []
    for line in lines:
        text, longest = "", max(line.cells, key=lambda cell: len(cell.text))
        width = max((longest.right - longest.left) / len(longest.text), 1.0)
        for cell in line.cells:
            column = min(round((cell.left - margin) / width), 200)
            text = f"{text} ".ljust(column) + cell.text if text else " " * column + cell.text
        texts.append(text)
    return "\n".join(texts)
