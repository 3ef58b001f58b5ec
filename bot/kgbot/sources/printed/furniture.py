"""Takes running heads, feet and page numbers off the pages."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from kgbot.sources.printed.lines import Line, Page, rows_of

MARGIN = 0.16
"""Of a page's height."""
MAX_ROWS = 4

_DIGITS = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?i:page|seite|página|p\.) ?)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:of|von|sur|de|/) ?\d{1,4})?[-–— ]*"
)
_IMPRINT = re.compile(
    r"(?:In )?Proceedings of |Published (?:as|in) |Preprint\b|Copyright (?:©|\(c\)|\d{4})"
    r"|.{0,60}© ?\d{4}|Permission to make digital|ISSN |DOI:? 10\."
    r"|\d+(?:st|nd|rd|th) (?:\w+ ){0,2}Conference on "
)


def strip_furniture(pages: Sequence[Page], body: float) -> None:
    """Furniture stands apart in a margin, and repeats or counts along with the pages."""
    rows = [
        (index, row)
        for index, page in enumerate(pages)
        for row in _in_margins(page)
        if row.size <= 1.25 * body
    ]
    seen: dict[Hashable, set[int]] = defaultdict(set)
    for index, row in rows:
        for sign in _signs(row, index):
            seen[sign].add(index)
    enough = 2 if len(pages) < 6 else 3
    imprint = _imprint(pages[0], [row for index, row in rows if not index], body) if pages else []
    for index, row in rows:
        is_numbered = any(_is_page_number(c.text, len(row.cells), len(pages)) for c in row.cells)
        repeats = any(len(seen[sign]) >= enough for sign in _signs(row, index))
        if repeats or is_numbered or (index == 0 and row in imprint):
            page = pages[index]
            page.lines = [one for one in page.lines if abs(one.base - row.base) >= 0.4 * row.size]


def _imprint(page: Page, margins: Sequence[Line], body: float) -> list[Line]:
    """A publisher's lines stand only at the foot of the first page, so they never repeat."""
    feet = [row for row in margins if row.base > page.height / 2 and row.size < body]
    top = min((row.base for row in feet if _IMPRINT.match(row.text)), default=page.height)
    return [row for row in feet if row.base >= top]


def _is_page_number(text: str, cells: int, pages: int) -> bool:
    """A bare number may be a total, unless it is alone and no more than the pages."""
    is_bare = text.isdecimal()
    return bool(_PAGE_NUMBER.fullmatch(text)) and (
        cells == 1 and int(text) <= pages if is_bare else cells == 1 or " " in text
    )


def _in_margins(page: Page) -> Iterator[Line]:
    rows = rows_of(page.lines)
    for inward, edge in ((rows, 0.0), (rows[::-1], page.height)):
        apart = 0
        for count, row in enumerate(inward[:MAX_ROWS], 1):
            if abs(row.base - edge) > MARGIN * page.height:
                break
            if count < len(rows):
                is_apart = abs(inward[count].base - row.base) > 1.7 * row.size
            else:  # All that the page has: an empty page's head, or a sentence.
                is_apart = count == 1 and not row.text.endswith(".")
            apart = count if is_apart else apart
        for count, row in enumerate(inward[:apart]):
            if count == 0 or not _is_of_the_body(row):
                yield row


def _is_of_the_body(row: Line) -> bool:
    """Such as a table's header, which also repeats."""
    return len(row.cells) > 2 or row.bold


def _signs(row: Line, index: int) -> Iterator[Hashable]:
    """What it would have in common with its like on other pages."""
    text, height = row.text, round(row.base / 8)
    if len(row.cells) > 3 or (len(row.cells) == 3 and row.bold and not _DIGITS.search(text)):
        return
    yield height, text
    for number in list(_DIGITS.finditer(text))[:8]:
        offset = int(number[0]) - index
        yield height, text[: number.start()], offset, text[number.end() :]
    for cell in (row.cells[0], row.cells[-1]):
        if _DIGITS.fullmatch(cell.text):
            yield height, int(cell.text) - index
