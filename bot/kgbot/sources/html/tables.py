"""Tables of data, as opposed to tables that only lay a page out."""

import re

from lxml.html import HtmlElement

from kgbot.sources.html.inline import text_of
from kgbot.sources.outline import MAX_COLUMNS, too_wide
from kgbot.sources.runs import Style

MAX_CELL = 1_000
MAX_ALT = 80

_FILE = re.compile(r"(?i).*\.(?:png|jpe?g|gif|svg|webp)|spacer|image|icon")
_ICON = re.compile(r"\b(?:fa|bi|icon|glyphicon|mdi)-(?:(check|ok|tick)|times|xmark|x|cross)\b")


def holds_data(table: HtmlElement) -> bool:
    if table.get("role") in ("presentation", "none"):
        return False
    rows = [_cells(row) for row in _rows(table)]
    if max(map(len, rows), default=0) < 2:
        return False
    if any(cell.tag == "th" for row in rows for cell in row):
        return not table.xpath(".//h1 | .//h2")
    if len(rows) < 2 or table.xpath(".//table | .//pre | .//blockquote | .//h1 | .//h2 | .//h3"):
        return False
    return all(len(cell.text_content().strip()) <= MAX_CELL for row in rows for cell in row)


def grid_of(table: HtmlElement, style: Style) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. A row is cited alone, so each gets the cells that span into it."""
    heads: list[list[str]] = []
    rows: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(_rows(table)):
        cells = _cells(row)
        is_head = not rows and len(cells) > (not heads) and _is_header(row, cells, number)
        texts = {column: text for column, (text, end) in hanging.items() if number < end}
        column = 0
        for cell in cells:
            while column in texts:
                column += 1
            text = text_of(cell, style) or _pictured(cell)
            for offset in range(min(_span(cell, "colspan"), MAX_COLUMNS)):
                texts[column] = text if is_head or not offset else ""
                hanging[column] = texts[column], number + _span(cell, "rowspan")
                column += 1
            if column > 2 * MAX_COLUMNS:
                raise too_wide()
        width = max((column + 1 for column, text in texts.items() if text), default=0)
        if width:
            (heads if is_head else rows).append([texts.get(at, "") for at in range(width)])
    width = max(map(len, heads), default=0)
    names = ([head[at] for head in heads if at < len(head) and head[at]] for at in range(width))
    return [" ".join(dict.fromkeys(parts)) for parts in names], rows


def _pictured(cell: HtmlElement) -> str:
    """What the pictures in a cell without text stand for. Left empty, a No would be lost."""
    names = (" ".join(name.split()) for name in cell.xpath(".//img/@alt | .//@aria-label"))
    if named := [name for name in names if 0 < len(name) <= MAX_ALT and not _FILE.fullmatch(name)]:
        return " ".join(dict.fromkeys(named))
    icons = _ICON.findall(" ".join(cell.xpath(".//*/@class")))
    return ("✓" if icons[0] else "✗") if len(icons) == 1 else ""


def _rows(table: HtmlElement) -> list[HtmlElement]:
    return [*table.xpath("thead/tr"), *table.xpath("tr | tbody/tr"), *table.xpath("tfoot/tr")]


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return [cell for cell in row if cell.tag in ("td", "th")]


def _is_header(row: HtmlElement, cells: list[HtmlElement], number: int) -> bool:
    if row.xpath("parent::thead"):
        return True
    filled = [cell for cell in cells if cell.text_content().strip()]
    return bool(filled) and all(c.tag == "th" or (not number and _is_bold(c)) for c in filled)


def _is_bold(cell: HtmlElement) -> bool:
    return not cell.xpath(".//text()[normalize-space()][not(ancestor::b or ancestor::strong)]")


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1
