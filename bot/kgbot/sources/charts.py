"""The numbers behind a chart in an Office file, which the chart keeps a copy of."""

import datetime
import re
from decimal import Decimal

from kgbot.sources.outline import MAX_COLUMNS, too_wide
from kgbot.sources.package import Element, whole_number

_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?")
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_DAY_ZERO = {False: datetime.date(1899, 12, 30), True: datetime.date(1904, 1, 1)}
_LAST_DAY = 200_000


def chart_table(chart: Element) -> tuple[list[str], list[list[str]]]:
    """A row for each category and a column for each series."""
    series = chart.findall(".//ser")
    if len(series) >= MAX_COLUMNS:
        raise too_wide()
    start = _DAY_ZERO[any(e.get("val", "1") in ("1", "true") for e in chart.iterfind("date1904"))]
    header = ["Category"]
    rows: dict[tuple[int, str], list[str]] = {}
    for column, one in enumerate(series, 1):
        header.append(one.findtext("tx//v") or f"Series {column}")
        labels = _points(one, ("cat", "xVal"), start)
        for index, number in _points(one, ("val", "yVal"), start).items():
            label = labels.get(index, str(index + 1))
            rows.setdefault((index, label), [label, *[""] * len(series)])[column] = number
    return (header, list(rows.values())) if rows else ([], [])


def _points(series: Element, tags: tuple[str, ...], start: datetime.date) -> dict[int, str]:
    """Of categories in several tiers, the outer names stand once, where they begin."""
    points: dict[int, str] = {}
    for holder in series.iterchildren(*tags):
        format = _LITERAL.sub("", holder.findtext(".//formatCode") or "").lower()
        for tier, level in enumerate(holder.findall(".//lvl")[:3] or [holder]):
            found = {
                whole_number(point.get("idx")): _shown(point.findtext("v") or "", format, start)
                for point in level.iter("pt")
            }
            outer = ""
            for index in sorted(points if tier else found):
                outer = found.get(index, outer)
                points[index] = f"{outer} {points.get(index, '')}".strip()
    return points


def _shown(text: str, format: str, start: datetime.date) -> str:
    """4.3 is stored as 4.2999999999999998, 25% as 0.25, and a date as a count of days."""
    if not format or not _NUMBER.fullmatch(text):
        return text
    number = Decimal(f"{float(text):.15g}")
    if re.search("yy|d|mmm", format) and 0 < number < _LAST_DAY:
        return (start + datetime.timedelta(days=int(number))).isoformat()
    return f"{(number * 100).normalize():f}%" if "%" in format else f"{number:f}"
