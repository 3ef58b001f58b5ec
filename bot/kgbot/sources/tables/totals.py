"""Totals of a table's amounts: in all, by month, and by category or payee."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from kgbot.sources.tables.columns import Column, Kind, follows
from kgbot.sources.tables.counting import Counted
from kgbot.sources.tables.flows import BY_SIGN, Flow
from kgbot.sources.tables.wording import Figure, amount, counted, plain_label, quoted, said, sum_of

MAX_MONTHS = 36
MAX_YEARS = 40
MAX_GROUPS = 12


def in_all(flow: Flow, table: Counted) -> Iterator[Figure]:
    values = list(flow.values.values())
    name, count = flow.name + flow.scope, len(table.rows)
    rows = counted(count) if len(values) == count else f"{len(values):,} of the {counted(count)}"
    total = _shown(flow, sum(values, Decimal()))
    if flow.sides:
        whose = f" of {flow.name}" if flow.sides == BY_SIGN else ""
        for side, part in zip(flow.sides, _parts(values), strict=True):
            if part:
                text = f"{side}{whose}{flow.scope}: {_shown(flow, abs(sum(part, Decimal())))}"
                working = sum_of(f"{flow.name} where {'>' if part[0] > 0 else '<'} 0", part)
                yield said(f"{text} in {counted(len(part))}.", working)
        yield said(f"The net of {name} is {total} over {rows}.", sum_of(name, values))
    else:
        yield said(f"The total of {name} is {total} over {rows}.", sum_of(name, values))
    if flow.unread and not flow.scope:
        text = f"No total counts {counted(flow.unread, 'cell')} of {name} that kgbot cannot read"
        yield said(f"{text} as a number.", f"count of other text in {name} = {flow.unread}")


def balance(flow: Flow, table: Counted) -> Figure | None:
    """Only where the amounts lead from each balance to the next, which also shows the order."""
    changes = [flow.values.get(at) for at in range(len(table.rows))]
    for column in (column for column in table.columns if column.kind is Kind.BALANCE):
        orders = [(column.values[::step], changes[::step]) for step in (1, -1)]
        fitting = [order for order in orders if column.values and follows(*order)]
        if len(fitting) == 1 and not flow.scope:
            (first, *_, last), (change, *_) = fitting[0]
            start, end = (first or Decimal()) - (change or 0), last or Decimal()
            return said(
                f"{quoted(column.name)} goes from {_shown(flow, start)} before these rows to "
                f"{_shown(flow, end)} after them, and agrees with the amounts in every row.",
                f"{start:f} + sum of {flow.name} ({end - start:f}) = {end:f}",
            )
    return None


def by_period(flow: Flow, table: Counted, dates: Column) -> Iterator[Figure]:
    """A change is given only from the month or year directly before."""
    months = {dates.dates[at][:7] for at in flow.values} - {""}
    length, noun = (7, "month") if len(months) <= MAX_MONTHS else (4, "year")
    groups = _grouped(flow, [date[:length] for date in dates.dates])
    if not 1 < len(groups.keys() - {""}) <= MAX_YEARS:
        return
    # Spending is what people follow from month to month.
    followed = {key: _sums(flow, rows)[1 if flow.sides else 0] for key, rows in groups.items()}
    change = f"Change in {flow.sides[1].lower()}" if flow.sides else "Change"
    columns = (noun.title(), "Rows", *_headers(flow), change)
    for key in sorted(groups, key=lambda key: (not key, key)):
        where = f"{quoted(dates.name)} is {f'in {key}' if key else 'missing'}"
        figure, step = _row(flow, table, key or "(no date)", where, groups[key]), ""
        if key and (before := followed.get(_previous(key))) is not None:
            step = amount(followed[key] - before, flow.places, flow.unit, signed=True)
            working = f"{figure.working}; change = {followed[key]:f} - {_term(before)}"
            figure = figure._replace(working=working)
        section = f"By {noun}{flow.scope}"
        yield figure._replace(cells=(*figure.cells, step), section=section, columns=columns)


def by_group(flow: Flow, table: Counted, name: str, keys: Sequence[str]) -> Iterator[Figure]:
    """The largest, and one row for all the rest."""
    groups = _grouped(flow, keys)
    ranked = sorted(groups, key=lambda key: -sum(abs(flow.values[at]) for at in groups[key]))
    shown = ranked if len(ranked) <= MAX_GROUPS + 1 else ranked[:MAX_GROUPS]
    rows = [
        (plain_label(key) or "(empty)", f"{quoted(name)} is {quoted(key)}", groups[key])
        for key in shown
    ]
    if rest := sorted(at for key in ranked[len(shown) :] for at in groups[key]):
        others = f"({len(ranked) - len(shown):,} others)"
        rows.append((others, f"{quoted(name)} is none of the {len(shown)} largest", rest))
    section, columns = f"By {quoted(name)}{flow.scope}", (name, "Rows", *_headers(flow))
    for row in rows:
        yield _row(flow, table, *row)._replace(section=section, columns=columns)


def _grouped(flow: Flow, keys: Sequence[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for at in flow.values:
        groups[keys[at]].append(at)
    return groups


def _headers(flow: Flow) -> tuple[str, ...]:
    return (*flow.sides, "Net") if flow.sides else (f"Total of {flow.name}",)


def _parts(values: Iterable[Decimal]) -> tuple[list[Decimal], list[Decimal]]:
    values = list(values)
    return [value for value in values if value > 0], [value for value in values if value < 0]


def _sums(flow: Flow, rows: Sequence[int]) -> tuple[Decimal, ...]:
    ins, outs = (sum(part, Decimal()) for part in _parts(flow.values[at] for at in rows))
    return (ins, -outs, ins + outs) if flow.sides else (ins + outs,)


def _row(flow: Flow, table: Counted, label: str, where: str, rows: Sequence[int]) -> Figure:
    sums = _sums(flow, rows)
    working = f"where {where}: {sum_of(flow.name + flow.scope, [flow.values[at] for at in rows])}"
    if flow.sides and sums[0] and sums[1]:
        working += f" ({sums[0]:f} above 0, {sums[1]:f} below)"
    cells = (label, f"{len(rows):,}", *(_shown(flow, value) for value in sums))
    return Figure(cells, working, rows=(table.rows[rows[0]].number, table.rows[rows[-1]].number))


def _shown(flow: Flow, value: Decimal) -> str:
    return amount(value, flow.places, flow.unit)


def _term(value: Decimal) -> str:
    return f"({value:f})" if value < 0 else f"{value:f}"


def _previous(period: str) -> str:
    year, month = int(period[:4]), int(period[5:] or 0)
    if not month:
        return f"{year - 1:04}"
    return f"{year:04}-{month - 1:02}" if month > 1 else f"{year - 1:04}-12"
