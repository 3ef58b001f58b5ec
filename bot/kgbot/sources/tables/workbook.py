"""XLSX workbooks: what their visible sheets show."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from kgbot.errors import UnreadableSource
from kgbot.sources.archive import open_archive
from kgbot.sources.characters import struck
from kgbot.sources.formats import MIB
from kgbot.sources.tables.dates import is_date
from kgbot.sources.tables.display import shown
from kgbot.sources.tables.document import document_of
from kgbot.sources.tables.grid import (
    MAX_CELLS,
    MAX_COLUMNS,
    Row,
    Sheet,
    cell_text,
    is_struck,
    too_many_cells,
    too_many_columns,
)
from kgbot.sources.tables.numbers import Stored
from kgbot.sources.tables.wording import counted
from kgbot.wiki.source import Document

MAX_SHEETS = 500
MAX_XML_BYTES = 256 * MIB
MAX_TEXT = 100_000_000
"""Characters in all cells. One long string can be shared by any number of them."""
NOT_CALCULATED = "(formula not calculated)"

_MAX_TAGS = 5 * MAX_CELLS
_TRUE = ("1", "true")


def read(data: bytes) -> Document:
    archive = open_archive(data)
    _refuse_oversized(archive)
    try:
        with warnings.catch_warnings(action="ignore"):
            reader = ExcelReader(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
            )
            reader.archive = archive
            reader.read()
            visible = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
            if len(visible) > MAX_SHEETS:
                raise UnreadableSource(f"it has over {MAX_SHEETS} sheets. Split the workbook.")
            sheets = list(map(_Sheets().read, visible))
    except (UnreadableSource, MemoryError):
        raise
    except Exception:  # openpyxl raises whatever its parsers happen to.
        raise UnreadableSource(
            "it is damaged, or no XLSX workbook. Open it in a spreadsheet program and save it "
            "as an ordinary Excel workbook, or give it its true extension."
        ) from None
    if not any(sheet.rows for sheet in sheets):
        raise UnreadableSource("its visible sheets are empty. Fill or unhide one, or remove it.")
    return document_of(sheets, hidden_sheets=len(reader.wb.worksheets) - len(visible))


def _refuse_oversized(archive: zipfile.ZipFile) -> None:
    """Counting tags is a hundred times as fast as parsing them."""
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    if sum(part.file_size for part in parts) > MAX_XML_BYTES:
        raise UnreadableSource(
            f"its sheets unpack to over {MAX_XML_BYTES // MIB} MiB. Split it into smaller files."
        )
    tags = cells = 0
    for part in parts:
        with archive.open(part) as stream:
            while chunk := stream.read(MIB):
                tags += chunk.count(b"<")
                cells += sum(map(chunk.count, (b"<c ", b"<c>", b"<c/")))
                if tags > _MAX_TAGS or cells > 2 * MAX_CELLS:
                    raise too_many_cells()


class _Parser(WorkSheetParser):
    """openpyxl's streaming mode drops merged and hidden cells, but the parser under it does not."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        is_empty = cell["value"] is None and cell["data_type"] != "str"
        if is_empty and element.find(FORMULA_TAG) is not None:
            cell["value"] = NOT_CALCULATED
        return cell


