"""What each column holds, and so what may be computed from it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from itertools import pairwise
from unicodedata import normalize

from kgbot.sources.characters import label
from kgbot.sources.masking import MASK
from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.dates import dates_of, read_date
from kgbot.sources.tables.grid import Row, Table
from kgbot.sources.tables.numbers import (
    CURRENCY,
    IN_NAME,
    Number,
    Stored,
    Unclear,
    read_number,
    values_of,
)
from kgbot.sources.tables.scales import scale_in_name
from kgbot.sources.tables.thousands import commas_part_thousands
from kgbot.sources.tables.vocabulary import is_missing
from kgbot.wiki import months

MAX_NAME = 60
MAX_PLACES = 6
_MOST = 0.75
_SAMPLE = 200
_MONEY = re.compile(CURRENCY)
_PADDED = re.compile(r"0\d+|\+?\d{12,}")


class Kind(Enum):
    TEXT = auto()
    DATE = auto()
    AMOUNT = auto()
    """The only kind that is ever added up."""
    MEASURE = auto()
    """It has a range and a mean."""
    BALANCE = auto()
    LEVEL = auto()
    """Years, percentages and the like have a range alone."""
    IDENTIFIER = auto()


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]
    kind: Kind = Kind.TEXT
    values: Sequence[Decimal | None] = ()
    units: Sequence[str] = ()
    places: int = 0
    dates: Sequence[str] = ()
    has_sides: bool = False
    """Whether its signs come from `CR` and `DR`."""
    doubt: str = ""
    """Why it has no values or dates, though it is a column of them."""


def columns_of(table: Table, rows: Sequence[Row]) -> list[Column]:
    """`rows` are those of the table that count."""
    header = table.header
    names = [label(name.replace("`", ""), MAX_NAME) for name in header]
    columns = []
    for at, name in enumerate(names):
        if not name or names.count(name) > 1:
            name = f"{name} (column {at + 1})" if name else f"Column {at + 1}"
        columns.append(_column(name, names[at], at, rows, table))
    columns = [_with_scale(_with_currency(at, columns), name) for at, name in enumerate(header)]
    if not any(header):
        columns = _with_unnamed_amount(columns)
    amounts = [column for column in columns if column.kind is Kind.AMOUNT][:4]
    return [replace(c, kind=Kind.BALANCE) if _is_running(c, amounts) else c for c in columns]


def follows(balance: Sequence[Decimal | None], changes: Sequence[Decimal | None]) -> bool:
    """Whether each value is the one above it and its own row's change."""
    steps = zip(pairwise(balance), changes[1:], strict=True)
    return len(balance) > 1 and all(
        before is not None and after is not None and after - before == (change or 0)
        for (before, after), change in steps
    )


