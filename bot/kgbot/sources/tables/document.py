"""Sheets as a document: for each table what kgbot computed from it, and then its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, localcontext

from kgbot.sources import computed
from kgbot.sources.blocks import in_place
from kgbot.sources.computed import FIRST_ROWS_LISTED
from kgbot.sources.masking import mask_long_numbers
from kgbot.sources.tables.accounts import is_statement, masked_note, masked_table
from kgbot.sources.tables.figures import figures_of
from kgbot.sources.tables.grid import Row, Sheet, Table
from kgbot.sources.tables.layout import parts_of
from kgbot.sources.tables.scales import scale_in_note
from kgbot.sources.tables.wording import Figure, counted, listed, plain_label, quoted, said
from kgbot.wiki.source import Document, Form, Sentence

MAX_WHOLE_ROWS = 50
MAX_WHOLE_CELLS = 600
MAX_WHOLE_LIST = 150
"""Rows of a table from which nothing but counts can be computed, such as a reading list."""
MAX_LISTED_ROWS = 20_000
MAX_LISTED_BYTES = 24_000_000
"""Past either, rows are still counted, but only the first and the last can be cited."""

EXACT = Context(prec=300, rounding=ROUND_HALF_UP)
_FRAME = 200


def document_of(sheets: Sequence[Sheet], hidden_sheets: int = 0) -> Document:
    filled = [sheet for sheet in sheets if sheet.rows]
    parts = [list(parts_of(sheet)) for sheet in filled]
    tables = [part for found in parts for part in found if isinstance(part, Table)]
    rows = [row for sheet in filled for row in sheet.rows]
    size = sum(map(_size, rows)) + sum(len(t.rows) * _size(Row(0, t.header)) for t in tables)
    share = min(1, MAX_LISTED_ROWS / max(1, len(rows)), MAX_LISTED_BYTES / max(1, size))
    writer = _Writer(share, any(map(is_statement, tables)))
    if len(filled) > 1 or hidden_sheets:
        place = f"sheets 1-{len(sheets) + hidden_sheets}"
        writer.figure(_workbook(filled, hidden_sheets), (), place)
    with localcontext(EXACT):
        for sheet, found in zip(filled, parts, strict=True):
            writer.sheet(sheet, found, is_alone=len(filled) == 1)
    return Document("", "", tuple(writer.sentences))


def sentences_of(figures: Iterable[tuple[Figure, str]], above: tuple[str, ...]) -> list[Sentence]:
    """For a table within another format. Each figure comes with its place."""
    writer = _Writer(1, has_statement=True)
    for figure, place in figures:
        writer.figure(figure, above, place)
    return writer.sentences


def _size(row: Row) -> int:
    """A cell is in a sentence three times."""
    return _FRAME // 2 + 3 * len(" | ".join(row.cells).encode(errors="replace"))


def _workbook(sheets: Sequence[Sheet], hidden: int) -> Figure:
    names = listed(quoted(mask_long_numbers(sheet.name)) for sheet in sheets)
    text = f"The workbook has {counted(len(sheets), 'sheet')} with data: {names}"
    text += f", and {counted(hidden, 'hidden sheet')} that kgbot does not read" if hidden else ""
    return said(f"{text}.", f"count of visible sheets with data = {len(sheets)}; hidden = {hidden}")


class _Writer:
    def __init__(self, share: float, has_statement: bool) -> None:
        """`share` is how much of a long table is listed."""
        self._share, self._has_statement = share, has_statement
        self.sentences: list[Sentence] = []
        self._name = ""

    def sheet(self, sheet: Sheet, parts: Sequence[Table | Row], *, is_alone: bool) -> None:
        name = mask_long_numbers(sheet.name)
        self._name = in_place(name)
        above = () if is_alone else (computed.own_heading(plain_label(name) or "Sheet"),)
        tables = [masked_table(part) for part in parts if isinstance(part, Table)]
        tables = [replace(table, has_semicolons=sheet.has_semicolons) for table in tables]
        whole = self._place(sheet.rows[0].number, sheet.rows[-1].number)
        notes = [part for part in parts if isinstance(part, Row)]
        remarks = [said(text, text) for text in sheet.remarks] + _scale(notes if tables else ())
        for number, table in enumerate(tables, 1):
            subject = "The table" if is_alone else f"The sheet {quoted(name)}"
            own: tuple[str, ...] = above
            if len(tables) > 1:
                subject = f"Table {number}" + ("" if is_alone else f" of {quoted(name)}")
                own = (*above, f"Table {number}")
            self._table(table, subject, own, remarks)
            remarks = []
        for remark in remarks:
            self.figure(remark, above, whole)
        for row in self._listed(notes):
            cells = filter(None, masked_note(row, self._has_statement).cells)
            text, place = " | ".join(cells).replace(": | ", ": "), self._place(*[row.number] * 2)
            self._add(text, (text,), place, (*above, computed.NOTES), Form.ITEM)

    def figure(self, figure: Figure, above: tuple[str, ...], place: str) -> None:
        headings = (*above, computed.COMPUTED, *filter(None, [figure.section]))
        is_first = (
            not self.sentences
            or self.sentences[-1].headings[: len(above) + 1] != headings[: len(above) + 1]
        )
        form = Form.ROW if figure.columns else Form.PROSE if is_first else Form.ITEM
        self._add(figure.working, figure.cells, place, headings, form, figure.columns)

    def _table(
        self, table: Table, subject: str, above: tuple[str, ...], remarks: Sequence[Figure]
    ) -> None:
        overview, *figures = figures_of(table, subject)
        count, rows = len(table.rows), self._listed(table.rows)
        span = table.rows[0].number, table.rows[-1].number
        for figure in (overview, *remarks, *limits(count, len(rows)), *figures):
            self.figure(figure, above, self._place(*figure.rows or span))
        has_numbers = any(figure.columns for figure in figures)
        most = MAX_WHOLE_ROWS if has_numbers else MAX_WHOLE_LIST
        is_small = count <= most and count * len(table.header) <= MAX_WHOLE_CELLS * most // 50
        header = tuple(map(str, table.header))
        for at, row in enumerate(rows):
            section = computed.FIRST_ROWS if at < FIRST_ROWS_LISTED else computed.FURTHER_ROWS
            section = computed.ROWS if is_small or count <= FIRST_ROWS_LISTED else section
            pairs = zip(header, row.cells, strict=True)
            text = " | ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
            place, cells = self._place(row.number, row.number), tuple(map(str, row.cells))
            self._add(text, cells, place, (*above, section), Form.ROW, header)

    def _listed(self, rows: Sequence[Row]) -> Sequence[Row]:
        half = max(FIRST_ROWS_LISTED, int(len(rows) * self._share / 2))
        return rows if self._share == 1 or len(rows) <= 2 * half else [*rows[:half], *rows[-half:]]

    def _place(self, first: int, last: int) -> str:
        rows = f"row {first}" if first == last else f"rows {first}-{last}"
        return f"{self._name} {rows}".strip()

    def _add(
        self,
        text: str,
        cells: tuple[str, ...],
        place: str,
        headings: tuple[str, ...],
        form: Form,
        columns: tuple[str, ...] = (),
    ) -> None:
        block, is_row = 1, form is Form.ROW
        for last in self.sentences[-1:]:
            block = last.block + (
                not is_row or (last.headings, last.columns) != (headings, columns)
            )
        number, plain = len(self.sentences) + 1, " | ".join(cells)
        self.sentences.append(
            Sentence(number, text, plain, place, headings, form, block, 0, cells * is_row, columns)
        )


def _scale(notes: Sequence[Row]) -> list[Figure]:
    """Which columns such a note is about cannot be told."""
    for row in notes[:MAX_WHOLE_ROWS]:
        if scale := scale_in_note(" ".join(row.cells)):
            text = f"A note says that numbers are in {scale}s, and the figures are not multiplied."
            return [said(text, text)._replace(rows=(row.number, row.number))]
    return []


def limits(count: int, listed_rows: int) -> Iterator[Figure]:
    if count > computed.MAX_ROWS_FOR_A_MODEL:
        text = f"{computed.SAMPLE_NOTICE}, but the figures are computed from all of it."
        yield said(text, f"count of rows = {count} > {computed.MAX_ROWS_FOR_A_MODEL}")
    if listed_rows < count:
        text = f"Only the first and the last {counted(listed_rows // 2)} can be cited one by one."
        yield said(text, f"count of rows = {count} > {listed_rows}")
