"""Blocks of HTML within Markdown: headings, lists, tables, quotations and code."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from kgbot.sources.lines import Line, joined
from kgbot.sources.markdown_inline import BLOCK_TAGS, STRIKE_TAGS
from kgbot.sources.outline import (
    MAX_COLUMNS,
    MAX_NESTING,
    QUOTATION,
    Outline,
    Row,
    too_deep,
    too_wide,
)
from kgbot.wiki.source import Form

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)(?:\s[^<>]*+)?/?>")
_LANGUAGE = re.compile(r"""\blang(?:uage)?(?:-|=["'])([\w+#-]+)""")
_HEADING = re.compile(r"h[1-6]")


class HtmlBlocks:
    """Keeps its state between blocks, since a blank line ends a block but not an element."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._open: list[str] = []
        self._lines: Sequence[Line] = ()
        self._offsets: list[int] = []
        self._header: Row | None = None
        self._rows: list[Row] = []
        self._cells: list[str] = []
        self._cell_tags: set[str] = set()
        self._row_start = 0

    def read(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self._row_start = lines[0].row
        text = joined(lines)
        at = 0
        within = ""
        for tag in _TAG.finditer(text):
            closes, name = bool(tag[1]), tag[2].lower()
            if name in STRIKE_TAGS and tag[0] == lines[self._index(tag.start())].text:
                name = "del"
            elif name not in BLOCK_TAGS:
                continue
            if within == "pre" and name != "pre":
                continue
            if within in ("td", "th") and name not in ("td", "th", "tr", "table"):
                continue
            self._content(within, at, tag.start())
            self._element(name, closes, lines[self._index(tag.start())].row)
            at, within = tag.end(), "" if closes else name
        self._content(within, at, len(text))
        self._end_table(lines[-1].row)

    def close(self, depth: int = 0) -> None:
        while len(self._open) > depth:
            name = self._open.pop()
            if name == "li":
                self._outline.close_item()
            elif name in ("blockquote", "summary"):
                self._outline.close_aside()

    def _content(self, within: str, start: int, end: int) -> None:
        lines = self._between(start, end)
        text = joined(lines)
        if within in ("td", "th"):
            self._cells.append(text)
            self._cell_tags.add(within)
            if len(self._cells) > MAX_COLUMNS:
                raise too_wide()
        elif not text.strip():
            return
        elif within == "pre":
            language = _LANGUAGE.search(text.partition(">")[0])
            shown = [html.unescape(_TAG.sub("", line.text)).replace("\n", " ") for line in lines]
            self._outline.code(lines, language[1] if language else "", shown)
        elif within == "title":
            self._outline.metadata.fields.setdefault("title", self._outline.inline(text).bare())
        elif within == "summary" and self._open[-1:] == ["details"]:
            self._outline.open_aside(self._outline.inline(text).bare())
            self._open.append("summary")
        elif _HEADING.fullmatch(within):
            self._outline.heading(int(within[1]), lines)
        else:
            self._end_table(lines[0].row)
            self._outline.paragraph(lines)

    def _element(self, name: str, closes: bool, row: int) -> None:
        if name == "del":
            self._outline.struck = not closes
        elif name == "tr":
            self._end_row(row)
        elif name == "table":
            self._end_table(row)
        elif name in ("ul", "ol", "li", "blockquote", "details"):
            self._container(name, closes)

    def _container(self, name: str, closes: bool) -> None:
        if closes or (name == "li" and self._open[-1:] == ["li"]):
            depths = [depth for depth, other in enumerate(self._open) if other == name]
            self.close(depths[-1] if depths else len(self._open))
        if closes:
            return
        if name == "li":
            self._outline.open_item(Form.STEP if self._open[-1:] == ["ol"] else Form.ITEM)
        elif name == "blockquote":
            self._outline.open_aside(QUOTATION)
        self._open.append(name)
        if len(self._open) > 2 * MAX_NESTING:
            raise too_deep()

    def _end_row(self, row: int) -> None:
        if self._cells:
            found = Row(self._row_start, row, self._cells)
            if self._cell_tags == {"th"} and not self._rows and not self._header:
                self._header = found
            else:
                self._rows.append(found)
        self._cells, self._cell_tags, self._row_start = [], set(), row

    def _end_table(self, row: int) -> None:
        self._end_row(row)
        if self._header or self._rows:
            self._outline.table(self._header, self._rows)
        self._header, self._rows = None, []

    def _index(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def _between(self, start: int, end: int) -> list[Line]:
        parts = []
        for index in range(self._index(start), self._index(end) + 1):
            line, offset = self._lines[index], self._offsets[index]
            left = max(0, start - offset)
            parts.append(Line(line.row, line.column + left, line.text[left : end - offset]))
        return parts