def _column(name: str, given: str, at: int, rows: Sequence[Row], table: Table) -> Column:
    cells = [row.cells[at] for row in rows]
    present = [cell for cell in cells if not is_missing(cell)]
    sample = present[:: max(1, len(present) // _SAMPLE)]
    compact, enough = vocabulary.DATE.are_in(given), max(1, _MOST * len(sample))
    if sum(read_date(cell, compact) is not None for cell in sample) >= enough:
        try:
            dates = dates_of(cells, [read_date(cell, compact) for cell in cells])
        except Unclear as doubt:
            return Column(name, cells, Kind.DATE, doubt=str(doubt))
        return Column(name, cells, Kind.DATE, dates=dates)
    if sum(read_number(cell) is not None for cell in sample) < enough:
        return Column(name, _spelt_alike(cells))
    numbers = list(map(read_number, cells))
    if _is_identifier(given, present):
        return Column(name, cells, Kind.IDENTIFIER)
    try:
        values = values_of(
            cells,
            numbers,
            lambda: not table.has_semicolons and commas_part_thousands(given, at, rows, numbers),
        )
        values = _signed(values, numbers)
    except Unclear as doubt:
        return Column(name, cells, Kind.MEASURE, doubt=str(doubt))
    in_name = IN_NAME.search(given)
    units = [(n.unit or (in_name[0] if in_name else "")) if n else "" for n in numbers]
    places = max(map(_places, cells, values))
    has_sides = any(number and number.side for number in numbers)
    kind = _kind(given, [value for value in values if value is not None], set(units), has_sides)
    return Column(name, cells, kind, values, units, min(places, MAX_PLACES), has_sides=has_sides)


def _spelt_alike(cells: Sequence[str]) -> list[str]:
    """`FOOD` is counted with `Food`. In a short code, such as `mW`, the case may matter."""
    spellings = [cell for cell, _ in Counter(cells).most_common()]
    keys = {c: normalize("NFKC", c.casefold() if len(c) > 3 else c) for c in spellings}
    usual = {keys[cell]: cell for cell in reversed(spellings)}
    return [usual[keys[cell]] for cell in cells]


def _places(cell: str, value: Decimal | None) -> int:
    if isinstance(cell, Stored):
        return cell.places
    return 0 if value is None else max(0, -int(value.as_tuple().exponent))


def _signed(values: list[Decimal | None], numbers: list[Number | None]) -> list[Decimal | None]:
    """Where only credits are marked, as on a card's statement, the rest are debits."""
    sides = {number.side for number in numbers if number}
    if sides <= {""}:
        return values
    unmarked = [v for v, n in zip(values, numbers, strict=True) if n and v and not n.side]
    if unmarked and (len(sides) == 3 or min(unmarked) < 0):
        raise Unclear("only some of its amounts say whether they are CR or DR")
    debits = {"DR"} if "DR" in sides else {""}
    return [-v if v and n and n.side in debits else v for v, n in zip(values, numbers, strict=True)]


def _is_identifier(name: str, cells: Sequence[str]) -> bool:
    if vocabulary.IDENTIFIER.are_in(name) or vocabulary.FOREIGN.are_in(name):
        return True
    if _says_amount(name) or vocabulary.BALANCE.are_in(name):
        return False
    if vocabulary.ACCOUNT.are_all_of(name) and not any("." in c or "," in c for c in cells):
        return True
    if any(_PADDED.fullmatch(cell) or cell.startswith(MASK) for cell in cells):
        return True
    counts_up = (a.isdecimal() and b == str(int(a[:20]) + 1) for a, b in pairwise(cells))
    return len(cells) > 3 and cells[0] in ("0", "1") and all(counts_up)


def _says_amount(name: str) -> bool:
    kinds = (vocabulary.MONEY, vocabulary.ADDS_UP, vocabulary.IN, vocabulary.OUT)
    return any(words.are_in(name) for words in kinds)


def _kind(name: str, values: Sequence[Decimal], units: set[str], has_sides: bool) -> Kind:
    is_money = has_sides or any(_MONEY.fullmatch(unit.partition(" ")[0]) for unit in units)
    if vocabulary.BALANCE.are_in(name):
        return Kind.BALANCE
    if "%" in units or vocabulary.POSITION.are_in(name):
        return Kind.LEVEL
    if vocabulary.SHARE.are_in(name):
        return Kind.MEASURE if is_money else Kind.LEVEL
    if vocabulary.EACH.are_in(name) and not vocabulary.TOTAL.are_in(name):
        return Kind.MEASURE
    is_whole = all(value == value.to_integral_value() for value in values)
    are_years = is_whole and not is_money and all(1900 <= value <= 2100 for value in values)
    if vocabulary.CALENDAR.are_in(name) and is_whole and not is_money:
        return Kind.LEVEL if are_years or not _says_amount(name) else Kind.AMOUNT
    if _says_amount(name) or is_money:
        return Kind.AMOUNT
    return Kind.LEVEL if are_years and name.lower() not in months.IN_FIELDS else Kind.MEASURE


def _with_currency(at: int, columns: Sequence[Column]) -> Column:
    """Of several columns of currencies, a number's is the one beside it."""
    column = columns[at]
    if column.kind not in (Kind.AMOUNT, Kind.BALANCE, Kind.MEASURE) or not column.values:
        return column
    named = [n for n, other in enumerate(columns) if _names_currencies(other)]
    beside = [n for n in (at + 1, at - 1) if n in named] or named
    if not beside or (any(column.units) and set(column.units) - {""} - set("$¥")):
        return column
    given = columns[beside[0]]
    is_money = any(map(_MONEY.fullmatch, given.cells[:_SAMPLE]))
    is_priced = vocabulary.MONEY.are_in(column.name) or column.places == 2 or any(column.units)
    if len(set(given.cells)) == 1 and not (is_priced if is_money else abs(beside[0] - at) == 1):
        return column
    if is_money and not is_priced and vocabulary.COUNTS.are_in(column.name):
        return column
    return replace(column, units=[label(cell.replace("`", ""), 12) for cell in given.cells])


def _with_scale(column: Column, name: str) -> Column:
    """Under `Revenue ($ thousands)`, 1200 is not $1,200."""
    scale = scale_in_name(name[:200]) if column.values else ""
    if not scale:
        return column
    units = [
        unit if unit == "%" or (isinstance(cell, Stored) and cell.is_scaled) else f"{unit} {scale}"
        for cell, unit in zip(column.cells, column.units, strict=True)
    ]
    pairs = zip(units, column.values, strict=True)
    return replace(column, units=["" if value is None else unit.strip() for unit, value in pairs])


def _names_currencies(column: Column) -> bool:
    if column.kind is not Kind.TEXT or vocabulary.FOREIGN.are_in(column.name):
        return False
    sample = list(filter(None, column.cells[:_SAMPLE]))
    is_named = vocabulary.CURRENCY.are_in(column.name)
    return bool(sample) and (is_named or all(map(_MONEY.fullmatch, sample)))


def _with_unnamed_amount(columns: list[Column]) -> list[Column]:
    """A bank's export without a header: dates, words, signed cents, and perhaps a balance."""
    cents = [c for c in columns if c.kind is Kind.MEASURE and c.places == 2]
    has_words = any(c.kind is Kind.TEXT and len(set(c.cells)) > 1 for c in columns)
    if not (cents and has_words and any(column.kind is Kind.DATE for column in columns)):
        return columns
    is_signed = any(value and value < 0 for value in cents[0].values)
    if is_signed and all(_is_running(other, cents[:1]) for other in cents[1:]):
        return [replace(c, kind=Kind.AMOUNT) if c is cents[0] else c for c in columns]
    return columns


def _is_running(column: Column, amounts: Sequence[Column]) -> bool:
    """A running total gives itself away, whatever it is called."""
    if column.kind not in (Kind.AMOUNT, Kind.MEASURE) or len(set(column.values[:_SAMPLE])) < 3:
        return False
    values = column.values[:_SAMPLE]
    others = [[v or Decimal() for v in c.values[:_SAMPLE]] for c in amounts if c is not column]
    changes = [
        *others,
        *([-value for value in other] for other in others),
        *([a - b for a, b in zip(x, y, strict=True)] for x in others for y in others if x is not y),
    ]
    return any(follows(values, c) or follows(values[::-1], c[::-1]) for c in changes)
