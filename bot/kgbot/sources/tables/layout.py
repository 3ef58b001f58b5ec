"""Finds the tables of a sheet, among titles, preambles and footers. Empty rows decide nothing."""

import re
from collections.abc import Iterator, Sequence
from statistics import median_low

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.dates import is_date
from kgbot.sources.tables.grid import Row, Sheet, Table
from kgbot.sources.tables.numbers import read_number
from kgbot.sources.tables.vocabulary import is_missing

MAX_PREAMBLE = 50
MAX_TABLES = 50
_AHEAD = 8
_WORDS_OF_PROSE = 6
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?)?")


def parts_of(sheet: Sheet) -> Iterator[Table | Row]:
    """In the sheet's order. A row that is in no table is a note."""
    rows = sheet.rows
    if all(len(row.filled) == 1 for row in rows):
        yield from _one_column(sheet)
        return
    start, has_header = _first_table(rows)
    starts = [start, *_later_headers(rows, start)]
    done = 0
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        is_named = has_header or start != starts[0]
        upper = rows[start - 1] if is_named and start > done else None
        upper = upper if upper and _is_upper_header(sheet, upper) else None
        yield from rows[done : start - bool(upper)]
        while end > start + 1 and _is_footer(rows[end - 1], rows[start]):
            end -= 1
        body, done = rows[start + is_named : end], end
        if not body or (len(starts) > 1 and all(map(_is_summary, body))):
            yield from rows[start - bool(upper) : end]
            continue
        header = _names(sheet, upper, rows[start]) if is_named else []
        yield from _side_by_side(_table(sheet, header, body))
    yield from rows[done:]


def _one_column(sheet: Sheet) -> Iterator[Table | Row]:
    rows = [Row(row.number, [row.cells[row.filled[0]]]) for row in sheet.rows]
    if len(rows) < 2 or median_low(len(r.cells[0].split()) for r in rows) >= _WORDS_OF_PROSE:
        yield from rows
        return
    values = (at for at, row in enumerate(rows[:_AHEAD]) if _is_value(row.cells[0]))
    start = next(values, 1)
    yield from rows[: max(0, start - 1)]
    yield Table(rows[start - 1].cells if start else [""], rows[start:])


def _is_value(cell: str) -> bool:
    return read_number(cell) is not None or is_date(cell)


def _is_words(row: Row) -> bool:
    """Years, months and days in order can name columns too."""
    values = (cell for cell in row.cells if cell and _is_value(cell))
    first = next(values, None)
    if first is None:
        return True
    if first is row.cells[0] or not _PERIOD.fullmatch(first):
        return False
    periods = [first, *values]
    is_in_order = sorted(set(periods)) in (periods, periods[::-1])
    is_alike = all(len(cell) == len(first) and _PERIOD.fullmatch(cell) for cell in periods)
    is_close = is_alike and abs(int(first[:4]) - int(periods[-1][:4])) <= 10 * (len(periods) - 1)
    return len(periods) > 1 and is_in_order and is_close and not _has_other_dates(periods)


def _has_other_dates(periods: Sequence[str]) -> bool:
    """Two whole dates are more often a row's start and end than the names of two columns."""
    return len(periods[0]) > 7 and len(periods) < 4


def _value_columns(rows: Sequence[Row]) -> set[int]:
    cells: dict[int, list[bool]] = {}
    for row in (row for row in rows if len(row.filled) > 1):
        for column in (column for column in row.filled if not is_missing(row.cells[column])):
            cells.setdefault(column, []).append(_is_value(row.cells[column]))
    return {column for column, are in cells.items() if sum(are) > len(are) / 2}


def _first_table(rows: Sequence[Row]) -> tuple[int, bool]:
    """Where it starts, and whether it does so with a header."""
    usual = median_low([n for row in rows[:500] if (n := len(row.filled)) > 1] or [2])
    wide = [at for at, row in enumerate(rows[:MAX_PREAMBLE]) if len(row.filled) > 1] or [0]
    for at in wide:
        row = rows[at]
        if _is_words(row) and _heads(row, rows[at + 1 : at + 1 + _AHEAD]):
            return at, True
        is_full = len(row.filled) >= max(3, usual) and not _is_field(row)
        if is_full and not any(map(_is_words, rows[at : at + 2])):
            return at, False
    start = next((at for at in wide if len(rows[at].filled) >= usual), wide[0])
    return start, _is_words(rows[start]) and not _is_field(rows[start])


def _is_field(row: Row) -> bool:
    return row.cells[row.filled[0]].endswith((":", "："))


