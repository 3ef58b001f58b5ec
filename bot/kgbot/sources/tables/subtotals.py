"""Rows that stand above their items and hold their sum, as the headings of a budget do."""

from collections.abc import Sequence
from decimal import Decimal

MAX_ITEMS = 50

Amounts = tuple[Decimal, ...]
"""One row's, from each column of amounts."""
Groups = dict[int, range]
"""By the position of a subtotal, those of all the rows under it."""


def groupings(rows: Sequence[Amounts]) -> list[Groups]:
    """Each way in which the numbers alone allow subtotals. Any of them may be chance."""
    found = (_flat(rows, 2), _nested(rows, 2), _flat(rows, 1), _nested(rows, 1))
    return [groups for groups in found if any(len(items) > 1 for items in groups.values())]


def covered(groups: Groups) -> int:
    return len({*groups, *(at for items in groups.values() for at in items)})


def sum_without(groups: Groups, rows: Sequence[Amounts]) -> Amounts:
    items = (row for at, row in enumerate(rows) if at not in groups)
    return tuple(sum(column, Decimal()) for column in zip(*items, strict=True))


def fills_table(groups: Groups, rows: Sequence[Amounts]) -> bool:
    """Several groups of unlike items that leave no row over are no chance."""
    varied = {rows[at] for at, items in groups.items() if len({rows[n] for n in items}) > 1}
    return len(varied) > 1 and covered(groups) == len(rows)


def _flat(rows: Sequence[Amounts], fewest: int) -> Groups:
    groups, at = {}, 0
    while at < len(rows):
        if count := _items(rows[at], rows[at + 1 : at + 1 + MAX_ITEMS], fewest):
            groups[at] = range(at + 1, at + 1 + count)
        at += 1 + count
    return groups


def _nested(rows: Sequence[Amounts], fewest: int) -> Groups:
    """From the foot upwards, so that a group counts as one item of the group above it."""
    groups: Groups = {}
    tops: list[int] = []
    for at in reversed(range(len(rows))):
        if count := _items(rows[at], [rows[n] for n in tops[:MAX_ITEMS]], fewest):
            del tops[:count]
            groups[at] = range(at + 1, tops[0] if tops else len(rows))
        tops.insert(0, at)
    return dict(sorted(groups.items()))


def _items(row: Amounts, below: Sequence[Amounts], fewest: int) -> int:
    """How many of the rows below add up to this one, or 0."""
    rest, filled = row, 0
    for count, item in enumerate(below if any(row) else (), 1):
        rest, filled = tuple(a - b for a, b in zip(rest, item, strict=True)), filled + any(item)
        if not any(rest):
            return count if filled >= fewest else 0
    return 0
