"""A computed statement, and how its counts, amounts and workings are written."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from kgbot.sources.characters import label

MAX_LABEL = 60
MAX_TERMS = 6
MAX_LISTED = 12
_SYMBOL = re.compile(r"[A-Z]{0,2}\$|[€£¥₹]")
_SCALED = re.compile(r"(.+) (thousand|[a-z]+illion|lakh|crore)")


class Figure(NamedTuple):
    cells: tuple[str, ...]
    """Of a row; a sentence is one cell."""
    working: str
    """The quotation, which shows how it was computed."""
    section: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[int, int] | None = None
    """The first and the last that it rests on, if those are not the table's."""


def said(text: str, working: str) -> Figure:
    return Figure((text,), working)


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def plain_label(text: str) -> str:
    """A cell's text, which can neither open a code span nor close the quotation marks around it."""
    return label(text.replace("`", "").replace("“", '"').replace("”", '"'), MAX_LABEL)


def quoted(text: str) -> str:
    return f"“{plain_label(text)}”"


def listed(items: Iterable[str]) -> str:
    *first, last = items
    if len(first) > MAX_LISTED:
        first, last = first[:MAX_LISTED], f"{len(first) + 1 - MAX_LISTED:,} more"
    return f"{', '.join(first)} and {last}" if first else last


def amount(value: Decimal, places: int, unit: str = "", *, signed: bool = False) -> str:
    digits = f"{abs(value):,.{places}f}"
    sign = "" if not digits.strip("0.,") else "-" if value < 0 else "+" * signed
    if unit == "%":
        return f"{sign}{digits}%"
    if symbol := _SYMBOL.match(unit):
        return f"{sign}{symbol[0]}{digits}{unit[symbol.end() :]}"
    if scaled := _SCALED.fullmatch(unit):
        return f"{sign}{digits} {scaled[2]} {scaled[1]}"
    return f"{sign}{digits} {unit}".strip()


def sum_of(name: str, values: Sequence[Decimal]) -> str:
    """With the terms, where there are few."""
    total = f"{sum(values, Decimal()):f}"
    if 1 < len(values) <= MAX_TERMS:
        total = " + ".join(f"{value:f}" for value in values).replace("+ -", "- ") + f" = {total}"
    return f"sum of {name} over {counted(len(values))} = {total}"