def _heads(row: Row, below: Sequence[Row]) -> bool:
    below = [other for other in below if len(other.filled) > 1]
    if not below or _is_field(row):
        return False
    named, values = len(row.filled) + (not row.cells[0]), _value_columns(below)
    usual = median_low(len(other.filled) for other in below)
    if not values:
        return named >= usual
    is_above_names = _is_words(below[0]) and _names_values(below[0], values)
    return 2 * named > usual and not is_above_names and not values.isdisjoint(row.filled)


def _names_values(row: Row, values: set[int]) -> bool:
    return bool(values) and not any(is_missing(row.cell(column)) for column in values - {0})


def _later_headers(rows: Sequence[Row], start: int) -> Iterator[int]:
    """A row of words over the columns of numbers, with some other sign that a table starts."""
    count = 1
    for at in range(start + 2, len(rows) - 1):
        row = rows[at]
        if count == MAX_TABLES or not _is_words(row) or len(row.filled) < 2 or at < start + 2:
            continue
        before, values = rows[at - 1], _value_columns(rows[at + 1 : at + 4])
        if not values - {0} or not _names_values(row, values) or _is_words(rows[at + 1]):
            continue
        names = [row.cell(column) for column in values]
        is_after_end = len(before.filled) == 1 or any(map(vocabulary.TOTAL.are_in, before.cells))
        is_wider = len(row.filled) > max(len(r.filled) for r in rows[start:at][:_AHEAD])
        is_named = any(map(vocabulary.MONEY.are_in, names)) or 1 < len(names) == len(set(names))
        if row.cells == rows[start].cells and not is_after_end:
            continue
        if is_after_end or is_wider or is_named:
            start, count = at, count + 1
            yield at


def _is_footer(row: Row, top: Row) -> bool:
    """One cell of words, unless the table's rows are hardly fuller."""
    cell, *others = (row.cells[column] for column in row.filled)
    return not others and not _is_value(cell) and (len(top.filled) > 2 or len(cell) > 20)


def _is_summary(row: Row) -> bool:
    """`Total credits` and one amount, as banks put above the table itself."""
    label = row.cells[row.filled[0]]
    is_named = vocabulary.TOTAL.are_in(label) or vocabulary.CARRIED.are_in(label)
    return len(row.filled) <= 2 and is_named


def _is_upper_header(sheet: Sheet, row: Row) -> bool:
    """Merged cells over groups of columns. One that starts the row alone is a title."""
    return row.number in sheet.spans and len(row.filled) > 1


def _names(sheet: Sheet, upper: Row | None, row: Row) -> list[str]:
    names = list(row.cells)
    for over in filter(None, (row, upper)):
        for column in over.filled:
            end = column + sheet.spans.get(over.number, {}).get(column, 1)
            names += [""] * (end - len(names))
            for at in range(column, end):
                names[at] = " ".join(dict.fromkeys(filter(None, (over.cells[column], names[at]))))
    return names


def _table(sheet: Sheet, header: list[str], body: Sequence[Row]) -> Table:
    body = [row for row in body if row.cells != header] or body
    misfits = frozenset(() if sheet.name else _misfits(len(header), body))
    width = max(len(header), *(len(row.cells) for row in body))
    return Table([*header, *[""] * (width - len(header))], body, misfits)


def _misfits(named: int, body: Sequence[Row]) -> Iterator[int]:
    """In a CSV file, a separator too many or too few moves every cell after it."""
    usual = median_low(len(row.cells) for row in body)
    is_regular = sum(len(row.cells) == usual for row in body) >= 0.8 * len(body)
    for row in body:
        is_odd = is_regular and len(row.cells) != usual and len(row.filled) > 1
        if any(row.cells[named or usual :]) or (is_odd and len(row.cells) != named):
            yield row.number


def _side_by_side(table: Table) -> Iterator[Table]:
    """Empty columns go. They part two tables if each side has both labels and values."""
    used = {column for row in table.rows for column in row.filled}
    groups: list[list[int]] = [[]]
    for column, name in enumerate(table.header):
        if name or column in used:
            groups[-1].append(column)
        elif groups[-1]:
            groups.append([])
    groups, values = list(filter(None, groups)), _value_columns(table.rows[:_AHEAD])
    if not (any(table.header) and all(set() < values & set(g) < set(g) for g in groups)):
        groups = [[column for group in groups for column in group]]
    for group in groups:
        rows = (Row(row.number, [row.cell(column) for column in group]) for row in table.rows)
        if kept := [row for row in rows if any(row.cells)]:
            yield Table([table.header[column] for column in group], kept, table.misfits)
