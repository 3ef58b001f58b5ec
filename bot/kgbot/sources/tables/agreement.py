"""Holds the rows that count against the table's own totals, and stops a sum that is in doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from kgbot.sources.tables import subtotals, vocabulary
from kgbot.sources.tables.columns import Column, Kind
from kgbot.sources.tables.flows import by_unit, flows_of
from kgbot.sources.tables.grid import Row
from kgbot.sources.tables.wording import amount, listed, quoted

MAX_OUTLINE_ROWS = 1_000
MAX_SHORT_ROWS = 60
"""In a longer table, some row is the sum of the next few by chance."""
MAX_CHECKED = 20
_MAX_COLUMNS = 4
_ROUNDING = Decimal("0.005")


def label_of(row: Row) -> str:
    """The cell that says what kind of row it is, or else its first words."""
    cells = [cell for cell in row.cells if cell]
    return min(cells, key=lambda c: (not vocabulary.SUMMARY.are_in(c), not c[0].isalpha()))


class Agreement:
    def __init__(self, rows: Sequence[Row], columns: Sequence[Column], own: Sequence[int]) -> None:
        """`columns` are of all `rows`. `own` are the positions of totals and balances."""
        self._rows, self._columns, self._own = rows, columns, own
        self._texts = [column for column in columns if column.kind is Kind.TEXT]
        self._summed = [
            column
            for column in columns
            if column.kind is Kind.AMOUNT
            and column.values
            and not vocabulary.COUNTS.are_in(column.name)
        ][:_MAX_COLUMNS]

    def subtotals_above(self, counted: Sequence[int]) -> tuple[subtotals.Groups, bool]:
        """Those that are certain, by position in `counted`, and whether a total bears them out."""
        amounts, ways = self._groupings(counted)
        for groups in ways:
            if self._has_total(subtotals.sum_without(groups, amounts)):
                return groups, True
        return next(
            (groups for groups in ways if subtotals.fills_table(groups, amounts)), {}
        ), False

    def checked(
        self, counted: Sequence[int], columns: Sequence[Column], *, is_settled: bool
    ) -> list[Column]:
        """`columns` are of the counted rows. `is_settled` says that subtotals were taken out."""
        doubts = {} if is_settled else dict(self._open_subtotals(counted))
        totals = self._totals(counted)
        nets = (
            [sum(flow.values.values(), Decimal()) for flow in flows_of(columns)] if totals else []
        )
        for whole, column in zip(self._columns, columns, strict=True):
            if totals and column.kind is Kind.AMOUNT and column.values and whole.values:
                for at in totals:
                    sums = (*nets, *self._sums(whole, column, counted, at))
                    if not _is_among(whole.values[at], sums, column):
                        doubts[column.name] = self._dispute(at, whole, column)
        return [
            Column(c.name, c.cells, Kind.MEASURE, doubt=doubts[c.name]) if c.name in doubts else c
            for c in columns
        ]

    def label(self, at: int) -> str:
        return label_of(self._rows[at])

    def _amounts(self, at: int) -> subtotals.Amounts:
        return tuple(column.values[at] or Decimal() for column in self._summed)

    def _has_total(self, sums: subtotals.Amounts) -> bool:
        return any(self._amounts(at) == sums for at in self._own)

    def _groupings(
        self, counted: Sequence[int]
    ) -> tuple[list[subtotals.Amounts], list[subtotals.Groups]]:
        """A subtotal has a name of its own and no date."""
        if not self._summed or not 2 < len(counted) <= MAX_OUTLINE_ROWS:
            return [], []
        dates = [column for column in self._columns if column.kind is Kind.DATE]
        names = [tuple(column.cells[at] for column in self._texts) for at in counted]
        uses = Counter(names)
        heads = {
            n
            for n, at in enumerate(counted)
            if any(names[n]) and uses[names[n]] == 1 and not any(c.cells[at] for c in dates)
        }
        amounts = list(map(self._amounts, counted))
        if not heads or self._has_total(subtotals.sum_without({}, amounts)):
            return amounts, []
        ways = subtotals.groupings(amounts)
        kept = ({n: items for n, items in groups.items() if n in heads} for groups in ways)
        return amounts, [g for g in kept if any(len(items) > 1 for items in g.values())]

    def _open_subtotals(self, counted: Sequence[int]) -> Iterator[tuple[str, str]]:
        amounts, ways = self._groupings(counted)
        groups = max(ways, key=subtotals.covered, default={})
        is_long = len(counted) > MAX_SHORT_ROWS
        if not groups or (is_long and subtotals.covered(groups) < len(counted) / 2):
            return
        names = listed(quoted(self.label(counted[n])) for n in groups)
        sums = (subtotals.sum_without(way, amounts) for way in ({}, groups))
        for column, every, rest in zip(self._summed, *sums, strict=True):
            doubt = f"{names} may hold the subtotal of the rows below, or match it by chance"
            if len(units := by_unit(column)) == 1:
                one, other = (amount(value, column.places, *units) for value in (every, rest))
                doubt += f": all rows add up to {one}, and the others to {other}"
            yield column.name, doubt

    def _totals(self, counted: Sequence[int]) -> list[int]:
        """Those that claim to be of all rows. `Total food` may be of any of them."""
        named = [at for at in self._own if vocabulary.TOTAL.are_in(self.label(at))]
        if len(named) == 1:
            label = self.label(named[0]).casefold()
            words = {column.cells[at].casefold() for column in self._texts for at in counted}
            if not any(len(word) > 2 and word in label for word in words):
                return named
        return [at for at in named if vocabulary.TOTAL.are_all_of(self.label(at))][-MAX_CHECKED:]

    def _sums(
        self, whole: Column, column: Column, counted: Sequence[int], total: int
    ) -> Iterator[Decimal]:
        """Every sum that a total may fairly be: of a sign, a currency, or the rows next to it."""
        values = [value or Decimal() for value in column.values]
        yield (every := sum(values, Decimal()))
        yield (positive := sum((value for value in values if value > 0), Decimal()))
        yield every - positive
        yield from (sum(found.values(), Decimal()) for found in by_unit(column).values())
        above = sum(at < total for at in counted)
        # The rows from the last heading or total down to this one, or on to the next.
        gaps = [n for n in range(1, len(counted)) if counted[n] - counted[n - 1] > 1]
        running = [Decimal(), *accumulate(values)]
        yield from (running[edge] - running[above] for edge in (0, *gaps, len(values)))
        # With an opening balance, or with the rows that were declined.
        yield from (every + (whole.values[at] or 0) for at in self._own if at != total)
        own = set(self._own)
        yield sum((v for at, v in enumerate(whole.values) if v and at not in own), Decimal())

    def _dispute(self, at: int, whole: Column, column: Column) -> str:
        given = amount(whole.values[at] or Decimal(), whole.places, whole.units[at])
        doubt = f"the row {quoted(self.label(at))} gives {given}, but the rows that count"
        if len(units := by_unit(column)) > 1:
            return f"{doubt} do not add up to that"
        found = sum(filter(None, column.values), Decimal())
        return f"{doubt} add up to {amount(found, column.places, *units)}"


def _is_among(total: Decimal | None, sums: Sequence[Decimal], column: Column) -> bool:
    """Each row may have been rounded after the total was taken."""
    if total is None:
        return True
    slack = min(Decimal(len(column.values)).scaleb(-column.places) / 2, abs(total) * _ROUNDING)
    return any(abs(abs(total) - abs(found)) <= slack for found in sums if found or not total)
