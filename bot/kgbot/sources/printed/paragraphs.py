"""Gathers a column's rows into paragraphs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kgbot.sources.printed.grids import Grid, with_grids
from kgbot.sources.printed.lines import BULLET, NUMBER, Line, Page
from kgbot.wiki.source import Form

_ENDED = re.compile(r"[.!?:。！？][\"'”’»)\]]*$")
_LEADER = re.compile(r"(?:[.·] ?){5,} ?\w{1,5}$")


@dataclass
class Paragraph:
    page: Page
    lines: list[Line]
    form: Form = Form.PROSE
    is_full: bool = False
    """Its last line reaches the margin, so it may go on in another column."""
    is_run_in: bool = False
    """A heading on the first line of the text below it."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].size


def has_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-8:]))


def paragraphs_of(
    page: Page, rows: Sequence[Line], pitch: float, join: Callable[[str, str], str]
) -> Iterator[Paragraph | Grid]:
    """`pitch` is the document's usual distance between lines, in font sizes."""
    rows = [row for row in rows if not _LEADER.search(row.text[-40:])]  # A table of contents.
    rights = sorted(row.right for row in rows)
    margin = rights[len(rights) * 9 // 10] if rights else 0.0
    current: Paragraph | None = None
    for row in with_grids(rows, join):
        if current and isinstance(row, Line) and _continues(current, row, margin, pitch):
            current.lines.append(row)
        else:
            yield from _with_run_in(current) if current else ()
            current = _opened(page, row) if isinstance(row, Line) else None
            if isinstance(row, Grid):
                yield row
        if current:
            last = current.lines[-1]
            current.is_full = last.right > margin - 0.25 * (margin - last.left)
    yield from _with_run_in(current) if current else ()


def usual_pitch(columns: Sequence[Sequence[Line]]) -> float:
    """Measured where a line surely goes on in the next."""
    pitches = sorted(
        (below.base - above.base) / above.size
        for rows in columns
        for above, below in pairwise(rows)
        if above.size == below.size and len(above.text) > 30 and not has_ended(above.text)
        if below.text[0].islower() or below.text[0] >= "\u2e80"
    )
    return min(max(pitches[len(pitches) // 2], 1.1), 2.5) if pitches else 1.25


def _marker(row: Line) -> Form:
    first, _, rest = row.text.partition(" ")
    if rest and NUMBER.fullmatch(first):
        return Form.STEP
    is_glued = len(first) > 1 and first[0] not in "*–—-·"
    return (
        Form.ITEM
        if BULLET.match(first) and (is_glued or (rest and len(first) == 1))
        else Form.PROSE
    )


def _opened(page: Page, row: Line) -> Paragraph:
    return Paragraph(page, [row], Form.PROSE if row.mono else _marker(row))


def _continues(paragraph: Paragraph, row: Line, margin: float, pitch: float) -> bool:
    last, size, text = paragraph.lines[-1], row.size, row.text
    is_open = not has_ended(last.text)
    # A superscript or a formula pushes lines apart.
    slack = 1.45 if is_open and text[0].islower() and last.right > margin - 4 * size else 1.18
    if row.base - last.base > slack * pitch * max(size, last.size):
        return False
    if abs(last.size - size) > (0.1 if last.mono == row.mono else 0.25) * size:
        return False
    first_word = 1 if text[0] >= "\u2e80" else len(text.partition(" ")[0]) + 2
    width = (row.right - row.left) / len(text)
    is_full = last.right + (first_word + 2) * width > margin
    if _marker(row) is not Form.PROSE and not row.mono:
        is_sure = (
            paragraph.form is not Form.PROSE and row.left <= paragraph.lines[0].left + size / 2
        )
        is_ambiguous = text[0].isalnum() or text[0] in "(–—-"
        is_within = is_open or (text[0] == "(" and len(paragraph.lines) > 1)
        return is_ambiguous and is_within and is_full and not is_sure and not last.bold
    if paragraph.form is Form.ITEM and last.bold and row.left > last.left + size / 4:
        return True
    if last.bold != row.bold and not text[0].islower():
        return is_open and is_full and len(paragraph.lines) > 1 and not row.bold
    if _is_run_in(row) and not (is_open and is_full and last.bold):
        return False
    if is_open:
        is_centred = (
            abs(last.left + last.right - row.left - row.right) < size < abs(last.left - row.left)
        )
        runs_on = text[0].islower() and last.mono == row.mono
        return is_full or runs_on or last.text[-1] in ",-" or (is_centred and last.bold)
    if len(paragraph.lines) > 1 and abs(row.left - last.left) > 0.6 * size:
        return False
    return is_full and (
        paragraph.form is Form.PROSE or row.left > paragraph.lines[0].left + size / 4
    )


def _is_run_in(row: Line) -> bool:
    return len(row.cells) > 1 and row.cells[0].bold and not row.cells[1].bold


def _with_run_in(paragraph: Paragraph) -> Iterator[Paragraph]:
    first = paragraph.lines[0]
    lead, rest = replace(first, cells=first.cells[:1]), replace(first, cells=first.cells[1:])
    is_prose = paragraph.form is Form.PROSE and len(paragraph.lines) > 1
    if is_prose and _is_run_in(first) and not rest.text[0].islower():
        yield Paragraph(paragraph.page, [lead], is_run_in=True)
        paragraph.lines[0] = rest
    yield paragraph
