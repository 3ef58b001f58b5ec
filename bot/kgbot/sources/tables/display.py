"""A workbook's value as its number format shows it."""

import datetime
import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from kgbot.sources.tables.grid import cell_text
from kgbot.sources.tables.numbers import CURRENCY, Stored, unit_of
from kgbot.sources.tables.scales import POWERS

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.DOTALL)
_DIGITS = re.compile(r"([#0?,]*)(?:\.([#0?]*))?(,*)")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_MAX_FORMAT = 255


class _Format(NamedTuple):
    before: str
    after: str
    width: int = 0
    """The fewest digits before the point."""
    places: int | None = None
    """`None` for as many as the number has."""
    optional: int = 0
    is_grouped: bool = False
    power: int = 0
    """Of ten: 2 for a percentage, -3 for thousands."""


def shown(value: object, number_format: str) -> str:
    """Dates are given as ISO dates, since the order that a person sees is their computer's."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float() if abs(value) < 1e100 and not math.isnan(value):
            # A spreadsheet has 15 digits, and so shows 0.1 + 0.2 as 0.3.
            exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")
            return _number(exact, number_format[:_MAX_FORMAT])
        case datetime.datetime():
            return _date(value, number_format[:_MAX_FORMAT])
        case datetime.time():
            return value.isoformat("seconds" if value.second else "minutes")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell_text(str(value))


def _date(value: datetime.datetime, number_format: str) -> str:
    codes = _codes(number_format)
    if "h" in codes:
        return value.isoformat(" ", "seconds" if "s" in codes else "minutes")
    return value.date().isoformat()[: 7 if "y" in codes and "d" not in codes else 10]


@lru_cache(maxsize=256)
def _codes(number_format: str) -> frozenset[str]:
    return frozenset(token.lower() for token in _TOKEN.findall(number_format) if len(token) == 1)


def _number(value: Decimal, number_format: str) -> str:
    positive, negative = _formats(number_format)
    format = negative if value < 0 else positive
    if format is None:
        return ""
    scaled = abs(value).scaleb(format.power)
    if format.places is None:
        digits = f"{scaled:f}"
    else:
        rounded = scaled.quantize(Decimal(1).scaleb(-format.places), context=_ROUNDING)
        digits = f"{rounded:,f}" if format.is_grouped else f"{rounded:f}"
        for _ in range(format.optional):
            digits = digits.removesuffix("0")
        whole, point, fraction = digits.removesuffix(".").partition(".")
        digits = whole.zfill(format.width) + point + fraction
    # Red alone cannot be shown, so such a number gets a sign.
    is_signed = format is not positive and re.search(r"[-(−]|DR", format.before + format.after)
    sign = "-" if value < 0 and not is_signed else ""
    text = Stored(cell_text(f"{sign}{format.before}{digits}{format.after}"))
    text.unit, text.value = _unit(format), value.scaleb(format.power)
    text.places, text.is_scaled = len(digits.partition(".")[2]), format.power < 0
    return text


def _unit(format: _Format) -> str:
    """A number that is shown in thousands is counted in them, so its unit must say so."""
    if format.power == 2:
        return "%"
    unit = unit_of(format.before + format.after)
    if format.power < 0 and (not unit or re.fullmatch(CURRENCY, unit)):
        return f"{unit} {POWERS.get(format.power, f'× 10^{-format.power}')}".strip()
    return unit


@lru_cache(maxsize=256)
def _formats(number_format: str) -> tuple[_Format | None, _Format | None]:
    """For positive and negative numbers. `None` hides them."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        elif token[:2] in ("[<", "[>", "[="):
            return (_Format("", ""),) * 2
        else:
            sections[-1].append(token)
    first, *others = (_section(tokens) if tokens else None for tokens in sections)
    return first, others[0] if others else first


def _section(tokens: list[str]) -> _Format:
    """Fractions, exponents and digits among text are shown as plain numbers."""
    marks = [at for at, token in enumerate(tokens) if token in ("0", "#", "?")]
    power = 2 if "%" in tokens else 0
    start, end = (marks[0], marks[-1] + 1) if marks else (0, 0)
    start -= tokens[start - 1 : start] == ["."]
    while tokens[end : end + 1] in ([","], ["."]):
        end += 1
    digits = _DIGITS.fullmatch("".join(tokens[start:end])) if marks else None
    if digits is None:
        return _Format("", "%" * bool(power), power=power)
    whole, fraction = digits[1].rstrip(","), digits[2] or ""
    thousands = len(digits[1]) - len(whole) + len(digits[3])
    before, after = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    optional = len(fraction) - len(fraction.rstrip("#?"))
    power -= 3 * thousands
    return _Format(before, after, whole.count("0"), len(fraction), optional, "," in whole, power)


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
