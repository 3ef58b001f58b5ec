"""The amounts of a table as series that may be added up: one currency, and known directions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.columns import Column, Kind
from kgbot.sources.tables.wording import quoted

MAX_UNITS = 6
MAX_TYPES = 40
BY_SIGN = ("Positive amounts", "Negative amounts")
"""For a table that does not show which of them is money in."""


@dataclass(frozen=True)
class Flow:
    name: str
    """The column or columns that it comes from, in quotation marks."""
    values: Mapping[int, Decimal]
    """By the row's position among those that count."""
    unit: str
    places: int
    scope: str = ""
    """Such as ` in EUR`, where the column has other currencies too."""
    sides: tuple[str, str] | None = None
    """What its positive and its negative amounts are called, if it has both."""
    unread: int = 0
    """Cells that hold something else than a number."""


def flows_of(columns: Sequence[Column]) -> list[Flow]:
    """The main one first."""
    amounts = [column for column in columns if column.kind is Kind.AMOUNT]
    amounts.sort(key=lambda c: (not _is_money(c), vocabulary.COUNTS.are_in(c.name)))
    flows: list[Flow] = []
    if pair := _pair(amounts):
        flows += _by_unit(_netted(*pair), (pair[0].name, pair[1].name))
        amounts = [column for column in amounts if not any(column is one for one in pair)]
    for column in amounts:
        signed = None if flows else _directed(column, columns)
        flows += _by_unit(signed or column, _sides(signed or column, columns))
    return flows


def by_unit(column: Column) -> dict[str, dict[int, Decimal]]:
    """The commonest first. A bare number has no unit: often only the foreign ones are marked."""
    units = {unit for unit, value in zip(column.units, column.values, strict=False) if value}
    only = units.pop() if len(units) == 1 else ""
    found: dict[str, dict[int, Decimal]] = defaultdict(dict)
    for at, value in enumerate(column.values):
        if value is not None:
            found[column.units[at] or ("" if value else only)][at] = value
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def scope_of(unit: str, units: int) -> str:
    return "" if units == 1 else f" in {unit}" if unit else " without a unit"


def opposed_by(flow: Flow, columns: Sequence[Column]) -> Column | None:
    """A column that calls some unsigned amounts income and others expenses."""
    if any(value < 0 for value in flow.values.values()):
        return None
    return next((c for c in columns if {1, -1} <= set(_directions(c).values())), None)


def mixed_by(flow: Flow, columns: Sequence[Column]) -> Column | None:
    """A column by whose words some unsigned amounts may be income, and others not."""
    is_signed = flow.sides or any(value < 0 for value in flow.values.values())
    if is_signed or not _may_go_either_way(flow.name):
        return None
    mixed = (c for c in columns if c.kind is Kind.TEXT and _has_some_income(c))
    return min(mixed, key=lambda c: (_is_free_text(c), len(set(c.cells))), default=None)


def _may_go_either_way(name: str) -> bool:
    """`Amount` may, but not `Cost` or `Debit amount`."""
    is_one_way = vocabulary.IN.are_in(name) or vocabulary.OUT.are_in(name)
    return (vocabulary.MONEY.are_in(name) or vocabulary.TOTAL.are_in(name)) and not is_one_way


def _is_free_text(column: Column) -> bool:
    return vocabulary.PAYEE.are_in(column.name) or vocabulary.DESCRIPTION.are_in(column.name)


def _has_some_income(column: Column) -> bool:
    """`Direct Deposit` among the types, or `Salary` among the payees, but not in every row."""
    words = set(column.cells)
    are_types = len(words) <= MAX_TYPES and not _is_free_text(column)

    def is_income(word: str) -> bool:
        is_in = are_types and vocabulary.IN.are_in(word) and not vocabulary.CARD.are_in(word)
        return is_in or vocabulary.PAY.are_in(word)

    return len(set(map(is_income, words))) == 2


def _is_money(column: Column) -> bool:
    return vocabulary.MONEY.are_in(column.name) or vocabulary.TOTAL.are_in(column.name)


