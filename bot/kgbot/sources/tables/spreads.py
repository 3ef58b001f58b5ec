"""Ranges and means of a table's numbers, and counts of its recurring words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from kgbot.sources.tables.columns import Column, Kind
from kgbot.sources.tables.counting import Counted
from kgbot.sources.tables.flows import MAX_UNITS, by_unit, scope_of
from kgbot.sources.tables.vocabulary import is_missing
from kgbot.sources.tables.wording import Figure, amount, counted, listed, plain_label, quoted, said

MAX_RANGES = 30
MAX_CLASSES = 12
MAX_MEANS = 6
MAX_COUNTED = 8

_RANGES = ("Column", "Rows with a number", "Lowest", "Highest", "Mean")


def ranges(table: Counted) -> Iterator[Figure]:
    numeric = [column for column in table.columns if column.values]
    for column in numeric[:MAX_RANGES]:
        units = by_unit(column)
        for unit, found in list(units.items())[:MAX_UNITS]:
            values, scope = list(found.values()), scope_of(unit, len(units))
            low, high = (_extreme(column, unit, pick(values)) for pick in (min, max))
            working = (
                f"{quoted(column.name)}{scope} over {counted(len(values))}: "
                f"min = {min(values):f}; max = {max(values):f}"
            )
            mean = ""
            # The mean of payments and receipts together says nothing.
            if column.kind is Kind.MEASURE or (column.kind is Kind.AMOUNT and min(values) >= 0):
                mean, working = (
                    _mean(column, unit, values),
                    f"{working}; mean = {_division(values)}",
                )
            cells = (column.name + scope, f"{len(values):,}", low, high, mean)
            yield Figure(cells, working, "Ranges", _RANGES)


def classes(table: Counted) -> list[Column]:
    """The columns in which a few words recur."""
    texts = (column for column in table.columns if column.kind is Kind.TEXT)
    return [column for column in texts if _is_class(column)]


def counts(columns: Sequence[Column]) -> Iterator[Figure]:
    for column in columns[:MAX_COUNTED]:
        found = Counter("" if _is_blank(cell) else cell for cell in column.cells)
        missing = found.pop("", 0)
        parts = [(quoted(word), count) for word, count in found.most_common()]
        parts += [("missing", missing)] if missing else []
        text = listed(f"{word} in {counted(count)}" for word, count in parts)
        working = "; ".join(f"{word} = {count}" for word, count in parts)
        name = quoted(column.name)
        figure = said(f"{name} is {text}.", f"count of rows by {name}: {working}")
        yield figure._replace(section="Counts")


def means_by(group: Column, table: Counted) -> Iterator[Figure]:
    measures = [
        (column, *next(iter(units.items())))
        for column in table.columns
        if column.kind is Kind.MEASURE and len(units := by_unit(column)) == 1
    ][:MAX_MEANS]
    rows = defaultdict(list)
    for at, word in enumerate(group.cells if measures else ()):
        if not _is_blank(word):
            rows[word].append(at)
    columns = (group.name, "Rows", *(column.name for column, _, _ in measures))
    for word, positions in rows.items():
        cells, workings = [plain_label(word), f"{len(positions):,}"], []
        for column, unit, found in measures:
            values = [found[at] for at in positions if at in found]
            fewer = f" ({counted(len(values))})" if len(values) < len(positions) else ""
            cells.append(_mean(column, unit, values) + fewer if values else "")
            workings += [f"mean of {quoted(column.name)} = {_division(values)}"] if values else []
        working = f"where {quoted(group.name)} is {quoted(word)}: {'; '.join(workings)}"
        span = table.rows[positions[0]].number, table.rows[positions[-1]].number
        yield Figure(tuple(cells), working, f"Means by {quoted(group.name)}", columns, span)


def _is_blank(cell: str) -> bool:
    """`None` and `unknown` are answers in a column of words."""
    return is_missing(cell) and cell.lower() not in ("none", "unknown", "nil", "tbd", "missing")


def _is_class(column: Column) -> bool:
    present = [cell for cell in column.cells if not _is_blank(cell)]
    words = len(set(present))
    return 1 < words <= min(MAX_CLASSES, len(present) / 2) and len(present) > len(column.cells) / 2


def _extreme(column: Column, unit: str, value: Decimal) -> str:
    text = amount(value, column.places, unit)
    is_year = column.kind is Kind.LEVEL and not unit and not column.places
    return text.replace(",", "") if is_year else text


def _mean(column: Column, unit: str, values: Sequence[Decimal]) -> str:
    return amount(sum(values, Decimal()) / len(values), max(2, column.places), unit)


def _division(values: Sequence[Decimal]) -> str:
    return f"{sum(values, Decimal()):f} / {len(values)}"
