"""Collects the text of a format that has no lines of its own, such as a PDF or a workbook."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from kgbot.sources.characters import fold, visible
from kgbot.sources.inline import Markup
from kgbot.sources.lines import Line
from kgbot.sources.outline import Outline, Row
from kgbot.sources.text import code_spans
from kgbot.wiki.source import Document, Form
from kgbot.wiki.voice import Voice

MAX_NAME_IN_PLACE = 40

_NOT_IN_PLACE = re.compile(r"[^\w -]|_")


class Piece(NamedTuple):
    """A run of text that stands in one place, such as a paragraph's share of a page."""

    text: str
    place: str
    """It goes into footnotes as it is: no comma, and a colon only in a time (`01:02:03`)."""


def in_place(name: str) -> str:
    """A name from the file, such as a sheet's, reduced to what can stand in a place."""
    return fold(_NOT_IN_PLACE.sub(" ", visible(name)))[:MAX_NAME_IN_PLACE].strip()


class Blocks:
    """A quotation is the text as the reader gives it here. Its only markup is `code spans`."""

    def __init__(
        self,
        span: Callable[[str, str], str] = lambda first, last: first,
        markup: Markup = code_spans,
    ) -> None:
        """`span` names the place of a sentence that starts in one place and ends in another."""
        self._texts: list[str] = []
        self._places: list[str] = []
        self._span = span
        self._outline = Outline(self._texts, markup, self._place)
        self.metadata = self._outline.metadata

    @property
    def is_empty(self) -> bool:
        return self._outline.is_empty

    def heading(self, level: int, text: str, place: str) -> None:
        """Level 1 is the outermost."""
        self._outline.heading(level, self._lines([Piece(fold(text), place)]))

    def paragraph(self, *pieces: Piece) -> None:
        """The pieces are joined by a space, so a word must lie within one."""
        self._outline.paragraph(self._lines([Piece(fold(text), at) for text, at in pieces]))

    def speech(self, voice: Voice | None, *pieces: Piece) -> None:
        """A paragraph that somebody says. Its source's origin has to be `CONVERSATION`."""
        self._outline.voice = voice
        self.paragraph(*pieces)
        self._outline.voice = None

    def field(self, text: str, place: str) -> None:
        """A name and its value, which are one item whatever full stops they hold."""
        self._outline.field(self._lines([Piece(fold(text), place)]))

    def code(self, text: str, place: str, language: str = "") -> None:
        self._outline.code(self._lines([Piece(line, place) for line in text.split("\n")]), language)

    def table(self, header: Sequence[str], rows: Sequence[tuple[Sequence[str], str]]) -> None:
        """Each row is its cells and its place. The header may be empty."""
        if rows:
            self._outline.table(Row(0, 0, header) if header else None, [*map(self._row, rows)])

    def markdown(self, text: str, place: str) -> None:
        """Text in Markdown, such as a message, whose headings go under the present ones."""
        from kgbot.sources.markdown import read_fragment

        self._outline.adopt(read_fragment(text), place)

    @contextmanager
    def item(self, form: Form = Form.ITEM) -> Iterator[None]:
        """What is added inside is one item of a list, with any items nested in it."""
        self._outline.open_item(form)
        yield
        self._outline.close_item()

    @contextmanager
    def aside(self, title: str) -> Iterator[None]:
        """What is added inside stands under one more heading, such as `Quotation`."""
        self._outline.open_aside(title)
        yield
        self._outline.close_aside()

    def document(self, *, title_level: int | None = None) -> Document:
        return self._outline.document(title_level=title_level)

    def _lines(self, pieces: Sequence[Piece]) -> list[Line]:
        start = len(self._texts)
        pieces = [Piece(visible(text), place) for text, place in pieces]
        self._texts += (piece.text for piece in pieces)
        self._places += (piece.place for piece in pieces)
        return [Line(row, 0, piece.text) for row, piece in enumerate(pieces, start)]

    def _row(self, row: tuple[Sequence[str], str]) -> Row:
        cells, place = row
        [line] = self._lines([Piece(" | ".join(cells), place)])
        return Row(line.row, line.row, cells)

    def _place(self, first: int, last: int) -> str:
        start, end = self._places[first], self._places[last]
        return start if start == end else self._span(start, end)