def _pair(amounts: Sequence[Column]) -> tuple[Column, Column] | None:
    """The columns for money in and money out."""
    ins = [c for c in amounts if vocabulary.IN.are_in(c.name) and not vocabulary.OUT.are_in(c.name)]
    outs = [
        c for c in amounts if vocabulary.OUT.are_in(c.name) and not vocabulary.IN.are_in(c.name)
    ]
    if len(ins) != 1 or len(outs) != 1 or any("card" in c.name.lower() for c in (*ins, *outs)):
        return None
    units = set(by_unit(ins[0])) | set(by_unit(outs[0]))
    is_exclusive = not any(a and b for a, b in zip(ins[0].values, outs[0].values, strict=True))
    is_one_way = all(len({value > 0 for value in c.values if value}) <= 1 for c in (*ins, *outs))
    has_no_doubt = len(units) == 1 or ins[0].units == outs[0].units
    return (ins[0], outs[0]) if is_exclusive and is_one_way and has_no_doubt else None


def _netted(credit: Column, debit: Column) -> Column:
    values = [
        None if a is None and b is None else abs(a or Decimal()) - abs(b or Decimal())
        for a, b in zip(credit.values, debit.values, strict=True)
    ]
    return replace(
        credit,
        name=f"{credit.name} less {debit.name}",
        cells=[a or b for a, b in zip(credit.cells, debit.cells, strict=True)],
        values=values,
        units=[a or b for a, b in zip(credit.units, debit.units, strict=True)],
        places=max(credit.places, debit.places),
    )


def _directions(column: Column) -> dict[str, int]:
    """1 for in, -1 for out and 0 for neither, of a column with few different words."""
    words = set(column.cells) if column.kind is Kind.TEXT else set()
    if len(words) > 12:
        return {}
    if (marks := words - {""}) and marks <= vocabulary.SIGNS.keys():
        signs = {word: vocabulary.SIGNS.get(word, 0) for word in words}
        if len(marks) == 1 and vocabulary.SIGN.are_in(column.name) and _is_named(column):
            return {word: sign or -sum(signs.values()) for word, sign in signs.items()}
        return signs
    if {word.lower() for word in words} in ({"d", "c"}, {"s", "h"}):
        return {word: vocabulary.SIDES[word.lower()] for word in words}
    return {w: vocabulary.IN.are_all_of(w) - vocabulary.OUT.are_all_of(w) for w in words}


def _is_named(column: Column) -> bool:
    """Else a lone dash more likely stands for an empty cell than for a minus."""
    return not column.name.lower().startswith(("column ", "type"))


def _directed(column: Column, columns: Sequence[Column]) -> Column | None:
    """Unsigned amounts take their signs from a column that says debit or credit in every row."""
    if any(value and value < 0 for value in column.values) or vocabulary.COUNTS.are_in(column.name):
        return None
    for other in columns:
        signs = _directions(other)
        # A plus may also be the result of a test.
        is_meant = "+" not in signs or vocabulary.SIGN.are_in(other.name)
        if is_meant and set(signs.values()) == {1, -1}:
            pairs = zip(column.values, other.cells, strict=True)
            values = [value and value * signs[word] for value, word in pairs]
            return replace(column, values=values, has_sides=True)
    return None


def _sides(column: Column, columns: Sequence[Column]) -> tuple[str, str] | None:
    """A card's statement has its charges positive, so a sign alone does not mean in or out."""
    signs = [value > 0 for value in column.values if value]
    if column.has_sides:
        return "Credits", "Debits"
    if len(set(signs)) < 2:
        return None
    is_dated = any(other.kind is Kind.DATE for other in columns)
    is_like_a_bank = vocabulary.MONEY.are_in(column.name) and sum(signs) < len(signs) / 2
    if is_dated and is_like_a_bank and _signs_of_pay(column, columns) == {True}:
        return "Money in", "Money out"
    return BY_SIGN


def _signs_of_pay(column: Column, columns: Sequence[Column]) -> set[bool]:
    """Whether the amounts of the rows that are called a salary are positive."""
    texts = [other.cells for other in columns if other.kind is Kind.TEXT]
    pay = set(filter(vocabulary.PAY.are_in, {cell for cells in texts for cell in cells}))
    rows = {at for cells in texts for at, cell in enumerate(cells) if cell in pay}
    return {value > 0 for at in rows if (value := column.values[at])}


def _by_unit(column: Column, sides: tuple[str, str] | None) -> Iterator[Flow]:
    found = by_unit(column)
    pairs = zip(column.cells, column.values, strict=True)
    unread = sum(value is None and not vocabulary.is_missing(cell) for cell, value in pairs)
    for unit, values in list(found.items())[:MAX_UNITS]:
        scope = scope_of(unit, len(found))
        yield Flow(quoted(column.name), values, unit, column.places, scope, sides, unread)
