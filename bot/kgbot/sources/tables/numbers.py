"""Numbers as people and banks write them."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

CURRENCY = (
    r"(?:[A-Z]{1,2})?\$|[€£¥￥₹₩₽₺₪₫₴₦₱฿円元]|kr\.?|zł|Kč|Ft|Rs\.?|Fr\."
    r"|AED|ARS|AUD|BGN|BRL|BTC|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|ETH|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK"
    r"|JPY|KES|KRW|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND"
    r"|ZAR"
)
IN_NAME = re.compile(rf"(?<![^\W_])(?:{CURRENCY})(?![^\W_])")
_MEASURES = r"[km]?g|[kcm]m|kWh|ml|min|°[CF]"
_UNIT = re.compile(rf"{CURRENCY}|%|{_MEASURES}")
_WRITTEN = re.compile(
    rf"(?P<before>[-+−–( ]{{0,3}}(?:(?P<prefix>{CURRENCY})[-+−–( ]{{0,3}})?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]{0,40}[0-9])?)(?:[eE](?P<power>[-+]?[0-9]{1,2}))?"
    rf"(?P<after>[-−+) ]{{0,2}}(?P<suffix>{_UNIT.pattern})?[-−+) ]{{0,2}})"
    r"(?P<side>(?i:CR|DR)\.?)?"
)
_WHOLE = (
    r"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{0}'’ ][0-9]{{3}})+"
    r"|[1-9][0-9]?(?:{0}[0-9]{{2}})+{0}[0-9]{{3}})"
)
_WITH_POINT = re.compile(_WHOLE.format(",") + r"(?:\.[0-9]+)?")
_WITH_COMMA = re.compile(_WHOLE.format(r"\.") + r"(?:,[0-9]+)?")
_FROM_POINT = str.maketrans("", "", ",'’ ")
_FROM_COMMA = str.maketrans(",", ".", ".'’ ")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


class Stored(str):
    """A workbook's number as it is shown, with the value behind it."""

    value: Decimal
    unit: str
    places: int
    is_scaled: bool
    """Whether its format shows it in thousands or millions, as `value` and `unit` then do."""


class Number(NamedTuple):
    with_point: Decimal | None
    with_comma: Decimal | None
    """Its value if that is the decimal mark, and `None` if it cannot be."""
    unit: str = ""
    side: str = ""
    """`CR` or `DR`."""


class Unclear(Exception):
    """A column can be read in two ways. The message says which."""


def read_number(cell: str) -> Number | None:
    if isinstance(cell, Stored):
        return Number(cell.value, cell.value, cell.unit)
    return _read(cell)


def unit_of(text: str) -> str:
    """For the text around a number. Any that is not known is a unit of its own."""
    bare = text.strip("()-+− ")
    return bare if _UNIT.fullmatch(bare) or not re.fullmatch("(?i)CR|DR", bare) else ""


def values_of(
    cells: Sequence[str], numbers: Sequence[Number | None], is_grouped: Callable[[], bool]
) -> list[Decimal | None]:
    """A column has one decimal mark, so one cell that shows it settles all the others.

    Where none does, `is_grouped` says whether something else shows that commas part thousands.
    """
    found = [(cell, number) for cell, number in zip(cells, numbers, strict=True) if number]
    point = next((cell for cell, number in found if number.with_comma is None), None)
    comma = next((cell for cell, number in found if number.with_point is None), None)
    if point and comma:
        raise Unclear(f"it has both decimal points, as in “{point}”, and commas, as in “{comma}”")
    either = next((cell for cell, n in found if n.with_point != n.with_comma), None)
    if either and not (point or comma or is_grouped()):
        raise Unclear(f"“{either}” may have a decimal mark or a thousands separator")
    return [n and (n.with_comma if comma else n.with_point) for n in numbers]


@lru_cache(maxsize=65_536)
def _read(cell: str) -> Number | None:
    match = _WRITTEN.fullmatch(cell.translate(_NARROW))
    if match is None:
        return None
    around, digits = match["before"] + match["after"], match["digits"]
    signs = sum(map(around.count, "-−–("))
    if around.count("(") != around.count(")") or signs > 1 or (signs and match["side"]):
        return None
    if match["prefix"] and match["suffix"] and not match["suffix"].isalpha():
        return None
    point, comma = (
        Decimal(f"{'-' * signs}{digits.translate(table)}E{match['power'] or 0}")
        if pattern.fullmatch(digits)
        else None
        for pattern, table in ((_WITH_POINT, _FROM_POINT), (_WITH_COMMA, _FROM_COMMA))
    )
    if point is None and comma is None:
        return None
    unit, side = match["suffix"] or match["prefix"] or "", (match["side"] or "")[:2].upper()
    return Number(point, comma, unit, side)
