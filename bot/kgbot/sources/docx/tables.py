"""The rows of a Word table, and which of them is its header."""

import re
from collections.abc import Callable

from kgbot.sources.docx.paragraphs import Paragraph, within
from kgbot.sources.outline import MAX_COLUMNS, too_wide
from kgbot.sources.package import Element, value, whole_number

MAX_COLUMN_NAME = 40

_NUMBER = re.compile(r"\W*\d[\d\W]*")


def cells_of(table: Element) -> list[list[Element]]:
    rows = (row for row in within(table, "tr") if row.find("trPr/del") is None)
    return [list(within(row, "tc")) for row in rows]


def grid_of(
    table: Element, read: Callable[[Element], Paragraph]
) -> tuple[list[str], list[list[str]]]:
    """A row is cited alone, so each gets the cells that are merged down into it."""
    rows: list[list[str]] = []
    bold = []
    for cells in filter(None, cells_of(table)):
        skipped = whole_number(value(cells[0].find("../trPr/gridBefore")))
        row = [""] * min(skipped, MAX_COLUMNS)
        contents = [read(cell) for cell in cells]
        for cell, content in zip(cells, contents, strict=True):
            merge = cell.find("tcPr/vMerge")
            is_merged = merge is not None and value(merge) != "restart" and rows
            row += (rows[-1][len(row) : len(row) + 1] if is_merged else []) or [content.text]
            row += [""] * min(whole_number(value(cell.find("tcPr/gridSpan")), 1) - 1, MAX_COLUMNS)
            if len(row) > MAX_COLUMNS:
                raise too_wide()
        if rows or "".join(row).strip():
            rows.append(row)
            bold.append(all(content.is_bold for content in contents))
    is_marked = table.find("tr/trPr/tblHeader") is not None
    if len(rows) > 1 and (is_marked or (bold[0] and not bold[1]) or _names_columns(rows)):
        return rows[0], rows[1:]
    return [], rows


def _names_columns(rows: list[list[str]]) -> bool:
    """Two columns are as often names and their values, unless a word stands over numbers."""
    first = [cell.strip() for cell in rows[0]]
    are_names = all(0 < len(c) <= MAX_COLUMN_NAME and not _NUMBER.fullmatch(c) for c in first[1:])
    return are_names and (len(first) > 2 or all(_NUMBER.fullmatch(row[-1]) for row in rows[1:]))
