"""Whether `$1,000` is a thousand, in a column where no cell shows the decimal mark."""

import re
from collections.abc import Sequence

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.grid import Row
from kgbot.sources.tables.numbers import Number, read_number
from kgbot.sources.tables.scales import scale_in_name

_SAMPLE = 200
_SIGN = r"(?!R\$)[A-Z]{0,2}\$|[£¥₹₩₱฿₦₪]"
"""Of the currencies whose countries group by commas."""
_GROUPED = re.compile(rf"[-+−–( ]*(?:{_SIGN})[-+−–( ]*\d{{1,3}},\d{{3}}[-) ]*")
_DOTTED_DATE = re.compile(r"\d\d?\. ?\d\d?\. ?\d\d")
_FINELY_PRICED = vocabulary.Words(
    r"per|pro|par|je|each|unit|rate|kurs|fx|tariff?|fuel|gas|gasoline|petrol|diesel|benzin"
    r"|lit(?:re|er)s?|gal(?:lon)?s?|kwh|eps|nav|.*[\w$€£] ?/ ?[^\W\d].*"
)


def commas_part_thousands(
    name: str, at: int, rows: Sequence[Row], numbers: Sequence[Number | None]
) -> bool:
    """Only after a sign such as `$` or `£` in column `at`, with nothing to the contrary.

    A dividend, an exchange rate and the price of a litre all have a third decimal.
    """
    pairs = zip(rows, numbers, strict=True)
    cells = [row.cells[at] for row, n in pairs if n and n.with_point != n.with_comma]
    return (
        any(map(_GROUPED.fullmatch, cells))
        and not any("." in cell for cell in cells)
        and all(re.fullmatch(_SIGN, unit) for unit in {n.unit for n in numbers if n and n.unit})
        and not (scale_in_name(name) or _FINELY_PRICED.are_in(name))
        and not any(_suggests_decimal_comma(cell) for row in rows[:_SAMPLE] for cell in row.cells)
    )


def _suggests_decimal_comma(cell: str) -> bool:
    number = read_number(cell)
    return number.with_point is None if number else _DOTTED_DATE.match(cell) is not None
