"""Collects text that reflows, such as a web page's, and so has neither lines nor pages."""

import re
from collections.abc import Sequence
from contextlib import ExitStack

from kgbot.sources.blocks import Blocks, Piece
from kgbot.sources.characters import fold, visible
from kgbot.sources.runs import marks
from kgbot.wiki.source import Form

CAPTION = "Caption"
FOOTNOTES = "Footnotes"

VERSE_LINE = 60
VERSE_LINES = 3

_LABELLED = re.compile(r"[^\W\d_][\w ]{0,30}: ")
_SENTENCE_END = tuple(".!?。！？")


class Flow:
    """A place counts from the heading above, which a footnote also names: `paragraph 3`."""

    def __init__(self) -> None:
        self.blocks = Blocks(markup=marks)
        self._part = ""
        self._is_counted = True
        self._paragraphs = self._tables = 0
        self._items: list[tuple[int, ExitStack]] = []

    def start(self, part: str, *, is_counted: bool = True) -> None:
        """What follows is in that chapter, message or slide, which every place then names."""
        self._part, self._is_counted = part, is_counted
        self._paragraphs = self._tables = 0

    def heading(self, level: int, text: str) -> None:
        if _shows(text):
            self.blocks.heading(level, text, self._part or "heading")
            if not self._part:
                self._paragraphs = self._tables = 0

    def paragraph(self, text: str, *, is_verse: bool = False) -> None:
        """Line feeds are the breaks that the author made. Verse keeps them, as ` / `."""
        lines = [fold(line) for line in text.split("\n") if _shows(line)]
        if not lines:
            return
        place = self._next()
        if len(lines) > 1 and (is_verse or _is_set_in_lines(lines)):
            self.blocks.field(" / ".join(lines), place)
        else:
            self.blocks.paragraph(*(Piece(line, place) for line in lines))

    def item(self, form: Form, depth: int) -> None:
        """For formats whose lists are flat: what follows is an item, until the next or the end."""
        self.end_list(depth)
        stack = ExitStack()
        stack.enter_context(self.blocks.item(form))
        self._items.append((depth, stack))

    def end_list(self, depth: int = 0) -> None:
        while self._items and self._items[-1][0] >= depth:
            self._items.pop()[1].close()

    def field(self, text: str) -> None:
        self.blocks.field(text, self._part)

    def code(self, text: str, language: str = "") -> None:
        if _shows(text):
            self.blocks.code(text.strip("\n"), self._next(), language)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        if not rows:
            header, rows = (), [header] if header else []
        self._tables += 1
        table = f"table {self._tables} " * (self._is_counted or self._tables > 1)
        placed = [
            ([*map(fold, row)], f"{self._part} {table}row {number}".strip())
            for number, row in enumerate(rows, 1 + bool(header))
        ]
        self.blocks.table([*map(fold, header)], placed)

    def _next(self) -> str:
        self._paragraphs += 1
        return f"{self._part} {f'paragraph {self._paragraphs}' * self._is_counted}".strip()


def _shows(text: str) -> bool:
    return bool(visible(text).strip())


def _is_set_in_lines(lines: Sequence[str]) -> bool:
    """An address or a stanza, as opposed to wrapped prose or a line for each sentence or field."""
    return (
        len(lines) >= VERSE_LINES
        and all(len(line) <= VERSE_LINE and not line[0].islower() for line in lines)
        and not all(line.endswith(_SENTENCE_END) or _LABELLED.match(line) for line in lines)
    )
