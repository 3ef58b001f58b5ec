"""Collects what a reader of a text format finds, and numbers, places and quotes it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import fold, label, visible
from kgbot.sources.inline import Inline, Markup
from kgbot.sources.lines import Line, dedent_code, joined
from kgbot.sources.metadata import Metadata
from kgbot.sources.recurring import Recurrences
from kgbot.sources.splitting import split
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.voice import Voice

MAX_SENTENCES = 200_000
MAX_NESTING = 24
MAX_HEADING = 200
MAX_CODE_LINES = 60
MAX_COLUMNS = 100

QUOTATION = "Quotation"
METADATA = "Metadata"

_ASIDE = 0
_LABELLED = re.compile(r"[*_]{0,2}[^\W\d_a-z][\w ]{0,30}[*_]{0,2}:[*_]{0,2} ")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")


class Row(NamedTuple):
    first: int
    last: int
    cells: Sequence[str]


class _Heading(NamedTuple):
    level: int
    text: str


@dataclass
class _Item:
    form: Form
    block: int = 0


def too_deep() -> UnreadableSource:
    return UnreadableSource(
        f"its lists, quotations or indents nest more than {MAX_NESTING} deep. Flatten them."
    )


def too_wide() -> UnreadableSource:
    return UnreadableSource(f"a table has over {MAX_COLUMNS} columns. Split the table.")


def line_place(first: int, last: int) -> str:
    return f"L{first + 1}" if first == last else f"L{first + 1}-{last + 1}"


class Outline:
    """Readers say what is where. Every `Sentence.text` is cut from `source` here, and only here."""

    def __init__(
        self, source: Sequence[str], markup: Markup, place: Callable[[int, int], str] = line_place
    ) -> None:
        """`place` names a range of rows of `source`."""
        self._place = place
        self.metadata = Metadata()
        self.struck = False
        """Whether the blocks that come next are struck out."""
        self.voice: Voice | None = None
        """Who says the blocks that come next."""
        self._source = source
        self._markup = markup
        self._sentences: list[Sentence] = []
        self._path: list[_Heading] = []
        self._items: list[_Item] = []
        self._block = 0
        self._top: _Heading | None = None
        self._top_from = 0
        self._top_is_alone = True
        self._recurrences = Recurrences()
        self._headed_at = 0

    @property
    def is_empty(self) -> bool:
        return not self._sentences

    def inline(self, text: str) -> Inline:
        return Inline(text, self._markup, struck=self.struck)

    def heading(self, level: int, lines: Sequence[Line]) -> None:
        text = self.inline(joined(lines)).bare()
        if len(text) > MAX_HEADING:
            self.paragraph(lines)
            return
        if len(self._sentences) > self._headed_at:
            self._recurrences.fill(self._sentences[-1].headings)
        self._headed_at = len(self._sentences)
        while self._path and self._path[-1].level >= level:
            self._path.pop()
        self._path.append(_Heading(level, text and self._recurrences.name(self._headings(), text)))
        if any(h.level == _ASIDE for h in self._path):
            return
        if self._top is None:
            self._top, self._top_from = self._path[0], len(self._sentences)
        elif level <= self._top.level:
            self._top_is_alone = False

    def open_aside(self, title: str) -> None:
        """One more heading, for a quotation, an admonition or a definition."""
        self._path.append(_Heading(_ASIDE, label(title, MAX_HEADING)))
        if sum(heading.level == _ASIDE for heading in self._path) > MAX_NESTING:
            raise too_deep()

    def close_aside(self) -> None:
        while self._path and self._path.pop().level != _ASIDE:
            pass

    def open_item(self, form: Form) -> None:
        self._items.append(_Item(form))
        if len(self._items) > MAX_NESTING:
            raise too_deep()

    def close_item(self) -> None:
        del self._items[-1:]

    def paragraph(self, lines: Sequence[Line], markup: Markup | None = None) -> None:
        lines = [line for line in map(Line.stripped, lines) if line.text]
        if len(lines) > 1 and all(_LABELLED.match(line.text) for line in lines):
            # Lines such as "Due: Friday" end without a full stop.
            for line in lines:
                self._prose([line], markup, whole=False)
        else:
            self._prose(lines, markup, whole=False)

    def field(self, lines: Sequence[Line], markup: Markup | None = None) -> None:
        """A name and its value, which are one item whatever full stops they hold."""
        self.open_item(Form.ITEM)
        self._prose([line for line in map(Line.stripped, lines) if line.text], markup, whole=True)
        self.close_item()

    def code(self, lines: Sequence[Line], language: str = "", shown: Sequence[str] = ()) -> None:
        """`shown` is each line as the page has it, where that differs in tabs or entities."""
        declared = _LANGUAGE.search(language)
        texts = dedent_code([visible(text) for text in shown or [line.text for line in lines]])
        self._block += 1
        for start, end in _code_parts(texts):
            first, last = lines[start], lines[end - 1]
            self._add(
                self._quote(first.row, first.column, last.row, last.column + len(last.text)),
                "\n".join(texts[start:end]),
                self._place(first.row, last.row),
                Form.CODE,
                language=declared[0] if declared else "",
            )

    def table(self, header: Row | None, rows: Sequence[Row]) -> None:
        if header and not rows:
            rows = [header]
            header = None
        names = [self.inline(cell).plain() for cell in header.cells] if header else []
        width = max([len(names), *(len(row.cells) for row in rows)])
        if width > MAX_COLUMNS:
            raise too_wide()
        columns = _padded(names, width)
        self._block += 1
        for row in rows:
            cells = _padded([cell and self.inline(cell).plain() for cell in row.cells], width)
            if any(cells):
                text = self._quote(row.first, 0, row.last, None)
                place = self._place(row.first, row.last)
                self._add(text, " | ".join(cells), place, Form.ROW, cells=cells, columns=columns)

    def adopt(self, sentences: Sequence[Sentence], place: str) -> None:
        """Takes over what another outline found in a part of this source."""
        above, start = self._headings(), self._block
        for sentence in sentences:
            self._block = start + sentence.block
            headings, number = above + sentence.headings, self._next_number()
            self._sentences.append(
                replace(sentence, number=number, place=place, headings=headings, block=self._block)
            )

    @property
    def sentences(self) -> Sequence[Sentence]:
        return self._sentences

    def document(self, *, title_level: int | None = None) -> Document:
        """A first heading without equals is the title if it opens the text or has `title_level`."""
        top, title, named = self._top, self.metadata.title, self._recurrences.namer()
        sentences = [
            s if named(s.headings) == s.headings else replace(s, headings=named(s.headings))
            for s in self._sentences
        ]
        if top and top.text and self._top_is_alone:
            before = sentences[: self._top_from]
            opens = all(sentence.headings == (METADATA,) for sentence in before)
            if top.level == title_level or top.text == title or (opens and not title):
                title = title or top.text
                after = sentences[self._top_from :]
                sentences = before + [replace(s, headings=s.headings[1:]) for s in after]
        return self.metadata.document(title, tuple(sentences))

    def _prose(self, lines: Sequence[Line], markup: Markup | None, *, whole: bool) -> None:
        inline = Inline(joined(lines), markup or self._markup, struck=self.struck)
        offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
        item = self._items[-1] if self._items else _Item(Form.PROSE)
        if not item.block or item.block != self._block:
            self._block += 1
            item.block = self._block
        has_images = inline.shows_images()
        for start, end in split(inline.mask(), whole=whole):
            plain = inline.plain(start, end)
            if not _says_something(inline.plain(start, end, images=False) if has_images else plain):
                continue
            first, last = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1) - 1
            text = self._quote(
                lines[first].row,
                lines[first].column + start - offsets[first],
                lines[last].row,
                lines[last].column + end - offsets[last],
            )
            self._add(text, plain, self._place(lines[first].row, lines[last].row), item.form)
            item.form = Form.PROSE

    def _quote(self, first: int, start: int, last: int, end: int | None) -> str:
        if first == last:
            return fold(self._source[first][start:end])
        middle = self._source[first + 1 : last]
        return fold(" ".join([self._source[first][start:], *middle, self._source[last][:end]]))

    def _headings(self) -> tuple[str, ...]:
        return tuple(heading.text for heading in self._path if heading.text)

    def _next_number(self) -> int:
        if len(self._sentences) == MAX_SENTENCES:
            raise UnreadableSource(
                f"it has over {MAX_SENTENCES:,} sentences. Split it into smaller files."
            )
        return len(self._sentences) + 1

    def _add(
        self,
        text: str,
        plain: str,
        place: str,
        form: Form,
        *,
        cells: tuple[str, ...] = (),
        columns: tuple[str, ...] = (),
        language: str = "",
    ) -> None:
        self._sentences.append(
            Sentence(
                number=self._next_number(),
                text=text,
                plain=plain,
                place=place,
                headings=self._headings(),
                form=form,
                block=self._block,
                depth=max(0, len(self._items) - 1),
                cells=cells,
                columns=columns,
                language=language,
                voice=self.voice,
            )
        )


def _padded(cells: Sequence[str], width: int) -> tuple[str, ...]:
    return (*cells, *[""] * (width - len(cells)))


def _says_something(plain: str) -> bool:
    return any(c.isalnum() or c == "`" or unicodedata.category(c) == "So" for c in plain)


def _code_parts(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Cuts a long block at blank lines, by choice before a line that is not indented."""
    filled = [at for at, text in enumerate(texts) if text.strip()]
    start = 0
    while start < len(filled):
        end = bisect_right(filled, filled[start] + MAX_CODE_LINES - 1)
        if end < len(filled):
            reach = range(start + 1, min(len(filled), start + 2 * MAX_CODE_LINES + 1))
            gaps = [at for at in reach if filled[at] - filled[at - 1] > 1]
            near = [at for at in gaps if at <= end]
            outer = [at for at in near if at > (start + end) // 2 and texts[filled[at]][0] > " "]
            rest = len(filled) if reach.stop == len(filled) else end
            end = (outer or near or gaps[:1] or [rest])[-1]
        yield filled[start], filled[end - 1] + 1
        start = end
