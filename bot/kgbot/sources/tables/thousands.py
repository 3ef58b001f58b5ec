"""Whether `$1,000` is a thousand, in a column where no cell shows the decimal mark."""

import re
from collections.abc import Sequence

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.grid import Row
from kgbot.sources.tables.numbers import CURRENCY, IN_NAME, Number, read_number
from kgbot.sources.tables.scales import scale_in_name

_SAMPLE = 200
_IN_CENTS = re.compile(rf"(?!BTC|ETH)(?:{CURRENCY})")
_GROUPED_BY_COMMAS = re.compile(
    r"(?!R\$)[A-Z]{0,2}\$|[£¥₹₩₱฿₦₪円元]|Rs\.?|USD|GBP|AUD|CAD|NZD|HKD|SGD|INR|JPY|CNY|KRW"
)
_FINELY_PRICED = vocabulary.Words(
    r"per|pro|par|je|each|unit|rate|kurs|fx|tariff?|fuel|gas|gasoline|petrol|diesel|benzin"
    r"|lit(?:re|er)s?|gal(?:lon)?s?|kwh|eps|nav|.*[\w$€£] ?/ ?[^\W\d].*"
)


def thousands_mark(
    name: str, at: int, rows: Sequence[Row], numbers: Sequence[Number | None]
) -> str:
    """The mark that parts thousands in column `at`, or nothing if that stays open.

    A sum of money has no third decimal, but the price of a litre and an exchange rate do.
    """
    open_rows = [
        row for row, n in zip(rows, numbers, strict=True) if n and n.with_point != n.with_comma
    ]
    marks = {mark for row in open_rows for mark in ",." if mark in _digits(row.cells[at])}
    units = {n.unit for n in numbers if n and n.unit} or set(IN_NAME.findall(name))
    if len(marks) != 1 or not units or not all(map(_IN_CENTS.fullmatch, units)):
        return ""
    [mark] = marks
    if scale_in_name(name) or _FINELY_PRICED.are_in(name) or _is_decimal(mark, rows):
        return ""
    # French Canadians write `1,759 $` with a decimal comma.
    trails = any(row.cells[at].rstrip(") ").endswith("$") for row in open_rows)
    if all(map(_GROUPED_BY_COMMAS.fullmatch, units)) and not trails:
        return mark if mark == "," else ""
    labels = (cell for row in open_rows[:_SAMPLE] for cell in row.cells if not read_number(cell))
    if vocabulary.EACH.are_in(name) or any(map(_FINELY_PRICED.are_in, labels)):
        return ""
    return mark if _are_sums(name, [row.cells[at] for row in open_rows], numbers) else ""


def _digits(cell: str) -> str:
    """Without the full stop of `kr.`."""
    return re.sub(r"^\D+|\D+$", "", cell)


def _is_decimal(mark: str, rows: Sequence[Row]) -> bool:
    """Whether another column uses it as a decimal mark."""
    numbers = filter(None, (read_number(cell) for row in rows[:_SAMPLE] for cell in row.cells))
    return any((n.with_point if mark == "," else n.with_comma) is None for n in numbers)


def _are_sums(name: str, cells: Sequence[str], numbers: Sequence[Number | None]) -> bool:
    """For money that is written either way. Prices to three places are all written to three."""
    wholes = (n.with_point for n in numbers if n and n.with_point == n.with_comma)
    has_whole = any(value.copy_abs() >= 100 for value in wholes if value)
    is_round = all(_digits(cell).endswith("00") for cell in cells) and any(
        _digits(cell).endswith("000") for cell in cells
    )
    return has_whole or is_round or vocabulary.MONEY.are_in(name) or vocabulary.TOTAL.are_in(name)