class _Sheets:
    """Reads one sheet after another, within limits that hold for all of them together."""

    def __init__(self) -> None:
        self._cells = self._text = 0

    def read(self, sheet: Any) -> Sheet:
        book = sheet.parent
        with sheet._get_source() as source:
            parser = _Parser(
                source,
                sheet._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
                rich_text=True,
            )
            rows = dict(self._rows(sheet, parser))
        spans = self._merge(rows, parser.merged_cells.mergeCell if parser.merged_cells else ())
        hidden = {int(n) for n, row in parser.row_dimensions.items() if row.get("hidden") in _TRUE}
        hidden &= rows.keys()
        concealed = _empty_hidden_columns(rows, parser.column_dimensions)
        kept = [Row(n, rows[n]) for n in sorted(rows) if n not in hidden and any(rows[n])]
        unsaved = sum(row.cells.count(NOT_CALCULATED) for row in kept)
        crossed = sum(is_struck(cell) for row in kept for cell in row.cells)
        remarks = _remarks(len(hidden), concealed, unsaved, crossed)
        return Sheet(cell_text(sheet.title), kept, spans, list(remarks))

    def _rows(self, sheet: Any, parser: _Parser) -> Iterator[tuple[int, list[str]]]:
        formats: dict[int, tuple[str, bool]] = {}
        for number, found in parser.parse():
            cells: list[str] = []
            for cell in (cell for cell in found if cell["value"] is not None):
                style, column = cell["style_id"] or 0, cell["column"]
                if style not in formats:
                    styled = ReadOnlyCell(sheet, 1, 1, None, "n", style)
                    formats[style] = styled.number_format, bool(styled.font.strike)
                if text := _text(cell["value"], *formats[style]):
                    if column > MAX_COLUMNS:
                        raise too_many_columns()
                    cells += [""] * (column - len(cells))
                    cells[column - 1] = text
                    self._spend(0, len(text))
            if cells:
                self._spend(len(cells), 0)
                yield number, cells

    def _merge(self, rows: dict[int, list[str]], ranges: Any) -> dict[int, dict[int, int]]:
        """A label holds for each row that it covers. An amount would be counted again in each."""
        spans: dict[int, dict[int, int]] = defaultdict(dict)
        last = max(rows, default=0)
        for area in ranges:
            column = area.min_col - 1
            text = Row(area.min_row, rows.get(area.min_row, ())).cell(column)
            if text and area.max_col > area.min_col:
                spans[area.min_row][column] = min(area.max_col, MAX_COLUMNS) - column
            if text and (is_date(text) or not isinstance(text, Stored)):
                below = range(area.min_row + 1, min(area.max_row, last) + 1)
                self._spend(len(below), len(below) * len(text))
                for cells in filter(None, map(rows.get, below)):
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
        return spans

    def _spend(self, cells: int, text: int) -> None:
        self._cells += cells
        self._text += text
        if self._cells > MAX_CELLS:
            raise too_many_cells()
        if self._text > MAX_TEXT:
            raise UnreadableSource(f"its cells hold over {MAX_TEXT:,} characters. Split it.")


def _text(value: object, number_format: str, is_crossed: bool) -> str:
    """A part of a cell that has a font of its own does not follow the cell's."""
    if not isinstance(value, CellRichText):
        text = shown(value, number_format)
        return struck(text) if text and is_crossed else text

    def has_line(part: object) -> bool:
        return bool(part.font.strike) if isinstance(part, TextBlock) else is_crossed

    runs = ((line, "".join(map(str, parts))) for line, parts in groupby(value, has_line))
    return cell_text(
        "".join(f" {struck(t.strip())} " if line and t.strip() else t for line, t in runs)
    )


def _empty_hidden_columns(rows: Mapping[int, list[str]], dimensions: Mapping[str, Any]) -> int:
    """Gives how many of them held anything."""
    hidden = {
        column
        for group in dimensions.values()
        if group.get("hidden") in _TRUE
        for column in range(int(group["min"]) - 1, min(int(group["max"]), MAX_COLUMNS))
    }
    emptied = set()
    for cells in rows.values() if hidden else ():
        for column in (n for n, cell in enumerate(cells) if cell and n in hidden):
            cells[column] = ""
            emptied.add(column)
    return len(emptied)


def _remarks(rows: int, columns: int, unsaved: int, crossed: int) -> Iterator[str]:
    parts = [counted(n, f"hidden {name}") for n, name in ((rows, "row"), (columns, "column")) if n]
    if parts:
        yield f"kgbot neither reads nor counts {' and '.join(parts)} of the sheet."
    if crossed:
        yield f"No figure counts {counted(crossed, 'struck-out cell')} of the sheet."
    if unsaved:
        yield (
            f"The file holds no result for {counted(unsaved, 'formula')}, until a spreadsheet "
            "program has opened and saved it."
        )
